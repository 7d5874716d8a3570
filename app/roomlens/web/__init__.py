"""The web app: server-rendered pages over the live release."""

import sys
from contextlib import suppress
from ipaddress import ip_address
from threading import Thread
from typing import Any

import waitress

from roomlens.explore.catalogue import live_catalogue
from roomlens.explore.filters import Filters
from roomlens.explore.searching import by_text
from roomlens.web.application import create_app
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.lake import Lake
from roomlens_jobs.settings import load_settings
from roomlens_models.errors import ModelError


def serve(*, host: str = "127.0.0.1", port: int = 8765, **settings: Any) -> None:
    """Serve the web app until interrupted. Anywhere but on loopback, it needs the `token` setting."""
    loaded = load_settings(**settings)
    try:
        address = ip_address("127.0.0.1" if host == "localhost" else host)
    except ValueError as error:
        raise RoomlensError(f"The host must be an address of this machine, such as 0.0.0.0, not {host}.") from error
    if not (address.is_loopback or loaded.token):
        raise RoomlensError(f"Others could reach {host}, so set ROOMLENS_TOKEN to a secret of 16 characters or more.")
    lake = Lake.open(loaded.lake)
    catalogue = live_catalogue(lake, loaded)  # with nothing to show, say so now
    name = f"[{address}]" if address.version == 6 else str(address)
    server = waitress.create_server(create_app(lake, loaded, name), host=str(address), port=port, threads=8)
    print(f"Roomlens is at http://{name}:{server.effective_port}/ (Ctrl+C stops it).", file=sys.stderr)

    def warm_up() -> None:
        with suppress(RoomlensError, ModelError):  # the search page will say what is wrong
            by_text(catalogue, "a room", Filters(), 1)

    Thread(target=warm_up, daemon=True).start()
    server.run()
