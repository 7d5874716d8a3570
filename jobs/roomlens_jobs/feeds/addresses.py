"""Where a feed's photos are, and whether the feed may name them."""

import os
import posixpath
import re
import stat
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

from roomlens_jobs.feeds.storage import absolute, is_s3

OUTSIDE = "outside the feed's folder: add its folder to feeds.allowed_roots"
MISSING = "no such file"

_SCHEME = re.compile(r"([a-z][a-z0-9+.-]*)://|data:", re.IGNORECASE)


class Address(NamedTuple):
    uri: str
    stamp: str | None = ""  # None for an S3 object, whose ETag comes from a listing of its root
    error: str | None = None


class Locator:
    """A feed is third-party input, so its paths stay within its folder and the roots that the user allows."""

    def __init__(self, folder: str, allowed_roots: Iterable[str]) -> None:
        self.folder = folder
        self.s3_roots_in_use: set[str] = set()
        self._roots = [absolute(root).rstrip("/") + "/" for root in (folder, *allowed_roots)]
        self._real_folder = lru_cache(maxsize=1024)(os.path.realpath)

    def locate(self, source: str) -> Address:
        scheme = _SCHEME.match(source)
        match scheme and scheme[0].lower():
            case "http://" | "https://":
                return Address(source)
            case "s3://":
                return self._object(source)
            case "file://":
                return self._file(unquote(source[len("file://") :]))
            case None if source.startswith("//"):
                return Address(f"https:{source}")
            case None:
                path = posixpath.join(self.folder, source.replace("\\", "/"))
                return self._object(path) if is_s3(path) else self._file(path)
        return Address(source, error="not a path, or an http, https or s3 URL")

    def root_of(self, address: str) -> str | None:
        return next((root for root in self._roots if f"{address}/".startswith(root)), None)

    def _object(self, url: str) -> Address:
        url = "s3://" + posixpath.normpath(url[len("s3://") :])
        if not (root := self.root_of(url)):
            return Address(url, error=OUTSIDE)
        self.s3_roots_in_use.add(root.rstrip("/"))
        return Address(url, stamp=None)

    def _file(self, path: str) -> Address:
        found = self._spelt_exactly(path)
        if found.error == MISSING and not path.isascii():
            # macOS and Windows store an accented letter in different ways.
            spellings = (self._spelt_exactly(unicodedata.normalize(form, path)) for form in ("NFC", "NFD"))
            return next((other for other in spellings if not other.error), found)
        return found

    def _spelt_exactly(self, path: str) -> Address:
        folder, name = posixpath.split(path)
        real = posixpath.normpath(posixpath.join(self._real_folder(folder), name))
        if posixpath.islink(real):
            real = os.path.realpath(real)
        if not self.root_of(real):
            return Address(real, error=OUTSIDE)
        try:
            status = os.stat(real)  # noqa: PTH116 - making a Path would double the cost of a row
        except OSError as error:
            return Address(real, error=MISSING if isinstance(error, FileNotFoundError) else error.strerror)
        if not stat.S_ISREG(status.st_mode):
            return Address(real, error="not a file")
        return Address(real, f"{status.st_size}-{status.st_mtime_ns}")
