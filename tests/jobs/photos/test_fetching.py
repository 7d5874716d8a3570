"""Every server here is on loopback, and the stand-in resolver knows no other address."""

import asyncio
import socket
import threading
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

import pytest
from aiohttp.abc import AbstractResolver

from roomlens_jobs.photos import downloads
from roomlens_jobs.photos.downloads import Downloader, is_public
from roomlens_jobs.photos.failures import PhotoFailure
from roomlens_jobs.photos.fetching import fetch_all
from roomlens_jobs.settings.catalogue import PhotoSettings


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, (kind, _, rest) = self.server, self.path[1:].partition("/")
        server.asked[self.path] += 1
        with suppress(ConnectionError):
            match kind:
                case "stall":
                    server.closing.wait()
                case "endless" | "drip":
                    self.answer(200)
                    while not server.closing.wait(0.05 if kind == "drip" else 0):
                        self.wfile.write(bytes(1 if kind == "drip" else 2**16))
                case "cut":
                    self.answer(200, b"half", {"Content-Length": 8})
                case "status":
                    self.answer(int(rest))
                case "busy" if server.asked[self.path] == 1:
                    self.answer(429, headers={"Retry-After": rest.replace("_", " ")})
                case "to":
                    self.answer(302, headers={"Location": rest or self.path})
                case _:
                    self.answer(200, self.path.encode())

    def answer(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 256


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(downloads, "_PAUSES", (0, 0))
    with Server(("127.0.0.1", 0), Handler) as server:
        server.asked, server.closing = Counter(), threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


def fetch(server, paths, connections=8, **settings):
    settings = PhotoSettings(allowed_hosts=["127.0.0.1"], **settings)
    found = fetch_all(((path, server.url + path) for path in paths), settings, connections)
    return {path: got if isinstance(got, bytes) else (str(got), got.passing) for path, got in found}


def test_a_bad_answer_costs_only_its_photo(server):
    late = ("not downloaded in 2 s (photos.deadline_seconds)", True)
    expected = {
        "/stall": late,
        "/drip": late,
        "/endless": ("larger than 100,000 bytes (photos.max_bytes)", False),
        "/status/404": ("HTTP 404", False),
        "/status/429": ("HTTP 429", True),
        "/status/503": ("HTTP 503", True),
        "/to/": ("more than 5 redirects", False),
        "/to/file:///a.jpg": ("not an http or https URL: file:///a.jpg", False),
        "/to//moved": b"/moved",
        "/a b.jpg": b"/a%20b.jpg",
        "/signed%7E.jpg?key=a%2Fb%3D": b"/signed%7E.jpg?key=a%2Fb%3D",
    } | {f"/{number}": f"/{number}".encode() for number in range(150)}
    assert fetch(server, expected, deadline_seconds=2, max_bytes=100_000) == expected
    assert (server.asked["/status/404"], server.asked["/status/503"], server.asked["/7"]) == (1, 3, 1)


def test_half_a_download_is_a_passing_failure(server):
    message, passing = fetch(server, ["/cut"])["/cut"]
    assert (message.startswith("connection failed"), passing) == (True, True)


def test_retry_after_is_honoured(server):
    soon, in_an_hour, far_off = "/busy/1", "/busy/3600", "/busy/Fri,_01_Jan_2100_00:00:00_GMT"
    found = fetch(server, [soon, in_an_hour, far_off])
    assert found == {soon: soon.encode(), in_an_hour: ("HTTP 429", True), far_off: ("HTTP 429", True)}
    assert server.asked == {soon: 2, in_an_hour: 1, far_off: 1}


def test_a_host_that_keeps_failing_is_left_for_the_next_run(server):
    found = fetch(server, [f"/busy/{3600 + number}" for number in range(300)])
    assert {passing for _, passing in found.values()} == {True}
    assert server.asked.total() < 120


def test_local_files(tmp_path):
    (tmp_path / "small").write_bytes(b"123")
    (tmp_path / "large").write_bytes(b"1234")
    found = dict(fetch_all(((n, str(tmp_path / n)) for n in ("small", "large", "gone")), PhotoSettings(max_bytes=3), 1))
    assert (found["small"], found["large"].passing, found["gone"].passing) == (b"123", False, True)


class EveryNameIsLoopback(AbstractResolver):
    async def resolve(self, host, port=0, family=socket.AF_INET):
        found = {"hostname": host, "port": port, "family": socket.AF_INET, "proto": 0, "flags": 0}
        return [found | {"host": "127.0.0.1"}] * 2  # most hosts have several addresses

    async def close(self):
        pass


def download(url):
    async def run():
        downloader = Downloader(PhotoSettings(allowed_hosts=["Ours.example"]), 2, EveryNameIsLoopback())
        try:
            await downloader.download(url, file := BytesIO())
            return file.getvalue()
        finally:
            await downloader.close()

    return asyncio.run(run())


@pytest.mark.parametrize("host", ["theirs.example", "127.0.0.1", "127.1", "2130706433", "ours.example@theirs.example"])
@pytest.mark.parametrize("redirected", [False, True])
def test_only_an_allowed_host_may_be_private(server, host, redirected):
    ours, theirs = (f"http://{name}:{server.server_port}" for name in ("OURS.example", host))
    assert download(f"{ours}/photo") == b"/photo"
    with pytest.raises(PhotoFailure, match=r"photos\.allowed_hosts|not a valid URL") as refusal:
        download(f"{ours}/to/{theirs}/secret" if redirected else f"{theirs}/secret")
    assert not refusal.value.passing
    assert not server.asked["/secret"]


def test_which_addresses_are_public():
    private = ["10.0.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1", "::1", "fd00::1"]
    disguised = ["::ffff:10.0.0.1", "64:ff9b::a00:1", "2002:a00:1::", "::10.0.0.1", "fec0::1"]
    assert not any(map(is_public, private + disguised))
    assert all(map(is_public, ["93.184.216.34", "2606:2800:220:1::1"]))
