"""Which photos a search may return."""

from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roomlens.explore.catalogue import PLACE, Catalogue
from roomlens_jobs.errors import RoomlensError
from roomlens_models.encoders import Encoder

_NO_ROW = np.iinfo(np.int32).max
_OF_LISTINGS = {
    "min_price": "price >= $min_price",
    "max_price": "price <= $max_price",
    "min_bedrooms": "bedrooms >= $min_bedrooms",
    "max_bedrooms": "bedrooms <= $max_bedrooms",
    "location": "contains(location, strip_accents(lower($location)))",
}


@dataclass(frozen=True)
class Filters:
    room: str | None = None
    feed: str | None = None
    min_price: float | None = None
    max_price: float | None = None
    min_bedrooms: float | None = None
    max_bedrooms: float | None = None
    location: str | None = None  # any part of it, in any case

    def condition(self, catalogue: Catalogue) -> tuple[str, dict[str, object]]:
        """SQL that holds of the rows of `served` that pass, and its parameters."""
        given = {name: value for name, value in asdict(self).items() if value is not None}
        held, conditions = catalogue.snapshot.held, ["is_fit"]
        if self.feed is not None:
            given["feed"] = named(catalogue, "feed", self.feed)
            conditions.append("feed = $feed")
        if self.room is not None:
            given["room"] = named(catalogue, "room", self.room)
            labelled = (
                f"select room, first_place from photo_rooms join {catalogue.served} using (photo_id) where is_room"
            )
            conditions.append(
                f"first_place in (select first_place from {held('labelled', labelled)} where room = $room)"
            )
        if asked := [condition for name, condition in _OF_LISTINGS.items() if name in given]:
            homes = held(
                "homes",
                f"""select price, bedrooms, strip_accents(lower(location)) as location, s.rowid as served_row
                    from listings join {catalogue.served} s using (feed, listing_id)""",
            )
            conditions.append(f"rowid in (select served_row from {homes} where {' and '.join(asked)})")
        return " and ".join(conditions), given


def choices(catalogue: Catalogue, column: str) -> list[str]:
    """The release's rooms or feeds."""
    table = catalogue.snapshot.held(
        f"{column}s", f"select distinct {column} from {'rooms' if column == 'room' else 'listings'}"
    )
    return [row[column] for row in catalogue.snapshot.rows(f"from {table} order by 1")]


def named(catalogue: Catalogue, column: str, name: str) -> str:
    """A room or a feed, however its case and spaces were typed."""
    known = choices(catalogue, column)
    for choice in sorted(known, key=lambda choice: choice != name):
        if choice.lower().replace("_", " ").split() == name.lower().replace("_", " ").split():
            return choice
    raise RoomlensError(f"There is no {column} called {name}. The {column}s are {', '.join(known)}.")


class Allowed(NamedTuple):
    """For each place in an index: whether its photo passes, and if so the first row of `served` by which it does."""

    places: NDArray[np.bool_]
    rows: NDArray[np.int32]


@lru_cache(maxsize=8)
def allowed_by(catalogue: Catalogue, filters: Filters) -> dict[Encoder, Allowed]:
    condition, parameters = filters.condition(catalogue)
    query = f"select rowid::int as row, first_place, second_place from {catalogue.served} where {condition}"
    passing, allowed = catalogue.snapshot.stream(query, **parameters).read_all(), {}
    for encoder, index in catalogue.indexes.items():
        rows = np.full(len(index) + 1, _NO_ROW, np.int32)  # -1 falls on the spare one
        np.minimum.at(rows, passing[PLACE[encoder]].to_numpy(), passing["row"].to_numpy())
        allowed[encoder] = Allowed(rows[:-1] < _NO_ROW, rows[:-1])
    return allowed
