"""The releases of a lake: listing and comparing them, going back, and letting old ones go."""

from typing import Any

from roomlens_jobs import records
from roomlens_jobs.garbage import Swept, collect_garbage
from roomlens_jobs.lake import Lake
from roomlens_jobs.plan import TABLES
from roomlens_jobs.releasing import roll_back
from roomlens_jobs.settings import load_settings


def releases(**settings: Any) -> list[dict[str, Any]]:
    """Each release that is kept, oldest first. The last is live."""
    log = records.releases(Lake.open(load_settings(**settings).lake))
    rows, before = [], records.Draft()
    for number in log.numbers():
        release = log.read(number)
        overrides = {check.override for record in release.stages.values() for check in record.checks} - {None}
        rows.append(
            {
                "release": number,
                "published_at": release.published_at,
                **{table: release.tables[table].rows for table in ("listings", "photos")},
                "collection_photos": release.tables["collections"].rows,
                "tables_changed": len(release.content.items() - before.content.items()),
                "restores": release.restores,
                "override": next(iter(overrides), None),
            }
        )
        before = release
    return rows


def compare_releases(earlier: int, later: int | None = None, **settings: Any) -> list[dict[str, Any]]:
    """For each table, how many keys came and went between two releases. `later` is the live one unless given."""
    from roomlens.snapshot import Snapshot  # the other commands here are quicker without DuckDB

    lake = Lake.open(load_settings(**settings).lake)
    (_, before), (_, after) = records.find_release(lake, earlier), records.find_release(lake, later)
    names = [name for name in TABLES if name in before.content and name in after.content]
    both = Snapshot(lake, after)
    both.add_views({f"earlier_{name}": before.tables[name] for name in names})
    rows = []
    for name in names:
        key = ", ".join(f'"{column}"' for column in TABLES[name].key)
        [counts] = both.rows(f"""
            select count(old.hash) as "before", count(new.hash) as "after",
                   count(*) filter (old.hash is null) as added, count(*) filter (new.hash is null) as removed,
                   count(*) filter (old.hash != new.hash) as changed
            from (select {key}, hash(t) as hash from earlier_{name} t) old
            full join (select {key}, hash(t) as hash from {name} t) new using ({key})""")
        rows.append({"table": name, **counts})
    return rows


def rollback(to: int | None = None, **settings: Any) -> int:
    """Make release `to` live again, or else the last one with other content. Returns the new release's number."""
    return roll_back(Lake.open(load_settings(**settings).lake), to)


def gc(*, dry_run: bool = False, **settings: Any) -> list[Swept]:
    """Remove old releases and the files that nothing needs, then merge small files."""
    from roomlens_jobs.compaction import compact

    loaded = load_settings(**settings)
    lake = Lake.open(loaded.lake)
    return [*collect_garbage(lake, loaded.operations, dry_run=dry_run), compact(lake, dry_run=dry_run)]
