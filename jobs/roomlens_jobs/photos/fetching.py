"""The bytes at many addresses. Remote ones arrive in the background while the caller decodes."""

import asyncio
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue
from tempfile import SpooledTemporaryFile
from threading import Thread
from typing import IO, TypeVar

from obstore.exceptions import BaseError as StorageError

from roomlens_jobs.feeds.storage import in_bucket, is_s3
from roomlens_jobs.photos.downloads import Downloader
from roomlens_jobs.photos.failures import PhotoFailure, too_large
from roomlens_jobs.settings.catalogue import PhotoSettings

Key = TypeVar("Key")

# Together these bound a task's memory: a download that is larger waits on disk.
_AHEAD = 96
_BYTES_IN_MEMORY = 2**20


def fetch_all(
    addresses: Iterable[tuple[Key, str]], settings: PhotoSettings, connections_per_host: int
) -> Iterator[tuple[Key, bytes | PhotoFailure]]:
    """In the order of arrival, so a slow photo holds up no other."""
    arrived: SimpleQueue[Future[IO[bytes]]] = SimpleQueue()
    under_way: dict[Future[IO[bytes]], Key] = {}

    def next_arrival() -> tuple[Key, bytes | PhotoFailure]:
        download = arrived.get()
        try:
            with download.result() as file:
                return under_way.pop(download), file.read()
        except PhotoFailure as failure:
            return under_way.pop(download), failure

    with _background_downloader(settings, connections_per_host) as (loop, downloader):
        for key, address in addresses:
            if address.startswith("/"):
                yield key, _read_file(Path(address), settings.max_bytes)
                continue
            download = asyncio.run_coroutine_threadsafe(_download(address, downloader, settings.max_bytes), loop)
            under_way[download] = key
            download.add_done_callback(arrived.put)
            if len(under_way) >= _AHEAD:
                yield next_arrival()
        while under_way:
            yield next_arrival()


def _read_file(path: Path, limit: int) -> bytes | PhotoFailure:
    try:
        return path.read_bytes() if path.stat().st_size <= limit else too_large(limit)
    except OSError as error:
        return PhotoFailure(f"cannot be read: {error.strerror}", passing=True)


async def _download(address: str, downloader: Downloader, limit: int) -> IO[bytes]:
    file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115 - whoever reads it closes it
    try:
        await (_copy_object(address, file, limit) if is_s3(address) else downloader.download(address, file))
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return file


async def _copy_object(address: str, file: IO[bytes], limit: int) -> None:
    store, key = in_bucket(address)
    try:
        found = await store.get_async(key)
        if found.meta["size"] > limit:
            raise too_large(limit)
        async for chunk in found.stream(_BYTES_IN_MEMORY):
            file.write(chunk)
    except (OSError, StorageError) as error:
        raise PhotoFailure(f"cannot be read: {str(error).splitlines()[0]}", passing=True) from error


@contextmanager
def _background_downloader(
    settings: PhotoSettings, connections: int
) -> Iterator[tuple[asyncio.AbstractEventLoop, Downloader]]:
    opened: Future[tuple[asyncio.AbstractEventLoop, Downloader]] = Future()
    finished = asyncio.Event()

    async def serve() -> None:
        downloader = Downloader(settings, connections)
        opened.set_result((asyncio.get_running_loop(), downloader))
        await finished.wait()
        await downloader.close()

    thread = Thread(target=asyncio.run, args=(serve(),), daemon=True)
    thread.start()
    loop, downloader = opened.result()
    try:
        yield loop, downloader
    finally:
        loop.call_soon_threadsafe(finished.set)
        thread.join()
