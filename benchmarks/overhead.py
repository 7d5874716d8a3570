"""A whole run on real feeds, less the photo networks: Spark's start, decoding, text, training, checks and publishing.

python benchmarks/overhead.py REAL_LAKE FEED...
"""

import sys
import time
from tempfile import TemporaryDirectory

from stand_ins import without_photo_networks

import roomlens
from roomlens.queries import open_snapshot


def main(real_lake: str, *feeds: str) -> None:
    with TemporaryDirectory() as lake, without_photo_networks(open_snapshot(lake=real_lake)):
        began = time.perf_counter()
        roomlens.run(*feeds, lake=lake)
        print(f"{time.perf_counter() - began:.0f} s")


if __name__ == "__main__":
    main(*sys.argv[1:])
