"""Files by their address: an absolute path or an `s3://` URL."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from obstore.store import S3Store

# A lake may lie inside a feed, as it does after `roomlens run .`, and its thumbnails are not the feed's photos.
_LAKE_MARKER = "lake.json"


def is_s3(address: str) -> bool:
    return address.startswith("s3://")


def absolute(location: str) -> str:
    return location.rstrip("/") if is_s3(location) else os.path.realpath(Path(location).expanduser())


def in_bucket(address: str) -> tuple[S3Store, str]:
    bucket, _, key = address.removeprefix("s3://").partition("/")
    return _bucket(bucket), key


def is_file(address: str) -> bool:
    if not is_s3(address):
        return Path(address).is_file()
    store, key = in_bucket(address)
    try:
        return bool(key and store.head(key))
    except FileNotFoundError:
        return False


@contextmanager
def open_file(address: str) -> Iterator[IO[bytes]]:
    with TemporaryFile() if is_s3(address) else Path(address).open("rb") as file:
        if is_s3(address):
            store, key = in_bucket(address)
            file.writelines(store.get(key).stream())
            file.seek(0)
        yield file


def children(folder: str) -> tuple[list[str], list[str]]:
    """The names of a folder's files, and of its sub-folders."""
    if is_s3(folder):
        store, prefix = in_bucket(folder)
        found = store.list_with_delimiter(prefix)
        files = [Path(file["path"]).name for file in found["objects"]]
        return files, [Path(path).name for path in found["common_prefixes"]]
    entries = list(os.scandir(folder))
    return [entry.name for entry in entries if entry.is_file()], [entry.name for entry in entries if entry.is_dir()]


def objects_below(prefix: str) -> Iterator[tuple[str, str]]:
    """Each object's address and ETag."""
    store, key = in_bucket(prefix)
    bucket = prefix.removesuffix(key).rstrip("/")
    for page in store.list(key):
        for found in page:
            yield f"{bucket}/{found['path']}", found["e_tag"] or f"{found['size']}-{found['last_modified']}"


def files_below(folder: str, may_follow: Callable[[str], bool]) -> Iterator[str]:
    """Paths relative to `folder`. A link to a folder is followed once, if `may_follow` its path."""
    if is_s3(folder):
        yield from (address.removeprefix(f"{folder}/") for address, _ in objects_below(folder))
        return
    followed = {Path(folder)}
    for parent, folders, files in os.walk(folder, onerror=_raise, followlinks=True):
        folders[:] = [] if _LAKE_MARKER in files else sorted(name for name in folders if not is_hidden(name))
        for link in [path for name in folders if (path := Path(parent, name)).is_symlink()]:
            if link.resolve() in followed or not may_follow(str(link)):
                folders.remove(link.name)
            followed.add(link.resolve())
        yield from (f"{parent}/{name}".removeprefix(f"{folder}/") for name in files if name != _LAKE_MARKER)


def is_hidden(path: str) -> bool:
    """What operating systems, archivers and Excel leave beside people's files."""
    return any(name.startswith((".", "~$", "__MACOSX", "@eaDir")) for name in path.split("/"))


def _raise(error: OSError) -> None:
    raise error


@cache
def _bucket(name: str) -> S3Store:
    return S3Store(name)
