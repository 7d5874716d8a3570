"""Making a draft the live release."""

from datetime import UTC, datetime

from roomlens_jobs.errors import ConflictError, RoomlensError
from roomlens_jobs.lake import Lake
from roomlens_jobs.plan import STAGES
from roomlens_jobs.records import Draft, Release, releases


def release_draft(draft: Draft, lake: Lake) -> int:
    for stage in STAGES.values():
        record = draft.stages.get(stage.name)
        # Weekly stages learn from an earlier day's catalogue by design. All else must describe the same one.
        if not record or record.waiting or (stage.cadence == "daily" and record.inputs != draft.digests(stage.inputs)):
            raise RoomlensError(f"Nothing was published: {stage.name} has not finished on the current tables.")

    number, live = releases(lake).latest()
    # Ingest carried over the feeds that it was not given, from the release that was live then.
    if live and number != draft.stages["ingest"].base_release and live.catalogue != draft.catalogue:
        raise ConflictError(f"Nothing was published: release {number} went live after this catalogue was ingested.")
    return releases(lake).append(Release(stages=draft.stages, published_at=datetime.now(UTC)), after=number)
