"""The lake: write-once objects in a folder or under an `s3://` prefix."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Generic, Self, TypeVar
from uuid import uuid4

from obstore.exceptions import AlreadyExistsError
from obstore.exceptions import BaseError as StorageError
from obstore.store import LocalStore, S3Store
from pydantic import BaseModel

from roomlens_jobs.errors import ConflictError, RoomlensError

if TYPE_CHECKING:
    from obstore import ObjectMeta
    from obstore.store import ObjectStore

FORMAT_VERSION = 1
TABLE_FILES, STAGING, DATA_DOCS, INDEXES = "tables", "staging", "data_docs", "indexes"
_MARKER = "lake.json"

Entry = TypeVar("Entry", bound=BaseModel)


@dataclass(frozen=True)
class Lake:
    """Only an address, so it travels to Spark tasks."""

    location: str

    @classmethod
    def at(cls, location: str) -> Self:
        if "://" in location and not location.startswith("s3://"):
            raise RoomlensError(f"A lake is a folder or an s3:// prefix, not {location}.")
        return cls(location.rstrip("/") if "://" in location else str(Path(location).expanduser().resolve()))

    @classmethod
    def open(cls, location: str, *, create: bool = False) -> Self:
        lake = cls.at(location)
        try:
            if create:
                lake._create()
            is_there = (lake.is_remote or Path(lake.location).is_dir()) and lake.exists(_MARKER)
        except (OSError, StorageError) as error:
            raise RoomlensError(f"{lake.location} cannot be reached: {str(error).splitlines()[0]}") from error
        if not is_there:
            raise RoomlensError(f"There is no lake at {lake.location}. `roomlens run FEED` makes one.")
        version = json.loads(lake.read(_MARKER))["format"]
        if version > FORMAT_VERSION:
            raise RoomlensError(
                f"{lake.location} has format {version}, and this Roomlens reads up to {FORMAT_VERSION}. Upgrade it."
            )
        return lake

    @property
    def is_remote(self) -> bool:
        return self.location.startswith("s3://")

    @property
    def store(self) -> "ObjectStore":
        return _store(self.location)

    def url(self, path: str) -> str:
        return f"{self.location}/{path}"

    def read(self, path: str) -> bytes:
        return bytes(self.store.get(path).bytes())

    def write(self, path: str, content: bytes) -> None:
        self.store.put(path, content)

    def exists(self, path: str) -> bool:
        try:
            self.store.head(path)
        except FileNotFoundError:
            return False
        return True

    def objects(self, folder: str) -> list["ObjectMeta"]:
        return sorted((found for page in self.store.list(folder) for found in page), key=lambda found: found["path"])

    def paths(self, folder: str) -> list[str]:
        return [found["path"] for found in self.objects(folder)]

    def delete(self, paths: list[str]) -> None:
        if self.is_remote:
            self.store.delete(paths)
            return
        for file in (Path(self.url(path)) for path in paths):
            file.unlink(missing_ok=True)
            with suppress(OSError):  # at the first folder that is not empty; the marker keeps the lake's own
                for folder in file.parents:
                    folder.rmdir()

    def log(self, name: str, shape: type[Entry]) -> "Log[Entry]":
        return Log(self, name, shape)

    def _create(self) -> None:
        if not self.is_remote:
            Path(self.location).mkdir(parents=True, exist_ok=True)
        if not self.exists(_MARKER):
            self.write(_MARKER, json.dumps({"format": FORMAT_VERSION}).encode())


@dataclass(frozen=True)
class Log(Generic[Entry]):
    """Numbered documents, of which the last counts: a pointer with its history.

    An entry is created only if its number is free, which a file system and S3 both decide atomically.
    """

    lake: Lake
    name: str
    shape: type[Entry]

    def numbers(self) -> list[int]:
        return [int(Path(path).stem) for path in self.lake.paths(self.name) if path.endswith(".json")]

    def read(self, number: int) -> Entry:
        return self.shape.model_validate_json(self.lake.read(self.path(number)))

    def latest(self) -> tuple[int, Entry | None]:
        """The last entry and its number, or (0, None)."""
        number = max(self.numbers(), default=0)
        return number, self.read(number) if number else None

    def append(self, entry: Entry, *, after: int) -> int:
        """Add `entry`, unless another has been added since entry number `after`."""
        try:
            self.lake.store.put(self.path(after + 1), entry.model_dump_json().encode(), mode="create")
        except AlreadyExistsError as error:
            raise ConflictError(f"Another process has just changed {self.lake.url(self.name)}. Try again.") from error
        return after + 1

    def update(self, change: Callable[[Entry | None], Entry]) -> Entry:
        """Append `change(latest entry)`. If another process is quicker, the change is made to its entry instead."""
        while True:
            number, latest = self.latest()
            entry = change(latest)
            try:
                self.append(entry, after=number)
            except ConflictError:
                if self.numbers()[-1] == number:  # no rival, so trying again would never end
                    raise
            else:
                return entry

    def path(self, number: int) -> str:
        return f"{self.name}/{number:08}.json"


def fresh_table_folder(table: str) -> str:
    return f"{TABLE_FILES}/{table}/{uuid4().hex}"


def thumbnail_path(photo_id: str) -> str:
    return f"thumbnails/{photo_id[:2]}/{photo_id}.jpg"


def shard_path(shard: str) -> str:
    return f"{INDEXES}/{shard}.faiss"


@cache
def _store(location: str) -> "ObjectStore":
    return S3Store.from_url(location) if location.startswith("s3://") else LocalStore(location)
