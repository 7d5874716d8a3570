"""Moving the pointer: forward to a draft, or back to an earlier release."""

from datetime import UTC, datetime

from roomlens_jobs.errors import ConflictError, RoomlensError
from roomlens_jobs.lake import Lake
from roomlens_jobs.plan import STAGES, TABLES
from roomlens_jobs.records import Draft, Release, drafts, find_release, releases


def require_finished(draft: Draft) -> None:
    for stage in (stage for stage in STAGES.values() if not stage.publishes):
        record = draft.stages.get(stage.name)
        # Weekly stages learn from an earlier day's catalogue by design. All else must describe the same one.
        if not record or record.waiting or (stage.cadence == "daily" and record.inputs != draft.digests(stage.inputs)):
            raise RoomlensError(f"Nothing was published: {stage.name} has not finished on the current tables.")


def release_draft(draft: Draft, lake: Lake) -> int:
    require_finished(draft)
    number, live = releases(lake).latest()
    # Ingest carried over the feeds that it was not given, from the release that was live then.
    if live and number != draft.stages["ingest"].base_release and live.catalogue != draft.catalogue:
        raise ConflictError(f"Nothing was published: release {number} went live after this catalogue was ingested.")
    return releases(lake).append(Release(stages=draft.stages, published_at=datetime.now(UTC)), after=number)


def previous_release(lake: Lake) -> int | None:
    """The last release whose tables differ from the live ones. After a rollback, the search goes on further back."""
    number, live = find_release(lake)
    earlier = (other for other in reversed(releases(lake).numbers()) if other < (live.restores or number))
    return next((other for other in earlier if releases(lake).read(other).content != live.content), None)


def roll_back(lake: Lake, to: int | None = None) -> int:
    """Publish an earlier release again, under a new number."""
    live_number, _ = find_release(lake)
    if to is None and (to := previous_release(lake)) is None:
        raise RoomlensError("No earlier release differs from the live one. `roomlens releases` lists them.")
    _, earlier = find_release(lake, to)

    def rewound(draft: Draft | None) -> Draft:
        """Or tomorrow's run would bring back the model and phrases that were just withdrawn. Dear work is kept."""
        dear = {table.name for table in TABLES.values() if table.grows}
        kept = {name: record for name, record in (draft or Draft()).stages.items() if dear & record.tables.keys()}
        return Draft(stages=earlier.stages | kept)

    drafts(lake).update(rewound)
    restored = Release(stages=earlier.stages, published_at=datetime.now(UTC), restores=earlier.restores or to)
    return releases(lake).append(restored, after=live_number)
