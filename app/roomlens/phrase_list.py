"""The phrases, and what analysts decide about them."""

from collections.abc import Iterable, Mapping
from typing import Any

import pyarrow as pa

from roomlens.queries import open_snapshot
from roomlens_jobs import curation
from roomlens_jobs.lake import Lake
from roomlens_jobs.settings import load_settings


def phrases(*, every: bool = False, draft: bool = False, **settings: Any) -> pa.Table:
    """The phrases that get a collection, leading ones first; or `every` key phrase."""
    snapshot = open_snapshot(draft=draft, **settings)
    # A draft may have got no further than the text.
    shown = "collections" if "collections" in snapshot.manifest.tables else "(select '' as phrase limit 0)"
    query = f"""
        select phrase, coalesce(photos, 0) as photos, listings, rooms, origin, synonyms
        from phrases left join (select phrase, count(*) as photos from {shown} group by phrase) using (phrase)
        where is_collection or $every order by rank"""
    return snapshot.stream(query, every=every).read_all()


def curate(
    *,
    pin: Iterable[str] = (),
    block: Iterable[str] = (),
    merge: Mapping[str, str] | None = None,
    undo: Iterable[str] = (),
    **settings: Any,
) -> pa.Table:
    """Record decisions, which every later run applies, and return all that stand. `merge` maps variants to phrases."""
    loaded = load_settings(**settings)
    lake = Lake.open(loaded.lake)
    for decide, named in ((curation.undo, undo), (curation.pin, pin), (curation.block, block)):
        for phrase in [named] if isinstance(named, str) else named:
            decide(lake, loaded, phrase)
    for variant, into in (merge or {}).items():
        curation.merge(lake, loaded, variant, into)
    standing = curation.current(lake)
    decisions = (
        dict.fromkeys(standing.pinned, "pinned")
        | dict.fromkeys(standing.blocked, "blocked")
        | {variant: f"merged into {into}" for variant, into in standing.merged.items()}
    )
    return pa.table({"phrase": list(decisions), "decision": list(decisions.values())})
