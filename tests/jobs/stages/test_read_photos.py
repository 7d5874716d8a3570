import threading
import time
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

import pytest
from PIL import Image

from roomlens_jobs.lake import thumbnail_path
from roomlens_jobs.settings import Settings
from roomlens_jobs.stages import read_photos
from roomlens_models.decoding import decode

Image.effect_mandelbrot((800, 600), (-2, -1, 1, 1), 30).save(_file := BytesIO(), "JPEG")
PHOTO = _file.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.asked[self.path] += 1
        server.serving.append(self)
        server.crowds.append(len(server.serving))
        time.sleep(0.02)
        server.serving.remove(self)
        busy = self.path == "/busy.jpg" and server.asked[self.path] == 1
        self.send_response(429 if busy else 200)
        self.send_header("Retry-After", "3600")
        self.end_headers()
        self.wfile.write(b"<html>" if busy or self.path == "/page.jpg" else PHOTO)

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.serving, server.crowds = Counter(), [], []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def run(job, table):
    """Runs the stage as if on `day`, keeping its rows. Gives the result, and the new rows by file name."""
    kept = []

    def run(refs, day=0, **settings):
        today = replace(job, settings=Settings(**settings), started_at=job.started_at + timedelta(days=day))
        result = read_photos.run(today, table("photo_refs", *refs), table("photo_files", *kept))
        rows = [row.asDict() for row in result.tables["photo_files"].collect()]
        kept.extend(rows)
        assert result.rows_in == len(rows) + result.reused + result.waiting
        unfinished = result.unfinished(lambda name: table(name, *kept))
        return {row["uri"].rpartition("/")[2]: row for row in rows}, unfinished

    return run


def test_only_new_or_changed_files_are_read_in_rounds(run, lake, tmp_path):
    for name, content in {"a.jpg": PHOTO, "b.jpg": PHOTO[:2000]}.items():
        (tmp_path / name).write_bytes(content)
    a, b = ({"uri": str(tmp_path / name), "stamp": "1"} for name in ("a.jpg", "b.jpg"))
    refs = [a, a, b, {"uri": "/elsewhere.jpg", "stamp": "", "refusal": "outside"}]

    (first, _), (second, unfinished) = run(refs, photos_per_commit=1), run(refs, photos_per_commit=1)
    assert (len(first), len(second), unfinished) == (1, 1, False)
    good, cut = (first | second)["a.jpg"], (first | second)["b.jpg"]
    assert (good["status"], good["width"], good["height"], cut["status"]) == ("ok", 800, 600, "quarantined")
    assert decode(lake.read(thumbnail_path(good["photo_id"]))).width == 400
    assert list(run([a | {"stamp": "2"}, b], day=1)[0]) == ["a.jpg"]


def test_a_url_is_fetched_once_unless_its_failure_may_pass(run, server):
    refs = [{"uri": f"http://127.0.0.1:{server.server_port}/{n}.jpg", "stamp": ""} for n in ("good", "busy", "page")]
    refused, _ = run(refs)
    assert "photos.allowed_hosts" in refused["good.jpg"]["error"]

    allowed = {"allowed_hosts": ["127.0.0.1"]}
    rows, unfinished = run(refs, day=1, photos=allowed)
    errors = {name: row["error"] for name, row in rows.items()}
    assert errors == {"good.jpg": None, "busy.jpg": "HTTP 429", "page.jpg": "not an image: it is HTML or XML"}
    assert unfinished
    assert run(refs, day=1, photos=allowed) == ({}, True)

    rows, unfinished = run(refs, day=2, photos=allowed)
    assert (rows["busy.jpg"]["status"], unfinished) == ("ok", False)
    assert server.asked == {"/good.jpg": 1, "/busy.jpg": 2, "/page.jpg": 1}


@pytest.mark.parametrize("limit", [1, 4])
def test_a_hosts_limit_holds_across_tasks(run, server, limit):
    refs = [{"uri": f"http://127.0.0.1:{server.server_port}/{number}.jpg", "stamp": ""} for number in range(40)]
    rows, _ = run(refs, photos={"allowed_hosts": ["127.0.0.1"], "connections_per_host": limit})
    assert {row["status"] for row in rows.values()} == {"ok"}
    assert max(server.crowds) <= limit
