"""Marking a room's or a collection's photos right or wrong."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

from roomlens.explanations import collection_named, find_photo
from roomlens.queries import open_snapshot
from roomlens.snapshot import Snapshot
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.reviews import Mark, add_marks, current_marks

Task = Literal["room", "feature"]

# For a collection, half are its top, which people see, and half lie about its threshold, which the marks then move.
_DOUBTS = {
    "room": """select photo_id, score, is_room as is_chosen, threshold
               from photo_rooms join rooms using (room) where room = $label""",
    "feature": """select photo_id, score, verdict = 'included' as is_chosen, threshold
                  from candidates join phrase_thresholds using (phrase)
                  where phrase = $label and verdict in ('included', 'below the threshold')""",
}


def review(
    label: str, *, right: Iterable[str] = (), wrong: Iterable[str] = (), room: bool = False, **settings: Any
) -> int:
    """Mark photos (ids or sources) of a collection, or of a `room`. Returns how many marks were kept.

    They are golden labels from the next run on. A wrong photo also leaves its collection at once.
    """
    verdicts = {
        photo: is_right
        for is_right, photos in ((True, right), (False, wrong))
        for photo in ([photos] if isinstance(photos, str) else photos)
    }
    return mark(open_snapshot(**settings), "room" if room else "feature", label, verdicts)


def mark(snapshot: Snapshot, task: Task, label: str, verdicts: Mapping[str, bool]) -> int:
    if task == "feature":
        label = collection_named(snapshot, label)
    elif not snapshot.rows("from rooms where room = $room", room=label):
        raise RoomlensError(f"There is no room called {label}.")
    marks = []
    for name, present in verdicts.items():
        if (photo := find_photo(snapshot, name))["error"]:
            raise RoomlensError(f"{name} is quarantined: {photo['error']}")
        marks.append(Mark(**photo, task=task, label=label, present=present))
    if marks:
        add_marks(snapshot.lake, marks)
    return len(marks)


def unjudged(snapshot: Snapshot, task: Task, label: str, count: int) -> list[dict[str, Any]]:
    """The photos whose marks would be worth most."""
    marked = [mark.photo_id for mark in current_marks(snapshot.lake) if (mark.task, mark.label) == (task, label)]
    return snapshot.rows(
        f"""with judged as (
                select photo_id from golden_labels join photos using (feed, source)
                where task = $task and label = $label
                union select unnest($marked::text[])
            ),
            open as (from ({_DOUBTS[task]}) anti join judged using (photo_id)),
            top as (from open where is_chosen and $task = 'feature' order by score desc, photo_id limit $count // 2)
            from (from open order by photo_id in (select photo_id from top) desc, abs(score - threshold), photo_id
                  limit $count)
            order by score desc, photo_id""",
        task=task,
        label=label,
        marked=marked,
        count=count,
    )
