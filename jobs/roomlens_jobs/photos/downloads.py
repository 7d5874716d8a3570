"""Downloads from hosts that a third party chose: bounded in time and size, and kept away from private addresses."""

import asyncio
import socket
from collections import Counter, defaultdict
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import IO, Any

import aiohttp
from aiohttp.abc import AbstractResolver
from aiohttp.http import HttpProcessingError
from yarl import URL

from roomlens_jobs.photos.failures import PhotoFailure, too_large
from roomlens_jobs.settings.catalogue import PhotoSettings

_HEADERS = {"User-Agent": "Roomlens", "Accept": "image/*", "Accept-Encoding": "identity"}
_PAUSES = (0.5, 2.0)  # seconds before each further try, unless the server asks for more
_MAX_REDIRECTS = 5
_REDIRECTS = (301, 302, 303, 307, 308)
_PASSING = (408, 425, 429)  # and every 5xx
_FAILURES_OF_A_DEAD_HOST = 100  # in a row; without this, each of its photos would wait out the deadline
_NAT64 = IPv6Network("64:ff9b::/96")


class _PrivateAddressError(OSError):
    pass


class _BusyError(PhotoFailure):
    def __init__(self, message: str, pause: float = 0) -> None:
        super().__init__(message, passing=True)
        self.pause = pause


class Downloader:
    """Make it, use it and close it on one event loop."""

    def __init__(self, settings: PhotoSettings, connections: int, resolver: AbstractResolver | None = None) -> None:
        def session(**options: Any) -> aiohttp.ClientSession:
            return aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, limit_per_host=connections, resolver=resolver, **options),
                headers=_HEADERS,
                cookie_jar=aiohttp.DummyCookieJar(),
                timeout=aiohttp.ClientTimeout(),
            )

        self._settings = settings
        self._allowed_hosts = {URL(host if "//" in host else f"//{host}").host for host in settings.allowed_hosts}
        self._trusting, self._guarded = session(), session(socket_factory=_socket_to_public_address)
        self._turns: dict[str | None, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(connections))
        self._failures_in_a_row: Counter[str | None] = Counter()

    async def close(self) -> None:
        await self._trusting.close()
        await self._guarded.close()

    async def download(self, address: str, file: IO[bytes]) -> None:
        url = _parsed(address)
        async with self._turns[url.host]:
            if self._failures_in_a_row[url.host] >= _FAILURES_OF_A_DEAD_HOST:
                raise PhotoFailure(f"not tried: {url.host} keeps failing", passing=True)
            try:
                await self._within_deadline(url, file)
            except PhotoFailure as failure:
                self._failures_in_a_row[url.host] = self._failures_in_a_row[url.host] + 1 if failure.passing else 0
                raise
            self._failures_in_a_row[url.host] = 0

    async def _within_deadline(self, url: URL, file: IO[bytes]) -> None:
        seconds, clock = self._settings.deadline_seconds, asyncio.get_running_loop().time
        deadline = clock() + seconds
        try:
            async with asyncio.timeout_at(deadline):
                for pause in _PAUSES:
                    try:
                        return await self._follow(url, file)
                    except _BusyError as busy:
                        if clock() + max(pause, busy.pause) >= deadline:
                            raise
                        # The photo keeps its turn meanwhile, so a host that is busy for all gets a rest from all.
                        await asyncio.sleep(max(pause, busy.pause))
                return await self._follow(url, file)
        except TimeoutError as error:
            raise PhotoFailure(f"not downloaded in {seconds:g} s (photos.deadline_seconds)", passing=True) from error

    async def _follow(self, url: URL, file: IO[bytes]) -> None:
        for _ in range(_MAX_REDIRECTS + 1):
            session = self._trusting if url.host in self._allowed_hosts else self._guarded
            try:
                async with session.get(url, allow_redirects=False) as response:
                    if response.status not in _REDIRECTS or "Location" not in response.headers:
                        return await self._save(response, file)
                    url = _parsed(response.headers["Location"], url)
            except (aiohttp.InvalidURL, UnicodeError) as error:
                raise PhotoFailure(f"not a valid URL: {error}") from error
            except (aiohttp.ClientError, HttpProcessingError, OSError, ValueError) as error:
                if isinstance(error.__cause__, _PrivateAddressError):
                    raise PhotoFailure(f"{url.host} is a private address: add it to photos.allowed_hosts") from error
                raise _BusyError(f"connection failed: {error}") from error
        raise PhotoFailure(f"more than {_MAX_REDIRECTS} redirects")

    async def _save(self, response: aiohttp.ClientResponse, file: IO[bytes]) -> None:
        if response.status in _PASSING or response.status >= 500:
            raise _BusyError(f"HTTP {response.status}", _seconds_asked(response.headers.get("Retry-After", "")))
        if response.status != 200:
            raise PhotoFailure(f"HTTP {response.status}")
        limit = self._settings.max_bytes
        if (response.content_length or 0) > limit:
            raise too_large(limit)
        file.seek(0)
        file.truncate()
        async for chunk in response.content.iter_any():
            file.write(chunk)
            if file.tell() > limit:
                raise too_large(limit)


def is_public(host: str) -> bool:
    try:
        address = ip_address(host)
    except ValueError:
        return False  # such as 127.1, which a socket would understand
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if address.is_site_local:
            return False
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not (address.is_multicast or address.is_reserved)


def _socket_to_public_address(target: aiohttp.AddrInfoType) -> socket.socket:
    """The check is on the very address that is dialled, so a name cannot resolve one way for it and another after."""
    family, kind, protocol, _, address = target
    if not is_public(str(address[0])):
        raise _PrivateAddressError("private address")
    return socket.socket(family, kind, protocol)


def _parsed(address: str, base: URL | None = None) -> URL:
    try:
        # A signed URL must go out exactly as it was signed.
        url = URL(address, encoded=address.isascii() and address.isprintable() and " " not in address)
        url = base.join(url) if base else url
        if url.scheme in ("http", "https") and url.host and url.port:
            return url.with_host(url.host.lower())
    except ValueError as error:
        raise PhotoFailure(f"not a valid URL: {error}") from error
    raise PhotoFailure(f"not an http or https URL: {address:.100}")


def _seconds_asked(retry_after: str) -> float:
    if retry_after.isdecimal():
        return float(retry_after)
    try:
        return (parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds()
    except (TypeError, ValueError):
        return 0
