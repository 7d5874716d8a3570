"""The gallery: server-rendered pages over the live release."""

import sys
from typing import Any

import waitress

from roomlens.snapshot import Snapshot
from roomlens.web.pages import create_app
from roomlens_jobs.lake import Lake
from roomlens_jobs.settings import load_settings


def serve(*, port: int = 8765, **settings: Any) -> None:
    """Serve the gallery to this machine alone, until interrupted."""
    lake = Lake.open(load_settings(**settings).lake)
    Snapshot.of_release(lake)  # with nothing to show, say so now
    server = waitress.create_server(create_app(lake), host="127.0.0.1", port=port, threads=8)
    print(f"The gallery is at http://127.0.0.1:{server.effective_port}/ (Ctrl+C stops it).", file=sys.stderr)
    server.run()
