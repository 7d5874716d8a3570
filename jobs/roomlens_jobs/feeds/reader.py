"""Reading one feed into Parquet files of listings, photo references and golden labels."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from obstore.exceptions import BaseError as StorageError

from roomlens_jobs.errors import FeedError
from roomlens_jobs.feeds import storage
from roomlens_jobs.feeds.addresses import OUTSIDE, Locator
from roomlens_jobs.feeds.columns import Columns
from roomlens_jobs.feeds.formats import Sheet, is_table, open_sheets
from roomlens_jobs.feeds.layout import Feed, MissingColumnError, Role, role_by_columns
from roomlens_jobs.feeds.ledger import TABLES, Ledger
from roomlens_jobs.feeds.media import PHOTO_EXTENSION
from roomlens_jobs.feeds.report import Report
from roomlens_jobs.feeds.rows import MalformedRowError, Rows
from roomlens_jobs.settings import Settings
from roomlens_models.decoding import SIGNATURE_BYTES, photo_format

_RECORDS_THAT_SHOW_THE_COLUMNS = 200


@dataclass(frozen=True)
class ReadFeed:
    files: dict[str, Path]  # by table
    rows: dict[str, int]
    report: Report


def find_feed(location: str) -> Feed:
    with _naming(location):
        return Feed.at(location)


def read_feed(feed: Feed, settings: Settings, scratch: Path) -> ReadFeed:
    """Rows pass through one at a time and are matched on disk, so memory does not grow with the feed."""
    with _naming(feed.address), closing(Ledger(scratch)) as ledger:
        reading = _Reading(feed, settings, ledger)
        reading.read_tables()
        if not feed.file and "photos" not in reading.roles and not ledger.entered["photo_rows"]:
            reading.find_photos()
        reading.list_s3_objects()
        has_listings = "listings" in reading.roles
        if not ledger.entered["listing_rows" if has_listings else "photo_rows"]:
            empty = "has no listings" if has_listings else "has no listings and no photos"
            raise FeedError("\n  ".join([f"{feed.address} {empty}.", *reading.report.lines()]))
        ledger.reconcile(feed.name, has_listings, settings.feeds, reading.report)
        files = {table: scratch / f"{table}.parquet" for table in TABLES}
        return ReadFeed(files, {table: ledger.write(table, file) for table, file in files.items()}, reading.report)


class _Reading:
    def __init__(self, feed: Feed, settings: Settings, ledger: Ledger) -> None:
        self.report = Report()
        self.roles: set[Role] = set()  # of the tables that the feed has
        self._feed, self._ledger, self._encoding = feed, ledger, settings.feeds.encoding
        self._columns = Columns(settings)
        self._locator = Locator(feed.folder, settings.feeds.allowed_roots)
        self._rows = Rows(ledger, self._locator, self._columns, settings.feeds, self.report)

    def read_tables(self) -> None:
        tables = self._feed.tables()
        names_its_listings = any(role and path.lower().startswith("listings") for path, role in tables.items())
        for path, named in tables.items():
            if names_its_listings and not named:  # such as reviews.csv, which has listing ids too
                self.report.remark("passed over, as not named listings or photos", path)
            else:
                self._read_file(path, named)

    def find_photos(self) -> None:
        for path in storage.files_below(self._feed.folder, self._may_follow):
            if storage.is_hidden(path) or is_table(path):
                continue
            if self._is_photo(path):
                self._rows.add_file(path)
            else:
                self.report.remark("passed over, as not a photo", ascii(path)[1:-1])

    def list_s3_objects(self) -> None:
        """One request gives a thousand ETags, where asking for each photo would give one."""
        for root in sorted(self._locator.s3_roots_in_use):
            for uri, stamp in storage.objects_below(root):
                self._ledger.add("s3_objects", uri=uri, stamp=stamp)

    def _read_file(self, path: str, named: Role | None) -> None:
        address = f"{self._feed.folder}/{path}"
        roles, unfit = set(), []
        with open_sheets(address, path, self._columns, self._encoding) as sheets:
            for sheet in sheets:
                try:
                    roles.add(self._read_sheet(sheet, named))
                except MissingColumnError as error:
                    unfit.append(f"{sheet.name} {error}")
        found = {role for role in roles if role}
        if named and unfit and not found:
            raise FeedError(f"{self._feed.folder}/{unfit[0]}")
        for cause in unfit:
            self.report.remark("passed over", cause)
        self.roles |= found or ({named} if named else set())

    def _read_sheet(self, sheet: Sheet, named: Role | None) -> Role | None:
        first = list(islice(sheet.records, _RECORDS_THAT_SHOW_THE_COLUMNS))
        header = tuple(dict.fromkeys(column for record in first for column in record.cells))
        if not header:
            if first:
                raise MissingColumnError(f"has no usable row: {first[0].place} {first[0].fault or 'is empty'}.")
            return None
        role = role_by_columns(header, named, sheet.is_json, self._columns)
        add = self._begin(role, header, sheet.name)
        for place, cells, fault in chain(first, sheet.records):
            try:
                if fault:
                    raise MalformedRowError(fault)
                add(cells, f"{sheet.name} {place}")
            except MalformedRowError as error:
                self.report.rows_in += 1
                self.report.drop("malformed row", f"{sheet.name} {place} {error}")
        return role

    def _begin(self, role: Role, header: tuple[str, ...], name: str) -> Callable[[dict[str, Any], str], None]:
        """Tell which columns are taken, and give the function that takes a row."""
        if role == "listings":
            self.report.took(columns := self._columns.listing.columns(header))
            if "description" not in columns:
                self.report.remark("found no column for description (feeds.columns)", name)
            return self._rows.add_listing
        if role == "photos":
            self.report.took(self._columns.photo.columns(header))
            return self._rows.add_photo
        return partial(self._rows.add_golden, "room" if role == "golden rooms" else "feature")

    def _is_photo(self, path: str) -> bool:
        """By its name, so that a broken photo is quarantined and not overlooked, or else by its first bytes."""
        if re.search(f"{PHOTO_EXTENSION}$", path, re.IGNORECASE):
            return True
        if storage.is_s3(self._feed.folder):
            return not Path(path).suffix
        uri, _, error = self._locator.locate(path)
        with suppress(OSError):
            if not error:
                with storage.open_file(uri) as file:
                    return bool(photo_format(file.read(SIGNATURE_BYTES)))
        return False

    def _may_follow(self, link: str) -> bool:
        if not (allowed := self._locator.root_of(storage.absolute(link))):
            self.report.remark(f"passed over, as a link {OUTSIDE}", link)
        return bool(allowed)


@contextmanager
def _naming(location: str) -> Iterator[None]:
    try:
        yield
    except (OSError, StorageError) as error:
        raise FeedError(f"{location} cannot be read: {str(error).splitlines()[0]}") from error
