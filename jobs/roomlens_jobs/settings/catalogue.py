from roomlens_jobs.settings.section import Section


class FeedSettings(Section):
    """How feeds are read."""


class PhotoSettings(Section):
    """How photos are fetched and decoded."""
