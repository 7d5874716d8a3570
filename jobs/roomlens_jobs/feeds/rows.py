"""From a feed's records to rows of listings, photos and golden labels."""

import json
import re
from typing import Any

from roomlens_jobs.feeds.addresses import Locator
from roomlens_jobs.feeds.columns import Columns
from roomlens_jobs.feeds.ledger import Ledger
from roomlens_jobs.feeds.media import Photo, photos_in
from roomlens_jobs.feeds.report import Report
from roomlens_jobs.feeds.values import lower_case, natural_order, number, plain_text, snake_case, text, truth, writable
from roomlens_jobs.settings.catalogue import FeedSettings

_ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d[.,]\d+[eE]\+\d+")
_WRAPPERS = ("photos", "images", "pictures", "media", "listings")  # folders that hold the listings' folders


class MalformedRowError(Exception):
    """The message completes "line 7 ..."."""


class Rows:
    """Enters each record in the ledger. Whatever needs a second row to decide is left to the ledger."""

    def __init__(self, ledger: Ledger, locator: Locator, columns: Columns, settings: FeedSettings, report: Report):
        self._ledger, self._locator, self._columns = ledger, locator, columns
        self._settings, self._report = settings, report

    def add_listing(self, cells: dict[str, Any], place: str) -> None:
        columns = self._columns.listing.columns(tuple(cells))
        fields = {field: cells[column] for field, column in columns.items()}
        listing_id = _listing_id(fields.get("listing_id"))
        extra = {name: cell for name, cell in cells.items() if name not in columns.values() and name[:1] != "@"}
        numbers = {}
        for field in ("price", "bedrooms", "bathrooms"):
            try:
                numbers[field] = number(fields.get(field), self._settings.decimal_mark)
            except ValueError as error:
                self._report.remark(f"left empty, {field} that {error}", f"{text(fields[field])!r:.40} in {place}")
                extra[columns[field]] = fields[field]
        modified = text(fields.get("modified"))
        self._ledger.add(
            "listing_rows",
            listing_id=listing_id,
            status=snake_case(text(fields.get("status")) or "") or None,
            title=self._within_limit(plain_text(fields.get("title")), place),
            description=self._within_limit(plain_text(fields.get("description")), place),
            location=plain_text(fields.get("location")),
            extra=_as_json(self._columns.public(extra)),
            modified=modified,
            **numbers,
        )
        cover = {field: fields.get(field) for field in ("photo", "position", "caption")}
        others = [cell for field, cell in fields.items() if field.startswith("photo ") or field == "photos"]
        listed = list(photos_in([cell for cell in others if not _is_a_count(cell)], self._columns.photo))
        covers = photos_in(cover, self._columns.photo) if cover["photo"] else ()
        sources = {photo.source for photo in listed}  # the list may have the cover too
        for photo in (*(photo for photo in covers if photo.source not in sources), *listed):
            self._add(listing_id, photo, place, modified=modified)

    def add_photo(self, cells: dict[str, Any], place: str) -> None:
        id_column = self._columns.photo.columns(tuple(cells)).get("listing_id")
        listing_id = _listing_id(cells[id_column]) if id_column else None
        for photo in photos_in(cells, self._columns.photo):
            self._add(listing_id or photo.source or "", photo, place)

    def add_file(self, path: str) -> None:
        """A photo that no table names. Its folder is its listing, and a photo in no folder is a listing of its own."""
        path = writable(path)
        *folders, name = path.split("/")
        stem = name.rpartition(".")[0] or name
        own_folders = folders[1:] if folders and folders[0].lower() in _WRAPPERS else folders
        self._add(
            "/".join(own_folders) or stem,
            Photo(path),
            path,
            # Beside a table of listings, `north/17/a.jpg` and `17-2.jpg` both belong to listing 17.
            other_ids=[*reversed(folders), stem, re.sub(r"[-_ ]+\(?\d+\)?$", "", stem)],
            sort_name=natural_order(path),
        )

    def add_golden(self, task: str, cells: dict[str, Any], place: str) -> None:
        fields = {field: cells[column] for field, column in self._columns.golden.columns(tuple(cells)).items()}
        source, label, present = (
            text(fields.get("photo")),
            plain_text(fields.get("label")),
            truth(fields.get("present")),
        )
        if not (source and label) or present is None:
            raise MalformedRowError("lacks a photo, a label, or a `present` of 1 or 0")
        label = snake_case(label) if task == "room" else lower_case(label)
        self._ledger.add("golden_rows", source=source, task=task, label=label, present=present)

    def _add(self, listing_id: str, photo: Photo, place: str, **more: object) -> None:
        if photo.source is None:
            self._report.rows_in += 1
            self._report.drop(str(photo.dropped), place)
            return
        uri, stamp, error = self._locator.locate(photo.source)
        self._ledger.add(
            "photo_rows",
            listing_id=listing_id,
            source=photo.source,
            position=photo.position,
            caption=self._within_limit(photo.caption, place),
            room_tag=photo.room_tag,
            uri=writable(uri),
            stamp=stamp,
            error=error,
            **more,
        )

    def _within_limit(self, words: str | None, place: str) -> str | None:
        limit = self._settings.max_description
        if words and len(words) > limit:
            self._report.remark(f"cut to {limit:,} characters (feeds.max_description)", place)
        return words and words[:limit]


def _listing_id(cell: object) -> str:
    if not (listing_id := text(cell)):
        raise MalformedRowError("has no listing id")
    if listing_id.lower() in ("total", "totals", "grand total"):
        raise MalformedRowError("is a row of totals")
    if _ROUNDED_BY_A_SPREADSHEET.fullmatch(listing_id):
        raise MalformedRowError(f"has the id {listing_id}, which a spreadsheet has rounded: save that column as text")
    return listing_id


def _is_a_count(cell: object) -> bool:
    """In an MLS export, `Photos` is how many there are."""
    return isinstance(cell, int | float) or (isinstance(cell, str) and cell.strip().isdecimal())


def _as_json(cells: dict[str, Any]) -> str | None:
    kept = {
        name: value for name, cell in cells.items() if (value := cell if isinstance(cell, dict | list) else text(cell))
    }
    return writable(json.dumps(kept, ensure_ascii=False, sort_keys=True, default=text)) if kept else None
