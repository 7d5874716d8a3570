"""Runs a table's expectations on Spark, in one pass while all is well."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import great_expectations as gx
import great_expectations.expectations as gxe
from great_expectations.core import ExpectationSuiteValidationResult
from great_expectations.core.batch_definition import BatchDefinition
from great_expectations.data_context.types.base import DataContextConfig, InMemoryStoreBackendDefaults
from great_expectations.expectations.expectation import Expectation
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_expectations.suites import SUITES

_SAMPLE_ROWS = 5


@dataclass(frozen=True)
class Contract:
    """What the plan declares of a table."""

    table: str
    key: tuple[str, ...]
    required: tuple[str, ...]
    references: dict[str, DataFrame]  # another table's name, and its columns in which this table's values are found


@dataclass(frozen=True)
class Outcome:
    name: str
    passed: bool
    observed: str | None = None
    sample: tuple[str, ...] = ()  # offending rows, as JSON


def audit(frame: DataFrame, contract: Contract) -> list[Outcome]:
    """One outcome for each declared check. A check that could not run has failed."""
    frame, checks = _with_structure_checks(frame, contract)
    checks |= {name_of(expectation): expectation for expectation in SUITES[contract.table]}
    passed = {_check_of(result): result.success for result in _validate(frame, checks, "BOOLEAN_ONLY").results}
    return [
        Outcome(name, True) if passed.get(name) else _explain(frame, name, checks[name], contract) for name in checks
    ]


def _with_structure_checks(frame: DataFrame, contract: Contract) -> tuple[DataFrame, dict[str, Expectation]]:
    """Keys and references become marker columns, so that all the checks share one aggregation."""
    checks: dict[str, Expectation] = {
        f"{column} is never null": gxe.ExpectColumnValuesToNotBeNull(column=column) for column in contract.required
    }
    unique = f"({', '.join(contract.key)}) is unique"
    checks[unique] = gxe.ExpectColumnValuesToBeNull(column="rows_with_this_key")
    # The joins carry every checked column, so they are made only if there may be something for them to find.
    is_sound = _hashes_agree(frame, contract)
    if is_sound:
        frame = frame.withColumn("rows_with_this_key", F.lit(None).cast("long"))
    else:
        uses = frame.groupBy(*contract.key).agg(F.count("*").alias("rows_with_this_key"))
        frame = frame.join(uses.where("rows_with_this_key > 1"), list(contract.key), "left")
    for table, keys in contract.references.items():
        marker = f"found_in_{table}"
        found = keys.distinct().withColumn(marker, F.lit(True))
        frame = frame.withColumn(marker, F.lit(True)) if is_sound else frame.join(found, keys.columns, "left")
        checks[f"({', '.join(keys.columns)}) is in {table}"] = gxe.ExpectColumnValuesToNotBeNull(column=marker)
    return frame, checks


def _hashes_agree(frame: DataFrame, contract: Contract) -> bool:
    """Whether no key repeats and every reference is found, judged by 64-bit hashes in one shuffle."""

    def hashes(rows: DataFrame, columns: Sequence[str], salt: int, *, keys: int = 0, wants: int = 0) -> DataFrame:
        hashed = F.xxhash64(F.lit(salt), *columns, *map(F.isnull, columns))
        return rows.select(hashed.alias("hash"), F.lit(keys).alias("keys"), F.lit(wants).alias("wants"))

    rows = hashes(frame, contract.key, 0, keys=1)
    for salt, keys in enumerate(contract.references.values(), 1):
        rows = rows.union(hashes(frame, keys.columns, salt, wants=1)).union(hashes(keys, keys.columns, salt))
    by_hash = rows.groupBy("hash").agg(F.sum("keys").alias("keys"), F.min("wants").alias("unfound"))
    return not by_hash.where("keys > 1 or unfound = 1").count()


def _explain(frame: DataFrame, name: str, expectation: Expectation, contract: Contract) -> Outcome:
    """Run a failed check again, alone, for its figures and some offending rows."""
    (result,) = _validate(frame, {name: expectation}, "BASIC", include_unexpected_rows=True).results
    found = result.result
    if "unexpected_count" in found:
        observed = f"{found['unexpected_count']:,} of {found['element_count']:,} rows fail"
    elif "observed_value" in found:
        observed = f"observed {found['observed_value']}"
    else:
        observed = f"could not run: {result.exception_info}"
    rows = found.get("unexpected_rows")
    shown = (*contract.key, getattr(expectation, "column", None))
    sample = [] if rows is None else rows[:_SAMPLE_ROWS]
    cells = ({column: value for column, value in row.items() if column in shown} for row in sample)
    return Outcome(name, False, observed, tuple(json.dumps(row, default=str, ensure_ascii=False) for row in cells))


def _validate(
    frame: DataFrame, checks: dict[str, Expectation], detail: str, **options: bool
) -> ExpectationSuiteValidationResult:
    # Results come back in another order, so each expectation carries its name.
    named = [expectation.copy(update={"meta": {"check": name}}) for name, expectation in checks.items()]
    batch = _whole_frame().get_batch({"dataframe": frame})
    return batch.validate(gx.ExpectationSuite("audit", named), result_format={"result_format": detail, **options})


@cache
def _whole_frame() -> BatchDefinition[None]:
    config = DataContextConfig(
        store_backend_defaults=InMemoryStoreBackendDefaults(init_temp_docs_sites=False),
        progress_bars={"globally": False},  # type: ignore[arg-type]
        analytics_enabled=False,
    )
    source = gx.get_context(project_config=config, mode="ephemeral").data_sources.add_spark("lake", persist=False)
    return source.add_dataframe_asset("table").add_batch_definition_whole_dataframe("all rows")


def _check_of(result: gx.core.ExpectationValidationResult) -> str:
    assert result.expectation_config is not None
    return str(result.expectation_config.meta["check"])


def name_of(expectation: Expectation) -> str:
    if expectation.description:
        return expectation.description
    arguments = {name: value for name, value in expectation.configuration.kwargs.items() if name != "batch_id"}
    return f"{expectation.expectation_type}({', '.join(f'{name}={value}' for name, value in arguments.items())})"
