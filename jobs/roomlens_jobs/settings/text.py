from roomlens_jobs.settings.section import Section


class TextSettings(Section):
    """How phrases are mined."""
