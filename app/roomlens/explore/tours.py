"""A listing's tour, and what its audit found."""

from typing import Any

import pyarrow as pa

from roomlens.queries import open_snapshot
from roomlens.snapshot import Snapshot
from roomlens_jobs.errors import RoomlensError


def tour(listing: str, *, feed: str | None = None, **settings: Any) -> pa.Table:
    """A listing's photos in the order of a visit. The first is its cover."""
    return stops(snapshot := open_snapshot(**settings), listing, _feed_of(snapshot, listing, feed))


def audit(listing: str | None = None, *, feed: str | None = None, **settings: Any) -> pa.Table:
    """Stated rooms that no photo shows, and photos shared with other listings: of one listing, one feed or all."""
    snapshot = open_snapshot(**settings)
    return findings(snapshot, listing, feed if listing is None else _feed_of(snapshot, listing, feed))


def stops(snapshot: Snapshot, listing: str, feed: str) -> pa.Table:
    query = """
        select t.position, room, is_room, photo_id, min(source) as source, arg_min(caption, source) as caption
        from tours t join photos using (feed, listing_id, photo_id)
        where feed = $feed and listing_id = $listing group by all order by 1"""
    return snapshot.stream(query, feed=feed, listing=listing).read_all()


def findings(snapshot: Snapshot, listing: str | None, feed: str | None) -> pa.Table:
    query = """
        from listing_audit where feed = coalesce($feed, feed) and listing_id = coalesce($listing, listing_id)
        order by all"""
    return snapshot.stream(query, feed=feed, listing=listing).read_all()


def _feed_of(snapshot: Snapshot, listing: str, feed: str | None) -> str:
    query = "select feed from listings where listing_id = $listing and feed = coalesce($feed, feed) order by 1"
    feeds: list[str] = [row["feed"] for row in snapshot.rows(query, listing=listing, feed=feed)]
    if not feeds:
        raise RoomlensError(f"The release has no listing {listing}{f' in {feed}' if feed else ''}.")
    if len(feeds) > 1:
        raise RoomlensError(f"{listing} is in several feeds: {', '.join(feeds)}. Choose one with --feed.")
    return feeds[0]
