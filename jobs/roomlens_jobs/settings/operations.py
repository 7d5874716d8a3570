from roomlens_jobs.settings.section import Section


class OperationSettings(Section):
    """How releases are guarded and kept."""
