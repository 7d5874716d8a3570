"""`run_stage`: read, run, write, audit, record. The CLI and the DAGs both come through here."""

import importlib
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from pyspark.sql import DataFrame, SparkSession

from roomlens_jobs.audits import check_balance, check_rows, check_schema, require_passed, write_data_docs
from roomlens_jobs.errors import ConflictError, RoomlensError
from roomlens_jobs.fingerprint import fingerprint
from roomlens_jobs.job import Job, Result
from roomlens_jobs.lake import Lake
from roomlens_jobs.plan import STAGES, TABLES, WRITER, Stage
from roomlens_jobs.records import Draft, Release, StageRecord, TableFiles, drafts, releases
from roomlens_jobs.releasing import release_draft, require_finished
from roomlens_jobs.settings import Settings
from roomlens_jobs.spark import start_spark
from roomlens_jobs.tables import read_table, write_table

NextRound = Callable[[], Result] | None


@dataclass
class Run:
    """What the stages of one run share."""

    settings: Settings
    lake: Lake
    feeds: tuple[str, ...] = ()
    notify: Callable[[str], None] = field(default=lambda message: None)
    # The ingested catalogue that this run works on. If another run ingests something else, this one stops.
    catalogue: str | None = None

    @cached_property
    def spark(self) -> SparkSession:
        return start_spark(self.settings)


def run_stage(name: str, run: Run, *, force: bool = False) -> StageRecord:
    if name not in STAGES:
        raise RoomlensError(f"There is no stage called {name}. The stages are {', '.join(STAGES)}.")
    stage, started_at = STAGES[name], datetime.now(UTC)
    draft = _draft_for(stage, run)
    earlier = draft.stages.get(name)
    wanted = fingerprint(stage, draft.digests(stage.inputs), run.settings, run.lake)

    if earlier and earlier.fingerprint == wanted and not (force or stage.always_runs):
        record = earlier.as_skipped(started_at)
        draft = _commit(stage, record, draft, run.lake)
    else:
        base_release, release = releases(run.lake).latest()
        follows = not force and _may_follow(stage, release, draft, run)
        job = Job(run.spark, run.settings, run.lake, run.feeds, release, run.notify, started_at, follows)
        try:
            record, next_round = _round(stage, job, draft, wanted, base_release)
            draft = _commit(stage, record, draft, run.lake)
            while record.waiting:
                later, next_round = _round(stage, job, draft, wanted, base_release, next_round)
                draft = _commit(stage, record := record.followed_by(later), draft, run.lake)
        finally:
            run.spark.catalog.clearCache()

    run.catalogue = draft.catalogue
    if stage.publishes:
        checks = [check for record in draft.stages.values() for check in record.checks]
        run.notify(f"Data Docs: {write_data_docs(run.lake, 'release', checks)}")
        release_draft(draft, run.lake)
    return record


def _draft_for(stage: Stage, run: Run) -> Draft:
    draft = drafts(run.lake).latest()[1] or Draft()
    if missing := [WRITER[table].name for table in stage.inputs if table not in draft.tables]:
        raise RoomlensError(f"{stage.name} needs the output of {missing[0]}, which has not run on this lake.")
    if run.catalogue not in (None, draft.catalogue):
        raise ConflictError("Another run has ingested other feeds since this one began. Run again when it has ended.")
    if stage.publishes:
        require_finished(draft)
    return draft


def _may_follow(stage: Stage, release: Release | None, draft: Draft, run: Run) -> bool:
    """Whether the stage would be skipped, were the tables that it follows as they are in the live release."""
    if not (stage.follows and release and (record := release.stages.get(stage.name))):
        return False
    as_then = draft.digests(stage.inputs) | release.digests(stage.follows)
    return record.fingerprint == fingerprint(stage, as_then, run.settings, run.lake)


def _round(
    stage: Stage, job: Job, draft: Draft, wanted: str, base_release: int, planned: NextRound = None
) -> tuple[StageRecord, NextRound]:
    began = time.monotonic()
    written: dict[str, TableFiles] = {}

    def read(table: str) -> DataFrame:
        return read_table(job.spark, job.lake, table, written.get(table, draft.tables.get(table)))

    run = importlib.import_module(stage.module).run
    result: Result = planned() if planned else run(job, **{table: read(table) for table in stage.reads})
    checks = [*(check_schema(table, result.tables[table]) for table in stage.writes), *result.checks]
    require_passed(stage, checks, job.lake)
    for table in stage.writes:
        columns = (column.name for column in TABLES[table].columns)
        written[table] = write_table(result.tables[table].select(*columns), job.lake, table)
    if not result.next_round:
        job.spark.catalog.clearCache()

    rows_out = sum(table.rows for table in written.values())
    if stage.conserves_rows:
        checks.append(check_balance(stage, result, rows_out))
        require_passed(stage, checks, job.lake)
    earlier = draft.stages.get(stage.name)
    tables = {t: draft.tables.get(t, TableFiles()) + new if TABLES[t].grows else new for t, new in written.items()}
    if earlier and earlier.fingerprint == wanted and earlier.digests == {t: new.digest for t, new in tables.items()}:
        # The same rows have passed the same audit, so their files stand.
        tables, checks = earlier.tables, earlier.checks
    else:
        checks += [check for table in stage.writes for check in check_rows(table, read)]
        require_passed(stage, checks, job.lake)
    finished = not (result.waiting or result.unfinished(lambda t: read_table(job.spark, job.lake, t, tables[t])))
    record = StageRecord(
        fingerprint=wanted if finished else None,
        inputs=draft.digests(stage.inputs),
        tables=tables,
        checks=checks,
        rows_in=result.rows_in,
        rows_out=rows_out,
        reused=result.reused,
        dropped=+Counter(result.dropped),
        waiting=result.waiting,
        started_at=job.started_at,
        seconds=time.monotonic() - began,
        base_release=base_release,
    )
    return record, result.next_round


def _commit(stage: Stage, record: StageRecord, seen: Draft, lake: Lake) -> Draft:
    """Add the record to the newest draft, unless the tables that the stage touched have changed under it."""

    def with_record(newest: Draft | None) -> Draft:
        newest = newest or Draft()
        inputs_stand = newest.digests(stage.inputs) == seen.digests(stage.inputs)
        if not inputs_stand or newest.digests(stage.writes) not in (seen.digests(stage.writes), record.digests):
            raise ConflictError(f"Another run changed the tables of {stage.name} first. Run again when it has ended.")
        return Draft(stages=newest.stages | {stage.name: record})

    return drafts(lake).update(with_record)
