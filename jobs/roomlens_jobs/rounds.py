"""Dear work in rounds of `photos_per_commit`, each of which is committed before the next begins."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from roomlens_jobs.job import Job, Result

Work = Callable[[DataFrame, int], dict[str, DataFrame]]  # from some rows and their number to the tables to write


def in_rounds(job: Job, pending: DataFrame, order: Column, work: Work, before: Result) -> Result:
    """`before` accounts for the rows as they stand, with `pending` as waiting.

    The pending rows are found and numbered once. Doing so in each round would make the cost grow with their square.
    """
    size = job.settings.photos_per_commit
    if before.waiting <= size:
        return replace(before, tables=work(pending, before.waiting), waiting=0)
    numbered = pending.withColumn("number", F.row_number().over(Window.orderBy(order))).cache()

    def round_after(done: int) -> Result:
        end = min(done + size, before.waiting)
        return replace(
            before,
            tables=work(numbered.where(F.col("number").between(done + 1, end)).drop("number"), end - done),
            reused=before.reused + done,
            waiting=before.waiting - end,
            next_round=partial(round_after, end) if end < before.waiting else None,
        )

    return round_after(0)


def task_count(job: Job, rows: int, rows_a_task: int) -> int:
    """The same number for each core, and no more than evens out their work, since each task leaves a file."""
    cores = job.spark.sparkContext.defaultParallelism
    return cores * min(math.ceil(rows / rows_a_task / cores), 8)
