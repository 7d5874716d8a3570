"""Run on a disk that fills up, three times with a little more room, and then with enough.

It mounts a small tmpfs, so start it with `unshare --map-root-user --mount`.
"""

import shutil
import subprocess

from rig import Rig, require


def main(rig: Rig) -> None:
    (disk := rig.folder / "disk").mkdir(exist_ok=True)
    subprocess.run(["mount", "-t", "tmpfs", "tmpfs", disk], check=True)
    lake = str(rig.fresh_lake("disk/lake"))

    def leave_free(kilobytes: int) -> None:
        size = shutil.disk_usage(disk).used + kilobytes * 1024
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"remount,size={size}", "tmpfs", disk], check=True)

    for kilobytes in (0, 200, 700):
        leave_free(kilobytes)
        require(rig.start(lake).wait() != 0, f"a run finished in {kilobytes} kB, so the disk never filled")
        require(rig.live_state(lake) == "before", "a failed run changed the live release")
        print(f"With {kilobytes} kB free the run failed, and the live release is whole.", flush=True)
    leave_free(100_000)
    rig.finish(lake)
    require(rig.live_state(lake) == "after", "the last run published nothing")
    print("PASSED: given room, the next run finished with an undisturbed run's tables.")


if __name__ == "__main__":
    main(Rig.from_arguments())
