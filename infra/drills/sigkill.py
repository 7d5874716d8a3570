"""Kill a run with SIGKILL at 20 moments, each further on than the last, and then let it finish."""

from pathlib import Path

from rig import Rig, kill, require, wait_for

from roomlens_jobs.lake import Lake
from roomlens_jobs.plan import STAGES
from roomlens_jobs.records import Draft, drafts

KILLS = 20


def moments() -> list[tuple[str, str, int]]:
    """What is going on, and the pattern and number of the new paths that show it."""
    found = []
    for stage in STAGES.values():
        found.append((f"{stage.name} is writing", f"tables/{stage.writes[0]}/*", 1))
        found.append((f"{stage.name} is being audited", f"tables/{stage.writes[-1]}/*/_SUCCESS", 1))
        if stage.name == "embed":
            found.append(("embed has committed one round of two", "tables/vectors/*", 2))
    ending = [("the pointer is about to move", "data_docs/*", 1), ("the pointer has just moved", "releases/*.json", 1)]
    early = KILLS - len(ending)
    return [found[round(place * (len(found) - 1) / (early - 1))] for place in range(early)] + ending


def kill_at(rig: Rig, lake: Path, pattern: str, count: int) -> None:
    known = set(lake.glob(pattern))
    run = rig.start(str(lake), photos_per_commit=6)
    try:
        wait_for(lambda: len(set(lake.glob(pattern)) - known) >= count, run)
    finally:
        kill(run)


def vector_files(lake: Path) -> set[str]:
    tables = (drafts(Lake.open(str(lake))).latest()[1] or Draft()).tables
    return {*tables["vectors"].files, *tables["second_looks"].files}


def main(rig: Rig) -> None:
    lake, committed = rig.fresh_lake("killed"), set()
    for number, (moment, pattern, count) in enumerate(moments(), start=1):
        kill_at(rig, lake, pattern, count)
        committed |= vector_files(lake)
        print(f"Kill {number}, as {moment}: the live release is whole, as {rig.live_state(str(lake))}.", flush=True)
    rig.finish(str(lake))
    require(rig.live_state(str(lake)) == "after", "the last run published nothing")
    require(committed <= vector_files(lake), "committed vectors were made again")
    print(f"PASSED: the tables equal an undisturbed run's, with all {len(committed)} committed files of vectors.")


if __name__ == "__main__":
    main(Rig.from_arguments())
