from roomlens_jobs.settings.section import Section


class TrainingSettings(Section):
    """How room models are trained and promoted."""
