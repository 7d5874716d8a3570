"""The live release with its index, open for questions about photos."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from numpy.typing import NDArray

from roomlens.snapshot import Snapshot
from roomlens_jobs.lake import Lake, shard_path
from roomlens_jobs.records import releases
from roomlens_jobs.reviews import review_log
from roomlens_jobs.settings import Settings, load_settings
from roomlens_jobs.takedowns import takedown_log
from roomlens_models.encoders import FIRST_PASS, SECOND_LOOK, Encoder, NetworkCache
from roomlens_models.neighbours import Index
from roomlens_models.vectors import Vectors

Places = NDArray[np.int64]
Row = dict[str, Any]

# The column of `served` that has a photo's place in each encoder's index.
PLACE = {FIRST_PASS: "first_place", SECOND_LOOK: "second_place"}

_SERVED = """
    with places as (
        select photo_id, max(start + slot) filter (encoder = $first) as first_place,
               coalesce(max(start + slot) filter (encoder = $second), -1) as second_place
        from search_index
        join (select unnest($shards::text[]) as shard, unnest($starts::bigint[]) as start) using (shard)
        group by photo_id
    )
    select photo_id, feed, listing_id, source, duplicate_group, flaw is null as is_fit, first_place, second_place
    from photos join places using (photo_id) order by first_place, feed, listing_id, source"""


class Catalogue:
    def __init__(self, snapshot: Snapshot, settings: Settings) -> None:
        self.snapshot, self.lake, self.settings = snapshot, snapshot.lake, settings
        self.networks = NetworkCache(settings.cache.expanduser(), settings.weights)

    @cached_property
    def indexes(self) -> dict[Encoder, Index]:
        return {encoder: Index([self._file_of(shard) for shard in shards]) for encoder, shards in self._shards.items()}

    @property
    def encoders(self) -> list[Encoder]:
        """The first pass, and the second look unless the catalogue does without."""
        return [encoder for encoder, shards in self._shards.items() if shards]

    @cached_property
    def served(self) -> str:
        """A table of each listing's readable photos, with their places. A photo with no second look has -1 there."""
        starts = [start for index in self.indexes.values() for start in index.starts[:-1].tolist()]
        shards = [shard for shards in self._shards.values() for shard in shards]
        names = {"first": FIRST_PASS.name, "second": SECOND_LOOK.name}
        return self.snapshot.held("served", _SERVED, shards=shards, starts=starts, **names)

    def vectors(self, encoder: Encoder, photos: Sequence[Row]) -> Vectors:
        """Of rows of `served`."""
        places = np.array([photo[PLACE[encoder]] for photo in photos], np.int64)
        return self.indexes[encoder].vectors(places, encoder.dimensions)

    def sample(self, count: int, encoder: Encoder = FIRST_PASS) -> list[Row]:
        """Rows of `served` that the encoder has seen. Ids are hashes, so the first few are a fair sample."""
        return self.snapshot.rows(
            f"""select distinct on (photo_id) * from {self.served} where photo_id in (
                    select photo_id from {self.served} where {PLACE[encoder]} >= 0 group by 1 order by 1 limit $count)
                order by photo_id, feed, listing_id, source""",
            count=count,
        )

    @cached_property
    def _shards(self) -> dict[Encoder, list[str]]:
        found = self.snapshot.rows("select distinct encoder, shard from search_index order by shard")
        return {encoder: [row["shard"] for row in found if row["encoder"] == encoder.name] for encoder in PLACE}

    def _file_of(self, shard: str) -> Path:
        if not self.lake.is_remote:
            return Path(self.lake.url(shard_path(shard)))
        if not (file := self.networks.folder / shard_path(shard)).exists():
            file.parent.mkdir(parents=True, exist_ok=True)
            (partial := file.with_name(uuid4().hex)).write_bytes(self.lake.read(shard_path(shard)))
            partial.replace(file)
        return file


def open_catalogue(**settings: Any) -> Catalogue:
    loaded = load_settings(**settings)
    return live_catalogue(Lake.open(loaded.lake), loaded)


def live_catalogue(lake: Lake, settings: Settings) -> Catalogue:
    """It stays open between calls, until there is a new release, takedown or review."""
    newest = (lake.objects(log.name)[-1:] for log in (releases(lake), takedown_log(lake), review_log(lake)))
    slot = _slot(lake, settings.model_dump_json(), str(list(newest)))
    if not slot:
        slot.append(Catalogue(Snapshot.of_release(lake), settings))
    return slot[0]


@lru_cache(maxsize=1)
def _slot(*key: object) -> list[Catalogue]:
    return []
