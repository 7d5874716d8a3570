"""The checks that a stage's output must pass before it counts."""

from collections.abc import Callable

from pyspark.sql import DataFrame

from roomlens_expectations.audit import Contract, audit
from roomlens_jobs.job import Result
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


def describe_failures(stage: Stage, checks: list[Check]) -> str:
    lines = [f"The output of {stage.name} failed its audit. Nothing was published, and the last release stays live."]
    for check in checks:
        if not check.passed:
            lines += [f"  {check.table}: {check.name} ({check.observed})", *(f"    {row}" for row in check.sample)]
    return "\n".join(lines)
