"""The last checks, and the run's own record as tables. The runner then makes the release."""

from pyspark.sql import DataFrame

from roomlens_jobs.drift import check_drift, stock_by_feed
from roomlens_jobs.job import Job, Result
from roomlens_jobs.plan import STAGES
from roomlens_jobs.records import Check, Draft, drafts
from roomlens_jobs.tables import table_of
from roomlens_jobs.takedowns import current_takedowns


def run(job: Job, **compared: DataFrame) -> Result:
    draft = drafts(job.lake).latest()[1] or Draft()
    records = {name: record for name, record in draft.stages.items() if name in STAGES and not STAGES[name].publishes}
    stage_runs = [
        record.model_dump(include={"started_at", "seconds", "skipped", "rows_in", "rows_out", "dropped"})
        | {"stage": stage, "rows_reused": record.reused, "rows_dropped": sum(record.dropped.values())}
        for stage, record in records.items()
    ]
    drift = _drift(job, draft, compared)
    checks = [
        check.model_dump() | {"stage": stage, "table_name": check.table, "check_name": check.name}
        for stage, made in ({name: record.checks for name, record in records.items()} | {"publish": drift}).items()
        for check in made
    ]
    tables = {
        "stage_runs": table_of(job.spark, "stage_runs", stage_runs),
        "checks": table_of(job.spark, "checks", checks),
    }
    return Result(tables, rows_in=len(records), checks=drift)


def _drift(job: Job, draft: Draft, compared: dict[str, DataFrame]) -> list[Check]:
    if not job.release or job.release.digests(tuple(compared)) == draft.digests(tuple(compared)):
        return []
    served = current_takedowns(job.lake).removed_from
    before = stock_by_feed(**{name: served(job.live(name)) for name in compared})
    after = stock_by_feed(**{name: served(table) for name, table in compared.items()})
    return check_drift(before, after, job.settings.operations)
