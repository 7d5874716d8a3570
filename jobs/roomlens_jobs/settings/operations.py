from pydantic import Field, PositiveInt

from roomlens_jobs.settings.section import Section


class OperationSettings(Section):
    """How releases are guarded and kept."""

    max_stock_loss: float = Field(0.3, ge=0, le=1)
    """The share of its listings, or of its photos, that a feed may lose from one release to the next."""
    max_quarantine_rise: float = Field(0.1, ge=0, le=1)
    """How far the quarantined share of a feed's photos may rise from one release to the next."""
    max_room_shift: float = Field(0.15, ge=0, le=1)
    """How far a room's share of a feed's photos may move from one release to the next."""
    least_drift_rows: PositiveInt = 20
    """A change of fewer listings or photos than this is never a drift."""
    override: str | None = Field(None, pattern=r"\S")
    """Why this release may go out although it drifts. It is recorded in `checks`. Give it for one run only."""
    keep_releases: PositiveInt = 14
    """How many of the newest releases `gc` keeps."""
    grace_hours: float = Field(24, ge=1)
    """`gc` spares whatever was written or in use this recently. No stage or query may take longer."""
