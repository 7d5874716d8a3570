"""The frozen training set: Parquet that holds all that a rank needs, so that training outlives changes to the lake."""

import io
import math
from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.job import Job
from roomlens_jobs.vision.encoding import thumbnails_of
from roomlens_models.training.course import Split, checksum
from roomlens_models.training.workspace import Workspace

SCHEMA = pa.schema(
    {"photo_id": pa.string(), "content": pa.binary(), "targets": pa.list_(pa.float32()), "second_look": pa.binary()}
)
_PHOTOS_PER_FILE = 4_000
# Ranks are dealt whole row groups, so a small set is cut finer than its bytes require.
_GROUPS_PER_RANK = 16


def freeze(job: Job, examples: DataFrame, count: int, workspace: Workspace) -> dict[str, Split]:
    """Write rows of `SCHEMA` and `split`. Rows with no `content` get their thumbnail, after the last shuffle."""
    lake, settings, needs_thumbnails = job.lake, job.settings.training, "content" not in examples.columns
    most_rows = max(math.ceil(count / _GROUPS_PER_RANK / settings.ranks), 16)

    def write_files(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        share = [row for batch in batches for row in batch.to_pylist()]
        if needs_thumbnails:
            for row, thumbnail in zip(share, thumbnails_of([row["photo_id"] for row in share], lake), strict=True):
                row["content"] = thumbnail
        for split in ("train", "validation"):
            if rows := [row for row in share if row["split"] == split]:
                size = write_file(workspace, split, rows, settings.row_group_bytes, most_rows)
                yield pa.RecordBatch.from_pylist([{"split": split, **size.model_dump()}])

    # Ids are hashes, so their order mixes rooms and listings, and is the same each time.
    spread = examples.repartition(count // _PHOTOS_PER_FILE + 1, "photo_id").sortWithinPartitions("photo_id")
    files = spread.mapInArrow(write_files, "split string, rows long, row_groups long, checksum long")  # type: ignore[arg-type]
    totals = files.groupBy("split").agg(*(F.sum(field).alias(field) for field in Split.model_fields)).collect()
    return {"train": Split(), "validation": Split()} | {row.split: Split(**row.asDict()) for row in totals}


def labels_of(workspace: Workspace) -> bytes:
    """The set without its photos, as one Parquet file: the lasting record of what a model learned from."""
    content, columns = io.BytesIO(), ["photo_id", "targets"]
    with pq.ParquetWriter(content, pa.schema(map(SCHEMA.field, columns)), compression="zstd") as writer:
        for path in workspace.paths("set/train"):
            with pq.ParquetFile(path, filesystem=workspace.files) as file:
                writer.write_table(file.read(columns).cast(writer.schema))
    return content.getvalue()


def write_file(workspace: Workspace, split: str, rows: list[dict[str, Any]], most_bytes: int, most_rows: int) -> Split:
    content, groups = io.BytesIO(), list(row_groups(rows, most_bytes, most_rows))
    with pq.ParquetWriter(content, SCHEMA, compression="none", use_dictionary=False, write_statistics=False) as writer:
        for group in groups:
            writer.write_table(pa.Table.from_pylist(group, SCHEMA))
    # Named by its rows, so a task that Spark runs twice writes one file.
    workspace.write(f"set/{split}/{rows[0]['photo_id']}.parquet", content.getvalue())
    return Split(rows=len(rows), row_groups=len(groups), checksum=checksum(row["photo_id"] for row in rows))


def row_groups(rows: Iterable[dict[str, Any]], most_bytes: int, most_rows: int) -> Iterator[list[dict[str, Any]]]:
    group: list[dict[str, Any]] = []
    held = 0
    for row in rows:
        size = len(row["photo_id"]) + len(row["content"]) + 4 * len(row["targets"]) + len(row["second_look"] or b"")
        if group and (held + size > most_bytes or len(group) == most_rows):
            yield group
            group, held = [], 0
        group.append(row)
        held += size
    if group:
        yield group
