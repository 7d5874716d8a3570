"""Photos by free text, and photos that look like another."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.special import expit

from roomlens.explore.catalogue import PLACE, Catalogue, Row, open_catalogue
from roomlens.explore.filters import Filters, allowed_by
from roomlens.explore.pictures import Given, Picture, picture_of, vectors_of
from roomlens.explore.wording import wording_of
from roomlens_jobs.errors import RoomlensError
from roomlens_models.encoders import FIRST_PASS, SECOND_LOOK, Encoder
from roomlens_models.student import Primer
from roomlens_models.vectors import Vectors

RESULTS = pa.schema(
    {"rank": pa.int32()}
    | dict.fromkeys(("photo_id", "feed", "listing_id", "source"), pa.string())
    | {"score": pa.float64()}
)
MOST_RESULTS = 10_000
LEAST_CHANCE = 0.1

_LESSONS = 2_000


def search(text: str, *, limit: int = 20, **options: Any) -> pa.Table:
    """The photos that show `text`, best first; none if nothing fits. It takes the fields of `Filters` as keywords."""
    filters = _filters_among(options)
    return pa.Table.from_pylist(by_text(open_catalogue(**options), text, filters, limit), RESULTS)


def similar(photo: Given, *, limit: int = 20, **options: Any) -> pa.Table:
    """Look-alikes of a file, or of a stored photo (its id or source). It takes the fields of `Filters` as keywords."""
    filters = _filters_among(options)
    catalogue = open_catalogue(**options)
    return pa.Table.from_pylist(by_picture(catalogue, picture_of(catalogue, photo), filters, limit), RESULTS)


def by_text(catalogue: Catalogue, text: str, filters: Filters, limit: int) -> list[Row]:
    """The score is a chance. Where a photo has had no second look, it is a guess at what that would say."""
    asked = {encoder: wording_of(catalogue).question(text, encoder) for encoder in catalogue.encoders}
    photos = _nearest(catalogue, {encoder: ask.directions[0] for encoder, ask in asked.items()}, filters, limit)
    first = catalogue.vectors(FIRST_PASS, photos)
    odds = asked[FIRST_PASS](first)
    if SECOND_LOOK in asked:
        primer, seen_first, seen_second = _lessons(catalogue)
        odds = primer.teach(asked[FIRST_PASS](seen_first), asked[SECOND_LOOK](seen_second))(first, odds)
        looked, second = _second_looks(catalogue, photos)
        odds[looked] = asked[SECOND_LOOK](second)
    order = np.argsort(-odds[:, 0], kind="stable")
    chances = expit(odds[:, 0].astype(float))
    return _ranked(((photos[at], chances[at]) for at in order if chances[at] >= LEAST_CHANCE), limit)


def by_picture(catalogue: Catalogue, picture: Picture, filters: Filters, limit: int) -> list[Row]:
    """The score is a cosine. A stored photo's own copies are left out."""
    looks = [e for e in catalogue.encoders if not picture.stored or picture.stored[PLACE[e]] >= 0]
    asked = {encoder: vectors_of(catalogue, [picture], encoder)[0] for encoder in looks}
    own_group = picture.stored and picture.stored["duplicate_group"]
    photos = [photo for photo in _nearest(catalogue, asked, filters, limit) if photo["duplicate_group"] != own_group]
    likeness = catalogue.vectors(FIRST_PASS, photos) @ asked[FIRST_PASS]
    looked, second = _second_looks(catalogue, photos)
    if SECOND_LOOK in asked and len(looked) > 2:
        # The two cosines have different scales, so the second is put on the first's, and they count the same.
        rough, fine = 1 - likeness[looked], 1 - second @ asked[SECOND_LOOK]
        likeness[looked] = 1 - (rough + fine * rough.mean() / max(fine.mean(), 1e-6)) / 2
    return _ranked(((photos[at], min(likeness[at], 1)) for at in np.argsort(-likeness, kind="stable")), limit)


def _nearest(catalogue: Catalogue, queries: dict[Encoder, Vectors], filters: Filters, limit: int) -> list[Row]:
    """More candidates than `limit` from each index, as rows of `served`, each under a listing that passes."""
    if not 1 <= limit <= MOST_RESULTS:
        raise RoomlensError(f"The limit must be from 1 to {MOST_RESULTS:,}.")
    allowed, rows = allowed_by(catalogue, filters), []
    for encoder, query in queries.items():
        places = catalogue.indexes[encoder].nearest(query, 2 * limit + 100, allowed[encoder].places)
        rows += allowed[encoder].rows[places].tolist()
    return catalogue.snapshot.rows(
        f"from {catalogue.served} where rowid in (select unnest($rows::bigint[])) order by photo_id", rows=rows
    )


def _second_looks(catalogue: Catalogue, photos: list[Row]) -> tuple[list[int], Vectors]:
    looked = [at for at, photo in enumerate(photos) if photo["second_place"] >= 0]
    return looked, catalogue.vectors(SECOND_LOOK, [photos[at] for at in looked])


@lru_cache(maxsize=1)
def _lessons(catalogue: Catalogue) -> tuple[Primer, Vectors, Vectors]:
    photos = catalogue.sample(_LESSONS, SECOND_LOOK)
    first = catalogue.vectors(FIRST_PASS, photos)
    return Primer.of(first), first, catalogue.vectors(SECOND_LOOK, photos)


def _ranked(best_first: Iterable[tuple[Row, float]], limit: int) -> list[Row]:
    """One photo for each picture."""
    pictures: dict[str, Row] = {}
    for photo, score in best_first:
        pictures.setdefault(photo["duplicate_group"], photo | {"score": round(float(score), 4)})
    return [photo | {"rank": rank} for rank, photo in zip(range(1, limit + 1), pictures.values(), strict=False)]


def _filters_among(options: dict[str, Any]) -> Filters:
    return Filters(**{name: options.pop(name) for name in Filters.__dataclass_fields__ if name in options})
