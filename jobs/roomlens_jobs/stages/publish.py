"""The run's own record, as tables. The runner then makes the release."""

from roomlens_jobs.job import Job, Result
from roomlens_jobs.plan import STAGES
from roomlens_jobs.records import Draft, drafts
from roomlens_jobs.tables import table_of


def run(job: Job) -> Result:
    draft = drafts(job.lake).latest()[1] or Draft()
    records = {stage: record for stage, record in draft.stages.items() if not STAGES[stage].publishes}
    stage_runs = [
        record.model_dump(include={"started_at", "seconds", "skipped", "rows_in", "rows_out", "dropped"})
        | {"stage": stage, "rows_reused": record.reused, "rows_dropped": sum(record.dropped.values())}
        for stage, record in records.items()
    ]
    checks = [
        check.model_dump() | {"stage": stage, "table_name": check.table, "check_name": check.name}
        for stage, record in records.items()
        for check in record.checks
    ]
    tables = {
        "stage_runs": table_of(job.spark, "stage_runs", stage_runs),
        "checks": table_of(job.spark, "checks", checks),
    }
    return Result(tables, rows_in=len(records))
