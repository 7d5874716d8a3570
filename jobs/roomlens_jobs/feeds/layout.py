"""What a feed's files are for, by their names or else by their columns."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from roomlens_jobs.errors import FeedError
from roomlens_jobs.feeds import storage
from roomlens_jobs.feeds.columns import Columns
from roomlens_jobs.feeds.formats import is_table, split_extension
from roomlens_jobs.feeds.values import natural_order, squeezed

Role = Literal["listings", "photos", "golden rooms", "golden features"]

_PAGE = r"(?:page|part)?\d*"
_NAMED: dict[Role, re.Pattern[str]] = {
    "listings": re.compile(f"(?:listings?|property|properties){_PAGE}"),
    "photos": re.compile(f"(?:photos|images|media){_PAGE}"),
    "golden rooms": re.compile("goldenrooms"),
    "golden features": re.compile("goldenfeatures"),
}


class MissingColumnError(Exception):
    """The message completes "listings.csv ..."."""


@dataclass(frozen=True)
class Feed:
    name: str
    folder: str
    file: str | None = None  # where the feed is a single file

    @classmethod
    def at(cls, location: str) -> Self:
        if "://" in location and not storage.is_s3(location):
            raise FeedError(f"A feed is a folder, a file or an s3:// prefix. Download {location} first.")
        address = storage.absolute(location)
        # A link such as `latest` keeps its own name, so that the feed stays the same feed when the link moves.
        name = Path(address if Path(location).name in ("", "..", "~") else location).name
        if not storage.is_file(address):
            if not (storage.is_s3(address) or Path(address).is_dir()):
                raise FeedError(f"There is no folder or file at {location}.")
            return cls(name, address)
        if not is_table(address):
            raise FeedError(f"{location} is not a feed. Name a folder, or a CSV, JSON, Parquet or Excel file.")
        folder, _, file = address.rpartition("/")
        # Every city's export is called listings.csv, and feeds of one name would replace each other.
        is_generic = _role_by_name(name) and Path(folder).name
        return cls(Path(folder).name if is_generic else split_extension(name)[0], folder, file)

    @property
    def address(self) -> str:
        return f"{self.folder}/{self.file}" if self.file else self.folder

    def tables(self) -> dict[str, Role | None]:
        """The files that may be tables, in order, each with the role that its name gives it."""
        if self.file:
            return {self.file: "photos" if _role_by_name(self.file) == "photos" else "listings"}
        files, folders = storage.children(self.folder)
        roles = {file: _role_by_name(file) for file in files}
        # Notes are often kept as .txt, so such a file is a table only under a table's name.
        roles = {file: role for file, role in roles.items() if role or split_extension(file)[1] != ".txt"}
        for folder in folders:
            # Pages in `Property/`, or parts in `listings.parquet/`. A plain `photos/` holds pictures.
            if (role := _role_by_name(folder)) and folder.lower() not in ("photos", "images"):
                roles |= {f"{folder}/{file}": role for file in storage.children(f"{self.folder}/{folder}")[0]}
        paths = (path for path in roles if is_table(path) and not storage.is_hidden(path))
        return {path: roles[path] for path in sorted(paths, key=natural_order)}


def role_by_columns(header: tuple[str, ...], named: Role | None, is_json: bool, columns: Columns) -> Role:
    """The role that a table with this header can play, in a file whose name suggests `named`."""

    def require(fields: dict[str, str], *needed: str) -> None:
        for field in needed:
            if field not in fields:
                shown = ", ".join(header[:12]) + (", ..." if header[12:] else "")
                advice = (
                    "" if is_golden or not named else f' Name it in the settings: [feeds.columns] {field} = "its name".'
                )
                raise MissingColumnError(f"has no column for {field} among {shown:.300}.{advice}")

    is_golden = named in ("golden rooms", "golden features")
    if named and is_golden:
        require(columns.golden.columns(header), "photo", "label", "present")
        return named
    listing, photo = columns.listing.columns(header), columns.photo.columns(header)
    if named == "photos" or ("photo" in listing and not listing.keys() & {"description", "status", "price", "photo 1"}):
        require(photo, "photo", *([] if named else ["listing_id"]))
        return "photos"
    require(listing, "listing_id")
    # JSON leaves out what is null. In a table, a description under an unknown name must not be lost in silence.
    has_photos = listing.keys() & {"photo", "photos", "photo 1"}
    if not (has_photos or (is_json and (named or "status" in listing)) or not columns.listing.names["description"]):
        require(listing, "description")
    return "listings"


def _role_by_name(name: str) -> Role | None:
    stem = squeezed(split_extension(name)[0])
    return next((role for role, pattern in _NAMED.items() if pattern.fullmatch(stem)), None)
