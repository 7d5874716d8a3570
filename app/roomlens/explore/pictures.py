"""A photo that someone gives: a file, an upload, or one of the catalogue's."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from roomlens.explanations import find_photo
from roomlens.explore.catalogue import PLACE, Catalogue, Row
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.lake import thumbnail_path
from roomlens_models.decoding import UnreadablePhotoError, decode, encode_thumbnail
from roomlens_models.encoders import Backbone, Encoder
from roomlens_models.vectors import Vectors

Given = str | os.PathLike[str]


@dataclass(frozen=True)
class Picture:
    name: str
    thumbnail: Callable[[], bytes]  # made as a run makes it, so that the networks see what they would see there
    stored: Row | None = None  # its row of `served`


def picture_of(catalogue: Catalogue, photo: Given) -> Picture:
    """The file of this name, or else the catalogue's photo with this id or source."""
    name = os.fspath(photo)
    if os.path.isfile(name):  # noqa: PTH113 (it takes a name that is too long for a file, as a URL may be)
        with Path(name).open("rb") as file:
            return uploaded(catalogue, name, file.read(catalogue.settings.photos.max_bytes + 1))
    return stored_picture(catalogue, name)


def stored_picture(catalogue: Catalogue, name: str) -> Picture:
    query = f"from {catalogue.served} where photo_id = $id order by feed, listing_id, source limit 1"
    if not (rows := catalogue.snapshot.rows(query, id=name)):
        if (found := find_photo(catalogue.snapshot, name))["error"]:
            raise RoomlensError(f"{name} is quarantined: {found['error']}")
        rows = catalogue.snapshot.rows(query, id=found["photo_id"])

    def thumbnail() -> bytes:
        path = thumbnail_path(rows[0]["photo_id"])
        try:
            return catalogue.lake.read(path)
        except FileNotFoundError as error:
            raise RoomlensError(f"The lake has lost {path}, the thumbnail of {name}. Give the photo's file.") from error

    return Picture(name, thumbnail, rows[0])


def uploaded(catalogue: Catalogue, name: str, content: bytes) -> Picture:
    limits = catalogue.settings.photos
    if len(content) > limits.max_bytes:
        raise RoomlensError(f"{name} is larger than {limits.max_bytes:,} bytes.")
    try:
        thumbnail = encode_thumbnail(decode(content, max_pixels=limits.max_pixels).image)
    except UnreadablePhotoError as error:
        raise RoomlensError(f"{name} cannot be read: {error}") from error
    return Picture(name, lambda: thumbnail)


def vectors_of(catalogue: Catalogue, pictures: Sequence[Picture], encoder: Encoder | Backbone) -> Vectors:
    """From the index where it has them, and else from the network."""
    vectors = np.empty((len(pictures), encoder.dimensions), np.float32)
    unseen = []
    for at, picture in enumerate(pictures):
        if isinstance(encoder, Encoder) and picture.stored and picture.stored[PLACE[encoder]] >= 0:
            vectors[at] = catalogue.vectors(encoder, [picture.stored])[0]
        else:
            unseen.append(at)
    for part in (unseen[start : start + 64] for start in range(0, len(unseen), 64)):
        from roomlens_models.inference import photo_vectors

        # Someone is waiting, so a lone photo is not padded to a whole batch.
        thumbnails = [pictures[at].thumbnail() for at in part]
        vectors[part] = photo_vectors(catalogue.networks.photo_network(encoder), thumbnails, batch=1)
    return vectors
