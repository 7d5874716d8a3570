"""Why a photo has its rooms, and why it is or is not in a collection."""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa

from roomlens.queries import open_snapshot
from roomlens.snapshot import Snapshot
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.feeds.values import lower_case

Finding = tuple[str, str, float | None, str]  # about, evidence, score, finding
_COLUMNS = pa.schema({"about": pa.string(), "evidence": pa.string(), "score": pa.float64(), "finding": pa.string()})
_WEIGHED = """
    select c.*, threshold, rooms, placed.rank as place
    from candidates c join phrase_thresholds using (phrase) left join phrases using (phrase)
    left join (from collections where photo_id = $id) placed using (phrase)
    where c.photo_id = $id order by c.score desc, phrase"""
_MENTIONS = """
    select distinct phrase, sentence, asserted, doubt from mentions join photos using (feed, listing_id)
    where photo_id = $id order by asserted desc, sentence"""


def explain(photo: str, phrase: str | None = None, **settings: Any) -> pa.Table:
    """The evidence on a photo's rooms, and on one phrase or all that were weighed for it."""
    snapshot = open_snapshot(**settings)
    return evidence(snapshot, find_photo(snapshot, photo), phrase)


def evidence(snapshot: Snapshot, found: dict[str, Any], phrase: str | None = None) -> pa.Table:
    """For a row of `photos`."""
    findings: list[Finding] = [("photo", found["status"], None, found["error"] or found["photo_id"])]
    if found["status"] == "ok":
        findings += _rooms(snapshot, found["photo_id"])
        weighed = {row["phrase"]: row for row in snapshot.rows(_WEIGHED, id=found["photo_id"])}
        mentions = snapshot.rows(_MENTIONS, id=found["photo_id"])
        for name in [collection_named(snapshot, phrase)] if phrase else weighed:
            findings += _phrase(name, weighed.get(name), [row for row in mentions if row["phrase"] == name])
    return pa.Table.from_pylist([dict(zip(_COLUMNS.names, finding, strict=True)) for finding in findings], _COLUMNS)


def find_photo(snapshot: Snapshot, photo: str) -> dict[str, Any]:
    """By `photo_id` or its first 8 or more characters, by `source`, or by a path that ends in feed/source."""
    matches = snapshot.rows(
        """select distinct on (photo_id, error) * from photos
           where source = $photo or ends_with('/' || $photo, '/' || feed || '/' || source)
              or (length($photo) >= 8 and starts_with(photo_id, $photo))
           order by feed, source limit 5""",
        photo=photo,
    )
    if not matches:
        raise RoomlensError(f"The release has no photo {photo}. Name it by its photo_id or its source.")
    if len(matches) > 1:
        choices = ", ".join(f"{match['feed']}/{match['source']}" for match in matches)
        raise RoomlensError(f"{photo} names several photos. Choose one: {choices}.")
    return matches[0]


def collection_named(snapshot: Snapshot, phrase: str) -> str:
    named = snapshot.rows(
        """select phrase from phrase_thresholds left join phrases using (phrase)
           where lower(phrase) = $name or list_contains(synonyms, $name) order by phrase <> $name, phrase""",
        name=lower_case(phrase),
    )
    if not named:
        raise RoomlensError(f'"{phrase}" has no collection. `roomlens phrases` lists those that have, and pins others.')
    return str(named[0]["phrase"])


def _rooms(snapshot: Snapshot, photo_id: str) -> Iterator[Finding]:
    captioned = "select * from caption_labels join photos using (feed, listing_id, source) where photo_id = $id"
    for row in snapshot.rows(f"{captioned} order by room, caption", id=photo_id):
        yield row["room"], "caption", None, f"{row['caption'] or 'tagged by the feed'} (rule: {row['rule']})"
    scored = "select * from photo_rooms join rooms using (room) where photo_id = $id order by score desc"
    for row in snapshot.rows(scored, id=photo_id):
        verdict = "labelled" if row["is_room"] else "not labelled"
        yield row["room"], _look(row), row["score"], f"{verdict}; {_threshold(row)}"


def _phrase(phrase: str, row: dict[str, Any] | None, mentions: list[dict[str, Any]]) -> Iterator[Finding]:
    if row:
        yield phrase, _look(row), row["image_score"], "from the photo alone"
        usual = ", ".join(row["rooms"] or ()) or "any room"
        yield phrase, "room", None, f"{'fits' if row['room_fits'] else 'does not fit'}; usually in {usual}"
    for mention in mentions:
        counts = "backs this photo" if row and mention["sentence"] == row["sentence"] else "asserted"
        yield phrase, "text", None, f"{counts if mention['asserted'] else mention['doubt']}: {mention['sentence']}"
    if not mentions:
        yield phrase, "text", None, "the listing does not mention it"
    if row:
        verdict = f"included at rank {row['place']}" if row["place"] else f"left out: {row['verdict']}"
        yield phrase, "verdict", row["score"], f"{verdict}; {_threshold(row)}"
    else:
        yield phrase, "verdict", None, "left out: the photo alone made it too unlikely to be weighed"


def _look(row: dict[str, Any]) -> str:
    return "second look" if row["second_look"] else "first pass"


def _threshold(row: dict[str, Any]) -> str:
    return f"the threshold is {row['threshold']:.3f}"
