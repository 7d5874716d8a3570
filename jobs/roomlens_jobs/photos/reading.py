"""What a Spark task does with its share of the photos. Their bytes go no further than this."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from hashlib import sha256
from itertools import islice
from typing import Any

import pyarrow as pa

from roomlens_jobs.feeds.values import writable
from roomlens_jobs.lake import Lake, thumbnail_path
from roomlens_jobs.photos.failures import PhotoFailure
from roomlens_jobs.photos.fetching import fetch_all
from roomlens_jobs.settings.catalogue import PhotoSettings
from roomlens_models.appearance import appearance_of
from roomlens_models.decoding import UnreadablePhotoError, decode, encode_thumbnail

FINDINGS = pa.schema(
    dict.fromkeys(("uri", "stamp", "photo_id", "status", "error", "flaw"), pa.string())
    | {"width": pa.int32(), "height": pa.int32(), "retry": pa.bool_(), "perceptual_hash": pa.binary()}
)

_BATCH_ROWS = 512
_WRITERS = 8  # an object store takes longer to accept a thumbnail than we take to make it


def read_photos(
    batches: Iterable[pa.RecordBatch], lake: Lake, settings: PhotoSettings, connections_per_host: int
) -> Iterator[pa.RecordBatch]:
    """From rows of `uri` and `stamp` to `FINDINGS`. A row is given out only once its thumbnail is stored."""
    addresses = ((file, file["uri"]) for batch in batches for file in batch.to_pylist())
    fetched = fetch_all(addresses, settings, connections_per_host)
    with ThreadPoolExecutor(_WRITERS) as writers:
        while True:
            rows: list[dict[str, Any]] = []
            writes: list[Future[None]] = []
            for file, content in islice(fetched, _BATCH_ROWS):
                findings, thumbnail = _examine(content, settings.max_pixels)
                rows.append(file | findings)
                if thumbnail:
                    writes.append(writers.submit(lake.write, thumbnail_path(findings["photo_id"]), thumbnail))
            if not rows:
                return
            for write in writes:
                write.result()
            yield pa.RecordBatch.from_pylist(rows, FINDINGS)


def photo_id_of(content: bytes) -> str:
    return sha256(content).hexdigest()[:32]


def _examine(content: bytes | PhotoFailure, max_pixels: int) -> tuple[dict[str, Any], bytes | None]:
    if isinstance(content, PhotoFailure):
        return {"status": "quarantined", "error": writable(str(content)), "retry": content.passing}, None
    try:
        picture = decode(content, max_pixels=max_pixels)
    except UnreadablePhotoError as error:
        return {"status": "quarantined", "error": str(error), "retry": False}, None
    appearance = appearance_of(picture)
    findings = {
        "photo_id": photo_id_of(content),
        "status": "ok",
        "retry": False,
        "width": picture.width,
        "height": picture.height,
        "flaw": appearance.flaw,
        "perceptual_hash": appearance.perceptual_hash,
    }
    return findings, encode_thumbnail(picture.image)
