"""What a person sees while stages run."""

from collections.abc import Iterator
from contextlib import contextmanager

from pyspark import SparkContext
from rich.console import Console, RenderableType
from rich.live import Live
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from roomlens_jobs.records import StageRecord


@contextmanager
def progress_bar(stage: str, console: Console) -> Iterator[None]:
    """A bar that follows the tasks which Spark is running for the stage."""
    if not console.is_terminal:
        yield
        return
    bar = Progress(SpinnerColumn(), TextColumn("{task.description:<18}"), BarColumn(), TimeElapsedColumn())
    task = bar.add_task(stage, total=None)

    def render() -> RenderableType:
        if context := SparkContext._active_spark_context:
            tracker = context.statusTracker()
            if running := [info for info in map(tracker.getStageInfo, tracker.getActiveStageIds()) if info]:
                done, total = sum(i.numCompletedTasks for i in running), sum(i.numTasks for i in running)
                bar.update(task, completed=done, total=total + 1)  # the audit is still to come
        return bar.get_renderable()

    with Live(get_renderable=render, console=console, transient=True, redirect_stdout=False, redirect_stderr=False):
        yield


def summary(stage: str, record: StageRecord) -> str:
    if record.skipped:
        return f"· {stage:<18} unchanged"
    counts = {"written": record.rows_out, "reused": record.reused, **record.dropped}
    outcome = ", ".join(f"{rows:,} {what}" for what, rows in counts.items() if rows or what == "written")
    return f"✓ {stage:<18} {record.seconds:5.1f} s  {record.rows_in:,} in: {outcome}"
