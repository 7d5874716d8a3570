"""Rooms and collections of a lake against a feed's golden files, beside "mention x room" with no look at the photo.

    python benchmarks/quality.py LAKE FEED_FOLDER... [--first-pass]

The files are read from the folder, so the lake may have been made without them. Every judged photo counts.
With --first-pass, a copy of the lake is scored as if no judged photo had had a second look, as 99% of a large
catalogue's have not.
"""

from argparse import ArgumentParser
from itertools import product
from pathlib import Path
from shutil import copytree, ignore_patterns
from tempfile import TemporaryDirectory
from unittest.mock import patch

from pyspark.sql import functions as F

import roomlens
from roomlens.output import Format, print_arrow
from roomlens.queries import open_snapshot
from roomlens_jobs.vision.looks import Looks

_ROOMS = "select photo_id, room as label, score from photo_rooms where is_room"
_COLLECTIONS = "select photo_id, phrase as label, -rank as score from collections"
_MENTION_TIMES_ROOM = """
    select photo_id, phrase as label, max(score) as score
    from mentions m join phrases p using (phrase) join photos using (feed, listing_id) join photo_rooms using (photo_id)
    where asserted and is_room and list_contains(m.rooms || p.rooms, room) group by all"""

_FIGURES = """
    with golden as (
        select photo_id, label, bool_or(present = 1) as present
        from read_csv($file, header = true, names = ['source', 'label', 'present']) join photos using (source)
        where feed = $feed
          and ($every_label or label in ('bedroom', 'bathroom', 'kitchen', 'living_room', 'pool', 'view'))
        group by all
    ),
    by_label as (
        select coalesce(avg(present::int) filter (score is not null), 0) as precision,
               count_if(present and score is not null) / count_if(present) as recall,
               coalesce(list_sum(max_by(present::int, score, 20)), 0) / 20 as top20
        from golden left join ({answers}) using (photo_id, label)
        group by label having count_if(present) >= 30
    )
    select $name as answers, count(*) as labels, round(avg(columns(*)), 3) from by_label"""


def score_without_second_looks(lake: str, feeds: list[Path]) -> None:
    """The judged photos' second looks neither score them nor teach the first pass."""
    snapshot, judged = open_snapshot(lake=lake), set()
    for feed, file in product(feeds, ("golden_rooms.csv", "golden_features.csv")):
        query = "select photo_id from photos where feed = $feed and source in (select photo from read_csv($file))"
        judged |= {row["photo_id"] for row in snapshot.rows(query, feed=feed.name, file=str(feed / file))}
    second = Looks.second.func
    with patch.object(Looks, "second", property(lambda looks: second(looks).where(~F.col("photo_id").isin(judged)))):
        for stage in ("score_rooms", "classify", "build_collections"):
            roomlens.stage(stage, force=True, lake=lake)


def report(lake: str, feed: Path, *, draft: bool = False) -> None:
    snapshot = open_snapshot(lake=lake, draft=draft)
    print(feed.name, flush=True)
    for name, answers, task in (
        ("rooms", _ROOMS, "rooms"),
        ("collections", _COLLECTIONS, "features"),
        ("mention x room", _MENTION_TIMES_ROOM, "features"),
    ):
        where = {"file": str(feed / f"golden_{task}.csv"), "feed": feed.name, "every_label": task == "features"}
        print_arrow(snapshot.stream(_FIGURES.format(answers=answers), name=name, **where), Format.CSV)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("lake")
    parser.add_argument("feeds", type=Path, nargs="+")
    parser.add_argument("--first-pass", action="store_true")
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        lake = given.lake
        if given.first_pass:
            lake = copytree(lake, f"{folder}/lake", ignore=ignore_patterns("thumbnails"))
            score_without_second_looks(lake, given.feeds)
        for feed in given.feeds:
            report(lake, feed, draft=given.first_pass)


if __name__ == "__main__":
    main()
