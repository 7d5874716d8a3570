"""Taking a listing or a photo out of everything that is served."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from roomlens.snapshot import Snapshot
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.lake import Lake
from roomlens_jobs.records import releases
from roomlens_jobs.settings import load_settings
from roomlens_jobs.takedowns import Takedown, change_takedowns, current_takedowns

_ONLY_ITS_PHOTOS = """
    with photo_uses as (select feed, source, photo_id, feed = $feed and listing_id = $listing as is_its from photos)
    select feed, source, photo_id from photo_uses its
    where is_its and not exists (from photo_uses other where other.photo_id = its.photo_id and not other.is_its)"""
_COPIES = """
    select feed, source, photo_id from photos
    where duplicate_group in (select duplicate_group from photos where photo_id = $photo)"""


def takedown(
    *,
    listing: str | None = None,
    photo: str | None = None,
    feed: str | None = None,
    reason: str | None = None,
    undo: bool = False,
    **settings: Any,
) -> Takedown:
    """Hide a listing, or a photo (its id or its source) with its copies, in every release, past and future."""
    if (listing is None) == (photo is None):
        raise RoomlensError("Name one listing (--listing ID) or one photo (--photo ID).")
    lake = Lake.open(load_settings(**settings).lake)
    standing = [entry for entry in current_takedowns(lake).entries if _is_about(entry, listing, photo, feed)]
    if undo:
        lifted = _only(standing, "takedown", listing or photo)
        change_takedowns(lake, lambda entries: [entry for entry in entries if entry != lifted])
        return lifted
    for snapshot in _newest_first(lake):
        if found := _listings(snapshot, listing, feed) if listing else _photos(snapshot, photo, feed):
            entry = _only(found, "listing" if listing else "photo", listing or photo)
            entry.reason = reason
            change_takedowns(lake, lambda entries: [*entries, entry])  # noqa: B023 (called at once)
            return entry
        if standing:
            break
    return _only(standing, "listing" if listing else "photo", listing or photo)


def takedowns(**settings: Any) -> list[Takedown]:
    """The takedowns in force, oldest first."""
    return current_takedowns(Lake.open(load_settings(**settings).lake)).entries


def _is_about(entry: Takedown, listing: str | None, photo: str | None, feed: str | None) -> bool:
    if listing is not None:
        return entry.listing_id == listing and feed in (None, entry.feed)
    sources = (source for its_feed, source in entry.sources if feed in (None, its_feed))
    return entry.photo_id is not None and photo in (*entry.photo_ids, *sources)


def _only(found: list[Takedown], kind: str, name: str | None) -> Takedown:
    if not found:
        raise RoomlensError(f"This lake has no {kind} {name!r}. Nothing was changed.")
    if len(found) > 1:
        feeds = ", ".join(str(entry.feed) for entry in found)
        raise RoomlensError(f"{name!r} is in several feeds: {feeds}. Choose one with --feed.")
    return found[0]


def _newest_first(lake: Lake) -> Iterator[Snapshot]:
    """What has left the market can still be read in an old release, or come back with a rollback."""
    for number in reversed(releases(lake).numbers()):
        yield Snapshot.of_release(lake, number)
    if "photos" in (draft := Snapshot.of_draft(lake)).manifest.tables:
        yield draft


def _listings(snapshot: Snapshot, listing: str, feed: str | None) -> list[Takedown]:
    query = "select feed, listing_id from listings where listing_id = $listing and feed = coalesce($feed, feed)"
    return [
        _hiding(snapshot.rows(_ONLY_ITS_PHOTOS, feed=found["feed"], listing=listing), **found)
        for found in snapshot.rows(f"{query} order by feed", listing=listing, feed=feed)
    ]


def _photos(snapshot: Snapshot, photo: str | None, feed: str | None) -> list[Takedown]:
    query = """select min(feed) as feed, photo_id from photos
               where $photo in (photo_id, source) and feed = coalesce($feed, feed) and photo_id is not null
               group by photo_id order by feed"""
    return [
        _hiding(snapshot.rows(_COPIES, photo=found["photo_id"]), **found)
        for found in snapshot.rows(query, photo=photo, feed=feed)
    ]


def _hiding(photos: list[dict[str, Any]], **subject: Any) -> Takedown:
    return Takedown(
        at=datetime.now(UTC),
        photo_ids=sorted({photo["photo_id"] for photo in photos} - {None}),
        sources=sorted({(photo["feed"], photo["source"]) for photo in photos if photo["photo_id"]}),
        **subject,
    )
