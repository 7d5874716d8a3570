"""A sample of the photos in two dimensions."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal
from uuid import uuid4

import numpy as np
import pyarrow as pa

from roomlens.explore.catalogue import Catalogue, Row, open_catalogue
from roomlens.explore.filters import named
from roomlens.explore.pictures import Given, Picture, picture_of, vectors_of
from roomlens_jobs.errors import RoomlensError
from roomlens_models.encoders import FIRST_PASS
from roomlens_models.projection import Method, Projection, project, silhouette
from roomlens_models.vectors import Vectors

Colour = Literal["room", "style"]

PHOTOS = 1_500
_LABELLED = {
    "room": "select photo_id, arg_max(room, score) as label from photo_rooms group by 1",
    "style": "select photo_id, style as label from photo_styles where rank = 1",
}


@dataclass(frozen=True)
class PhotoMap:
    points: pa.Table  # photo_id, source, label, x, y. A placed photo has no id, and its name as its source
    silhouette: float | None  # from -1 to 1: how far the labels lie apart on it


def photo_map(
    method: Method = "tsne",
    colour: Colour = "room",
    *,
    room: str | None = None,
    place: Sequence[Given] = (),
    **settings: Any,
) -> PhotoMap:
    """Map photos by t-SNE or a variational autoencoder. Only the latter can `place` new photos on its map."""
    catalogue = open_catalogue(**settings)
    return draw(catalogue, method, colour, room, [picture_of(catalogue, photo) for photo in place])


def draw(catalogue: Catalogue, method: Method, colour: Colour, room: str | None, placed: Sequence[Picture]) -> PhotoMap:
    if method not in ("tsne", "vae") or colour not in _LABELLED:
        raise RoomlensError("A map is drawn by tsne or vae, and coloured by room or style.")
    if placed and method != "vae":
        raise RoomlensError("t-SNE cannot place a new photo. Use the method vae.")
    photos, projection = _projected(catalogue, method, colour, room and named(catalogue, "room", room))
    rows = [{name: photo[name] for name in ("photo_id", "source", "label")} for photo in photos]
    points = projection.points
    if placed:
        rows += [{"photo_id": None, "source": picture.name, "label": None} for picture in placed]
        points = np.vstack([points, projection.place(vectors_of(catalogue, placed, FIRST_PASS))])
    table = pa.Table.from_pylist(
        [row | {"x": round(x, 4), "y": round(y, 4)} for row, (x, y) in zip(rows, points.tolist(), strict=True)]
    )
    return PhotoMap(table, silhouette(projection.points, [photo["label"] for photo in photos]))


@lru_cache(maxsize=8)
def _projected(catalogue: Catalogue, method: Method, colour: Colour, room: str | None) -> tuple[list[Row], Projection]:
    photos = catalogue.snapshot.rows(
        f"""with chosen as (
                from ({_LABELLED[colour]}) where photo_id in (select photo_id from {catalogue.served} where is_fit)
                  and ($room is null or photo_id in (select photo_id from photo_rooms where is_room and room = $room))
                order by photo_id limit {PHOTOS})
            select distinct on (photo_id) * from chosen join {catalogue.served} using (photo_id)
            order by photo_id, source""",
        room=room,
    )
    if len(photos) < 5:
        raise RoomlensError(
            f"A map needs 5 photos, and {len(photos)} have a {colour}{f' and show {room}' if room else ''}."
        )
    return photos, _kept(
        catalogue, method, [photo["photo_id"] for photo in photos], catalogue.vectors(FIRST_PASS, photos)
    )


def _kept(catalogue: Catalogue, method: Method, photo_ids: list[str], vectors: Vectors) -> Projection:
    """A map takes seconds to draw, so it is kept for as long as it has the same photos."""
    name = hashlib.sha256(" ".join([method, FIRST_PASS.name, *photo_ids]).encode()).hexdigest()
    file = catalogue.networks.folder / "maps" / f"{name}.npz"
    if not file.exists():
        drawn = project(vectors, method)
        file.parent.mkdir(parents=True, exist_ok=True)
        np.savez(
            partial := file.with_stem(uuid4().hex), drawn.points, *(part for layer in drawn.layers for part in layer)
        )
        partial.replace(file)
    with np.load(file) as stored:
        points, *parts = stored.values()
    return Projection(points, list(zip(parts[::2], parts[1::2], strict=True)))
