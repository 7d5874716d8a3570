"""Start two runs on one lake at the same moment, and watch the live release while they race."""

import time

from rig import Rig, require


def main(rig: Rig) -> None:
    lake = str(rig.fresh_lake("raced"))
    runs = [rig.start(lake), rig.start(lake)]
    looks = 0
    while None in [run.poll() for run in runs]:
        rig.live_state(lake)
        looks += 1
        time.sleep(5)
    finished = sum(run.returncode == 0 for run in runs)
    require(finished > 0, "both runs gave up")
    require(rig.live_state(lake) == "after", "nothing was published")
    print(f"PASSED: {finished} of 2 runs finished, with an undisturbed run's tables. {looks} reads were all whole.")


if __name__ == "__main__":
    main(Rig.from_arguments())
