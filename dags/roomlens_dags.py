"""Roomlens's Airflow DAGs, built from the plan.

Parsing imports only the plan. The lake and every other setting are read when a task runs, as the CLI reads them.
"""

from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG, Asset, Connection, Context, Param, TriggerRule, chain, task
from airflow.sdk.exceptions import AirflowSkipException

from roomlens_jobs.plan import STAGES, TABLES, WRITER, Stage

if TYPE_CHECKING:
    from roomlens_jobs.lake import Lake

SPARK_CONNECTION = "roomlens_spark"
PROMOTION = Asset("roomlens_promotion")
FEEDS = Param([], type="array", items={"type": "string"}, description="If empty, the Variable `roomlens_feeds`.")
OVERRIDE = Param(None, type=["null", "string"], description="Why this release may go out although it drifts.")
WEEKLY = [stage for stage in STAGES.values() if stage.cadence == "weekly"]


class StageOperator(SparkSubmitOperator):
    """One stage as a Spark application."""

    def __init__(self, *, stage_name: str, first_run_only: bool = False, **options: Any) -> None:
        application = str(Path(__file__).parent / "submitted" / "run_stage.py")
        super().__init__(application=application, conn_id=SPARK_CONNECTION, name=f"roomlens-{stage_name}", **options)
        self.stage_name, self.first_run_only = stage_name, first_run_only

    def execute(self, context: Context) -> None:
        from roomlens_jobs.records import releases
        from roomlens_jobs.settings import load_settings
        from roomlens_jobs.spark import spark_properties

        if self.first_run_only and (live := releases(open_lake()).latest()[1]) and self.stage_name in live.stages:
            raise AirflowSkipException("The live release has this stage's output, and roomlens_training renews it.")
        # Memory, jars and addresses count only if they are given before the JVM starts.
        is_local = (Connection.get(SPARK_CONNECTION).host or "").startswith("local")
        self.conf = {"spark.log.level": "WARN"} | spark_properties(load_settings(), on_this_machine=is_local)
        super().execute(context)


def open_lake() -> "Lake":
    from roomlens_jobs.lake import Lake
    from roomlens_jobs.settings import load_settings

    return Lake.open(load_settings().lake)


@task
def pin_catalogue() -> str:
    """Name the ingested catalogue that this run works on. If another run ingests a different one, later tasks stop."""
    from roomlens_jobs.records import drafts

    draft = drafts(open_lake()).latest()[1]
    if not (draft and draft.catalogue):
        raise RuntimeError("Nothing has been ingested. Run roomlens_daily first.")
    return draft.catalogue


@task
def collect_garbage(params: dict[str, Any] | None = None) -> None:
    """Remove old releases and unused files, and merge small files, as `roomlens gc` does."""
    from roomlens.history import gc

    for swept in gc(dry_run=bool(params and params["dry_run"])):
        print(f"{swept.what}: {swept.files:,} files, {swept.bytes:,} bytes")


def before(stage: Stage) -> set[str]:
    """The stages that must finish first, directly or not."""
    if stage.publishes:
        return set(STAGES) - {stage.name}
    return {name for table in stage.inputs for name in (WRITER[table].name, *before(WRITER[table]))}


def page(stage: Stage) -> str:
    written = "".join(f"\n- `{name}`: {TABLES[name].meaning}" for name in stage.writes)
    read = ", ".join(f"`{name}`" for name in stage.reads) or "the feeds"
    advice = "If it fails, the last release stays live. A failed audit ends the log with a link to its Data Docs."
    return f"{stage.meaning}\n\nReads {read}. Writes:\n{written}\n\n{advice}"


def stage_task(stage: Stage, *, first_run_only: bool = False) -> StageOperator:
    feeds = "{{ (params.feeds or var.json.roomlens_feeds) | tojson }}"
    pinned = "{{ ti.xcom_pull(task_ids='pin_catalogue') }}"
    arguments = [stage.name, f"--feeds={feeds}" if stage.reads_feeds else f"--catalogue={pinned}"]
    return StageOperator(
        task_id=stage.name,
        stage_name=stage.name,
        first_run_only=first_run_only,
        application_args=arguments + (["--override={{ params.override or '' }}"] if stage.publishes else []),
        trigger_rule=TriggerRule.NONE_FAILED,
        doc_md=page(stage),
    )


def add_stages(stages: Iterable[Stage], *, first_run_only: Iterable[Stage] = ()) -> None:
    """Add a task for each stage, after the pin, with only the edges that no other edge implies."""
    tasks = {stage.name: stage_task(stage, first_run_only=stage in first_run_only) for stage in stages}
    ingests = {name for name in tasks if STAGES[name].reads_feeds}
    pin = pin_catalogue()
    chain([tasks[name] for name in ingests], pin)
    for name in (name for name in tasks if name not in ingests):
        earlier = (before(STAGES[name]) & tasks.keys()) - ingests
        implied = {first for first, second in product(earlier, earlier) if first in before(STAGES[second])}
        chain([tasks[other] for other in sorted(earlier - implied)] or pin, tasks[name])


def roomlens_dag(name: str, schedule: str | list[Asset], description: str, **params: Param) -> DAG:
    return DAG(
        f"roomlens_{name}",
        description=description,
        doc_md=f"{description}\n\nA stage whose inputs have not changed ends at once. See `docs/operations.md`.",
        schedule=schedule,
        start_date=datetime(2025, 1, 1, tzinfo=UTC),
        catchup=False,
        max_active_runs=1,
        max_active_tasks=2,
        params=params,
        tags={"roomlens"},
        # The timeout is well within the day for which `gc` spares a job's files.
        default_args={"retries": 2, "retry_delay": timedelta(minutes=5), "execution_timeout": timedelta(hours=12)},
    )


with roomlens_dag("daily", "0 2 * * *", "Take today's feeds to a release.", feeds=FEEDS, override=OVERRIDE) as daily:
    add_stages(STAGES.values(), first_run_only=WEEKLY)

with roomlens_dag("training", "0 14 * * 0", "Mine phrases, gather labels, train and promote.") as training:
    add_stages(WEEKLY)
    leaves = training.leaves
    chain(leaves, EmptyOperator(task_id="announce", outlets=[PROMOTION], doc_md="Start `roomlens_rescore`."))

with roomlens_dag("rescore", [PROMOTION], "Publish with the promoted model and phrases.", override=OVERRIDE) as rescore:
    renewed = {stage.name for stage in WEEKLY}
    add_stages(stage for stage in STAGES.values() if stage not in WEEKLY and before(stage) & renewed)

with roomlens_dag("cleanup", "0 22 * * *", "Free storage.", dry_run=Param(False, type="boolean")) as cleanup:
    collect_garbage()
