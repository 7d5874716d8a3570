"""What the drills share: a published lake, a feed that has grown since, and the result of an undisturbed run."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from roomlens.sample import draw_catalogue
from roomlens.snapshot import Snapshot
from roomlens_jobs.lake import Lake
from roomlens_jobs.plan import TABLES
from roomlens_jobs.records import find_release

QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
_TINY_TABLES = {"spark.sql.shuffle.partitions": 2, "spark.driver.extraJavaOptions": QUICK_JVM}


@dataclass(frozen=True)
class Rig:
    folder: Path

    @classmethod
    def from_arguments(cls) -> Self:
        """Makes the lakes `before` and `after`, unless an earlier drill has left them in the folder."""
        if len(sys.argv) != 2:
            sys.exit(f"usage: {sys.argv[0]} WORKING_FOLDER")
        rig = cls(Path(sys.argv[1]).resolve())
        for name, homes in (("before", 10), ("after", 12)):
            if not (rig.folder / name).exists():
                draw_catalogue(rig.feed, homes)
                rig.finish(str(lake := rig.fresh_lake("unfinished")))
                lake.rename(rig.folder / name)
        return rig

    @property
    def feed(self) -> Path:
        return self.folder / "sample"

    def fresh_lake(self, name: str) -> Path:
        shutil.rmtree(lake := self.folder / name, ignore_errors=True)
        if (self.folder / "before").exists():
            shutil.copytree(self.folder / "before", lake)
        return lake

    def start(self, lake: str, feed: str | None = None, **settings: Any) -> subprocess.Popen[bytes]:
        """`roomlens run`, in a process group with its JVM."""
        settings["spark"] = _TINY_TABLES | settings.get("spark", {})
        variables = {f"ROOMLENS_{name.upper()}": json.dumps(value) for name, value in settings.items()}
        command = [sys.executable, "-m", "roomlens", "run", feed or str(self.feed), "--lake", lake]
        return subprocess.Popen(command, env=os.environ | variables, start_new_session=True)

    def finish(self, lake: str) -> None:
        require(self.start(lake).wait() == 0, "an undisturbed run failed")

    def live_state(self, lake: str, *, ignoring: str = "timestamp") -> str:
        """`before` or `after`: the lake whose tables the live release has, all of them, and readable."""
        snapshot = Snapshot.of_release(Lake.open(lake))
        for name, table in snapshot.manifest.tables.items():
            [read] = snapshot.rows(f"select count(*) as n, bit_xor(hash(t)) from {name} t")
            require(read["n"] == table.rows, f"{name} has {read['n']} rows, and its manifest says {table.rows}")
        # Times differ between any two runs.
        compared = tuple(
            name
            for name in snapshot.manifest.content
            if not any(word in TABLES[name].schema for word in ("timestamp", ignoring))
        )
        found, differing = snapshot.manifest.digests(compared), []
        for state in ("before", "after"):
            _, expected = find_release(Lake.open(str(self.folder / state)))
            if not (
                differing := [name for name, digest in expected.digests(compared).items() if found[name] != digest]
            ):
                return state
        sys.exit(f"FAILED: the live release is neither the old one nor the new one. It differs in {differing}.")


def wait_for(event: Callable[[], bool], run: subprocess.Popen[bytes]) -> None:
    while not event():
        require(run.poll() is None, "the run ended before the moment came")
        time.sleep(0.02)


def kill(process: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def require(holds: bool, otherwise: str) -> None:
    if not holds:
        sys.exit(f"FAILED: {otherwise}.")
