"""From a draft to a release."""

from roomlens_jobs.plan.declarations import Column, Stage, Table

STAGE = Column("stage", "string", "The stage's name")

TABLES = (
    Table(
        "stage_runs",
        "What each stage did on the way to this release.",
        key=("stage",),
        columns=(
            STAGE,
            Column("started_at", "timestamp", "When it began"),
            Column("seconds", "double", "How long it took, audit included"),
            Column("skipped", "boolean", "Nothing that it depends on had changed"),
            Column("rows_in", "bigint", "Rows that it was given"),
            Column("rows_out", "bigint", "Rows that it wrote"),
            Column("rows_reused", "bigint", "Rows for which earlier work stood"),
            Column("rows_dropped", "bigint", "Rows that it left out"),
            Column("dropped", "map<string,bigint>", "The rows left out, by reason"),
        ),
    ),
    Table(
        "checks",
        "Each check that this release's tables went through.",
        key=("stage", "table_name", "check_name"),
        columns=(
            STAGE,
            Column("table_name", "string", "The table that was checked"),
            Column("check_name", "string", "What must hold"),
            Column("passed", "boolean", "Whether it held"),
            Column("observed", "string", "What was found, where there is more to say", optional=True),
            Column("sample", "array<string>", "Some offending rows, as JSON"),
            Column("override", "string", "The reason given for publishing although it failed", optional=True),
        ),
    ),
)

STAGES = (
    Stage(
        "publish",
        "Check for drift, record the run, and make the audited tables the live release in one step.",
        reads=("listings", "photos", "tours"),
        writes=("stage_runs", "checks"),
        publishes=True,
    ),
)
