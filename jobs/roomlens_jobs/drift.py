"""Checks that compare a draft with the live release, feed by feed. Only these can be overridden."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.records import Check
from roomlens_jobs.settings.operations import OperationSettings


@dataclass
class Stock:
    """What one feed holds."""

    listings: int = 0
    photos: int = 0
    quarantined: int = 0
    rooms: Counter[str] = field(default_factory=Counter)  # photos by their best room


def stock_by_feed(listings: DataFrame, photos: DataFrame, tours: DataFrame) -> dict[str, Stock]:
    stocks: dict[str, Stock] = defaultdict(Stock)
    for feed, count in listings.groupBy("feed").count().collect():
        stocks[feed].listings = count
    tallies = photos.groupBy("feed").agg(F.count("*"), F.count_if(F.col("status") == "quarantined"))
    for feed, count, quarantined in tallies.collect():
        stocks[feed].photos, stocks[feed].quarantined = count, quarantined
    for feed, room, count in tours.groupBy("feed", "room").count().collect():
        stocks[feed].rooms[room] = count
    return dict(stocks)


def check_drift(live: dict[str, Stock], draft: dict[str, Stock], limits: OperationSettings) -> list[Check]:
    def check(table: str, name: str, drifts: Iterator[str]) -> Check:
        observed = "; ".join(drifts) or None
        override = limits.override if observed else None
        return Check(table=table, name=name, passed=not observed, observed=observed, override=override)

    feeds = [(feed, before, draft.get(feed, Stock())) for feed, before in sorted(live.items())]
    return [
        check(
            table, name, (f"{feed}: {drift}" for feed, before, after in feeds for drift in find(before, after, limits))
        )
        for table, name, find in (
            ("listings", "no feed has lost much of its stock", _stock_losses),
            ("photos", "no feed's quarantine rate has jumped", _quarantine_rises),
            ("photo_rooms", "no room's share has jumped", _room_shifts),
        )
    ]


def _stock_losses(before: Stock, after: Stock, limits: OperationSettings) -> Iterator[str]:
    for what, had, has in (("listings", before.listings, after.listings), ("photos", before.photos, after.photos)):
        if had and _is_sharp(1 - has / had, had, limits.max_stock_loss, limits):
            yield f"{had:,} {what} became {has:,}"


def _quarantine_rises(before: Stock, after: Stock, limits: OperationSettings) -> Iterator[str]:
    if before.photos and after.photos:
        was, now = before.quarantined / before.photos, after.quarantined / after.photos
        if _is_sharp(now - was, after.photos, limits.max_quarantine_rise, limits):
            yield f"{was:.0%} quarantined became {now:.0%}"


def _room_shifts(before: Stock, after: Stock, limits: OperationSettings) -> Iterator[str]:
    if photos := min(before.rooms.total(), after.rooms.total()):
        for room in sorted(before.rooms | after.rooms):
            was, now = before.rooms[room] / before.rooms.total(), after.rooms[room] / after.rooms.total()
            if _is_sharp(abs(now - was), photos, limits.max_room_shift, limits):
                yield f"{room} was {was:.0%} of the photos and is {now:.0%}"


def _is_sharp(change: float, among: int, most: float, limits: OperationSettings) -> bool:
    return round(change, 9) > most and round(change * among) >= limits.least_drift_rows
