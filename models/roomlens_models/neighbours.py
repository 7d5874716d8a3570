"""One shard of the approximate index."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

from roomlens_models.vectors import Vectors

# Every vector is scanned, at one bit a value, and the best are scored again at a byte a value. There are no cells to
# skip: a text's vector lies far from all photos, so the nearest cells would miss its best matches.
_LAYOUT = "IVF1,PQ{codes}x4fs,Refine(SQ8)"
_TRAINING_ROWS = 2048
_RESCORED = 3  # for each one that is asked for
_LEAST_RESCORED = 800
# FAISS gives one query one core, and rescoring waits for the disk.
_BY_SHARD = ThreadPoolExecutor()


def build_shard(vectors: Vectors) -> bytes:
    """A vector's slot is its row."""
    dimensions = vectors.shape[1]
    index = faiss.index_factory(dimensions, _LAYOUT.format(codes=dimensions // 4), faiss.METRIC_INNER_PRODUCT)
    scan = faiss.downcast_index(index.base_index)
    scan.by_residual, scan.cp.min_points_per_centroid, scan.pq.cp.min_points_per_centroid = True, 1, 1
    scan.pq.cp.niter = 8
    scan.train(np.resize(vectors, (np.clip(len(vectors), 16, _TRAINING_ROWS), dimensions)))
    index.refine_index.train(np.stack([vectors.min(axis=0), vectors.max(axis=0) + 1e-6]))
    index.is_trained = True
    index.add(vectors)
    return bytes(faiss.serialize_index(index))


class Shard:
    """Only the scanned codes are held in memory. Safe to use from several threads."""

    def __init__(self, file: Path) -> None:
        self._index = faiss.read_index(str(file), faiss.IO_FLAG_MMAP_IFC)

    def __len__(self) -> int:
        return int(self._index.ntotal)

    def vectors(self, slots: NDArray[np.int64]) -> Vectors:
        return np.asarray(self._index.refine_index.reconstruct_batch(slots), np.float32)

    def nearest(self, query: Vectors, count: int, allowed: NDArray[np.bool_]) -> tuple[NDArray[np.int64], Vectors]:
        """Up to `count` of the `allowed` slots, by the scan alone, with its rough scores."""
        if np.count_nonzero(allowed) <= count:  # no need to scan, and a shard of one photo cannot be scanned
            slots = np.flatnonzero(allowed)
            return slots, self.vectors(slots) @ query
        bits = np.packbits(allowed, bitorder="little")
        only = faiss.SearchParametersIVF(sel=faiss.IDSelectorBitmap(bits))
        [scores], [slots] = self._index.base_index.search(query[None], count, params=only)
        return slots[slots >= 0], scores[slots >= 0]


class Index:
    """Shards as one. A photo's place is its slot, plus the sizes of the shards before its own."""

    def __init__(self, files: list[Path]) -> None:
        self._shards = [Shard(file) for file in files]
        self.starts = np.cumsum([0, *map(len, self._shards)])

    def __len__(self) -> int:
        return int(self.starts[-1])

    def vectors(self, places: NDArray[np.int64], dimensions: int) -> Vectors:
        found = np.empty((len(places), dimensions), np.float32)
        owners = np.searchsorted(self.starts, places, side="right") - 1

        def fill(owner: int) -> None:
            found[owners == owner] = self._shards[owner].vectors(places[owners == owner] - self.starts[owner])

        list(_BY_SHARD.map(fill, np.unique(owners)))
        return found

    def nearest(self, query: Vectors, count: int, allowed: NDArray[np.bool_]) -> NDArray[np.int64]:
        """The `count` allowed places with the largest inner product, best first."""
        wanted = count * _RESCORED + _LEAST_RESCORED

        def scan(shard: Shard, start: int) -> tuple[NDArray[np.int64], Vectors]:
            slots, scores = shard.nearest(query, wanted, allowed[start : start + len(shard)])
            return slots + start, scores

        nothing = np.empty(0, np.int64), np.empty(0, np.float32)
        places, rough = map(np.concatenate, zip(nothing, *_BY_SHARD.map(scan, self._shards, self.starts), strict=True))
        likely = places[np.argsort(-rough, kind="stable")[:wanted]]
        return np.asarray(likely[np.argsort(-self.vectors(likely, len(query)) @ query, kind="stable")[:count]])
