from pydantic import NonNegativeInt, PositiveInt

from roomlens_jobs.settings.section import Section


class TextSettings(Section):
    """How phrases are mined."""

    min_uses: PositiveInt = 8
    """How often the descriptions must use a phrase for it to be mined."""
    key_phrases: PositiveInt = 2_000
    """How many of the leading phrases are kept, besides those that get a collection."""
    mined_collections: NonNegativeInt = 300
    """The most mined phrases that get a collection, besides the built-in, golden and pinned ones."""
    sample_listings: PositiveInt = 50_000
    """The most listings that word2vec learns from. They are held in the driver's memory."""
