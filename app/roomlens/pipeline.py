"""Running the plan in this process."""

import os
from collections.abc import Iterable
from importlib import import_module
from threading import Thread
from typing import Any

from roomlens.logs import quiet
from roomlens.progress import progress_bar, summary
from roomlens_jobs.lake import Lake
from roomlens_jobs.plan import STAGES
from roomlens_jobs.records import StageRecord, releases
from roomlens_jobs.runner import Run, run_stage
from roomlens_jobs.settings import Settings, load_settings

Feed = str | os.PathLike[str]


def run(*feeds: Feed, daily: bool = False, **settings: Any) -> dict[str, StageRecord]:
    """Take feeds to a published release. With `daily`, the live phrases and room model are kept as they are."""
    loaded = load_settings(**settings)
    is_new = not releases(Lake.open(loaded.lake, create=True)).numbers()
    stages = [stage.name for stage in STAGES.values() if stage.cadence == "daily" or is_new or not daily]
    return run_stages(stages, loaded, feeds)


def stage(name: str, *feeds: Feed, force: bool = False, **settings: Any) -> StageRecord:
    """Run one stage on the newest output of those before it. With `force`, even if nothing has changed."""
    return run_stages([name], load_settings(**settings), feeds, force=force)[name]


def run_stages(
    names: list[str], settings: Settings, feeds: Iterable[Feed] = (), *, force: bool = False
) -> dict[str, StageRecord]:
    lake = Lake.open(settings.lake, create=names[0] == "ingest")
    records = {}
    with quiet(settings) as console:
        # Great Expectations takes seconds to import, which are otherwise spent waiting for the JVM.
        Thread(target=import_module, args=["roomlens_expectations.data_docs"]).start()
        named = tuple(os.fspath(feed) for feed in feeds)
        this_run = Run(settings, lake, named, lambda line: console.print(f"  {line}", style="dim"))
        for name in names:
            with progress_bar(name, console):
                records[name] = run_stage(name, this_run, force=force)
            console.print(summary(name, records[name]))
        if STAGES[names[-1]].publishes:
            console.print(f"Release {releases(lake).numbers()[-1]} is live in {lake.location}", style="bold")
    return records
