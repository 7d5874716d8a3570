"""The checks that a stage's output must pass before it counts.

Great Expectations takes seconds to import, so it is loaded only when it is needed.
"""

from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from pyspark.sql import DataFrame

from roomlens_jobs.errors import CheckError
from roomlens_jobs.job import Result
from roomlens_jobs.lake import DATA_DOCS, Lake
from roomlens_jobs.plan import TABLES, Stage
from roomlens_jobs.records import Check


def check_schema(name: str, frame: DataFrame) -> Check:
    found = dict(frame.dtypes)
    wrong = [
        f"{column.name} is {found.get(column.name, 'missing')}, not {column.type}"
        for column in TABLES[name].columns
        if found.get(column.name) != column.type
    ]
    return Check(
        table=name, name="columns have their declared types", passed=not wrong, observed="; ".join(wrong) or None
    )


def check_balance(stage: Stage, result: Result, rows_written: int) -> Check:
    parts = {"written": rows_written, "reused": result.reused, **result.dropped, "waiting": result.waiting}
    return Check(
        table=stage.writes[0],
        name="every row in is accounted for",
        passed=result.rows_in == sum(parts.values()),
        observed=f"{result.rows_in} in; {', '.join(f'{rows} {part}' for part, rows in parts.items() if rows)}",
    )


def check_rows(name: str, read: Callable[[str], DataFrame]) -> list[Check]:
    """The table's Great Expectations suite, with its key and references."""
    from roomlens_expectations.audit import Contract, audit

    table = TABLES[name]
    contract = Contract(
        name,
        table.key,
        required=tuple(column.name for column in table.columns if not column.optional),
        references={other: read(other).select(*columns) for other, columns in table.references.items()},
    )
    return [
        Check(
            table=name, name=outcome.name, passed=outcome.passed, observed=outcome.observed, sample=list(outcome.sample)
        )
        for outcome in audit(read(name), contract)
    ]


def write_data_docs(lake: Lake, title: str, checks: list[Check]) -> str:
    """Returns the page's address."""
    from roomlens_expectations.audit import Outcome
    from roomlens_expectations.data_docs import render_page

    outcomes: dict[str, list[Outcome]] = {}
    for check in checks:
        remarks = (*check.sample, *([f"Overridden: {check.override}"] if check.override else []))
        outcomes.setdefault(check.table, []).append(Outcome(check.name, check.passed, check.observed, remarks))
    now = datetime.now(UTC)
    path = f"{DATA_DOCS}/{now:%Y-%m-%dT%H%M%S.%f}-{title}.html"
    lake.write(path, render_page(title, now, outcomes).encode())
    return lake.url(path) if lake.is_remote else Path(lake.url(path)).as_uri()


def require_passed(stage: Stage, checks: list[Check], lake: Lake) -> None:
    if not (failed := [check for check in checks if check.blocks]):
        return
    lines = [f"The output of {stage.name} failed its audit. Nothing was published, and the last release stays live."]
    for check in failed:
        lines += [f"  {check.table}: {check.name} ({check.observed})", *(f"    {row}" for row in check.sample)]
    if all(check.table not in stage.writes for check in failed) and stage.publishes:
        lines.append('If the change is real, publish it with `roomlens stage publish --override "the reason"`.')
    raise CheckError("\n".join([*lines, f"Data Docs: {write_data_docs(lake, f'{stage.name}-failed', checks)}"]))
