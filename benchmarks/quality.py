"""Rooms and collections of a lake against a feed's golden files, beside "mention x room" with no look at the photo.

    python benchmarks/quality.py LAKE FEED_FOLDER

The files are read from the folder, so the lake may have been made without them. Every judged photo counts.
"""

import sys
from pathlib import Path

from roomlens.output import Format, print_arrow
from roomlens.queries import open_snapshot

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


def main(lake: str, feed: Path) -> None:
    snapshot = open_snapshot(lake=lake)
    for name, answers, task in (
        ("rooms", _ROOMS, "rooms"),
        ("collections", _COLLECTIONS, "features"),
        ("mention x room", _MENTION_TIMES_ROOM, "features"),
    ):
        where = {"file": str(feed / f"golden_{task}.csv"), "feed": feed.name, "every_label": task == "features"}
        print_arrow(snapshot.stream(_FIGURES.format(answers=answers), name=name, **where), Format.CSV)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
