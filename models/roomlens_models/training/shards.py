"""One rank's share of the frozen training set, in batches."""

import warnings
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from random import Random
from typing import Any, NamedTuple, TypeVar

import pyarrow.parquet as pq

from roomlens_models.training.workspace import Workspace

_GROUPS_SHUFFLED_TOGETHER = 8

Item = TypeVar("Item")


class Example(NamedTuple):
    """A row of the frozen set."""

    photo_id: str
    content: bytes  # the thumbnail; or the first pass's vector, if only heads are trained
    targets: Any  # the chance of each room, or NaN where it is unknown
    second_look: bytes | None


def whole_set(workspace: Workspace, split: str, seed: int) -> Iterator[list[Example]]:
    """Every row group, for a process that trains alone."""
    files = workspace.files
    footers = {path: pq.read_metadata(path, filesystem=files) for path in workspace.paths(f"set/{split}")}
    groups = [(path, group) for path, footer in footers.items() for group in range(footer.num_row_groups)]
    for path, group in Random(seed).sample(groups, len(groups)):
        with pq.ParquetFile(path, metadata=footers[path], filesystem=files) as file:
            rows = file.read_row_group(group, use_threads=False)
        yield list(map(Example, *(rows[name].to_numpy() for name in Example._fields)))


def shard(workspace: Workspace, split: str, seed: int, rank: int, ranks: int) -> Iterator[list[Example]]:
    """The row groups that Petastorm deals to this rank: none, if the ranks before it have taken them all."""
    shards = min(ranks, getattr(workspace.course, split).row_groups)
    if rank >= shards:
        return
    warnings.filterwarnings("ignore", category=FutureWarning, module="petastorm")
    from petastorm import make_batch_reader

    with make_batch_reader(
        [f"file:{path}" for path in workspace.paths(f"set/{split}")],
        filesystem=_as_petastorm_needs(workspace),
        cur_shard=rank,
        shard_count=shards,
        seed=seed,
        workers_count=1,  # it keeps the order, and decoding is what takes the time
        results_queue_size=2,
    ) as reader:
        for rows in reader:
            yield list(map(Example, *(getattr(rows, name) for name in Example._fields)))


def shuffled_batches(row_groups: Iterable[list[Example]], size: int, seed: int) -> Iterator[list[Example]]:
    random = Random(seed)
    pools = (list(chain(*groups)) for groups in _chunks(row_groups, _GROUPS_SHUFFLED_TOGETHER))
    return _chunks((example for pool in pools for example in random.sample(pool, len(pool))), size)


def prefetched(items: Iterator[Item]) -> Iterator[Item]:
    """Each item is made while the one before it is in use."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item


def _as_petastorm_needs(workspace: Workspace) -> Any:
    """It reads only through the kind of file system that PyArrow 15 dropped, of which there is none for S3."""
    from pyarrow.filesystem import FileSystem

    files = workspace.files

    class Files(FileSystem):  # type: ignore[misc]
        def open(self, path: str, mode: str = "rb") -> Any:
            return files.open_input_file(path)

        def isfile(self, path: str) -> bool:
            return workspace.exists(path)

        def isdir(self, path: str) -> bool:
            return False

    return Files()


def _chunks(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, size)), [])
