"""A log of texts and the search terms that people chose for them, kept in the lake."""

from pydantic import BaseModel

from roomlens_jobs.errors import FeedError
from roomlens_jobs.feeds.columns import Columns
from roomlens_jobs.feeds.formats import open_sheets
from roomlens_jobs.feeds.storage import absolute
from roomlens_jobs.feeds.values import squeezed, text
from roomlens_jobs.lake import Lake, Log
from roomlens_jobs.settings import Settings
from roomlens_jobs.text.fair_housing import load_fair_housing

MOST_PAIRS = 200_000
LEAST_PAIRS = 200
_MOST_CHARACTERS = 600


class ChosenTerms(BaseModel):
    pairs: list[tuple[str, str]] = []  # each text, with its term


def chosen_terms(lake: Lake) -> Log[ChosenTerms]:
    return lake.log("chosen_terms", ChosenTerms)


def read_log(file: str, settings: Settings) -> ChosenTerms:
    """A table of texts and terms, in any format that a feed may have. Terms about people are left out."""
    columns, is_about_people = Columns(settings), load_fair_housing(settings)
    pairs: list[tuple[str, str]] = []
    with open_sheets(absolute(file), file, columns, settings.feeds.encoding) as sheets:
        for record in (record for sheet in sheets for record in sheet.records):
            if record.fault:
                raise FeedError(f"{file}: {record.place} {record.fault}.")
            cells = {squeezed(name): text(cell) for name, cell in record.cells.items()}
            said, term = (next(filter(None, map(cells.get, columns.log[field])), None) for field in ("text", "term"))
            if said and term and not is_about_people(term):
                said, term = (" ".join(part[:_MOST_CHARACTERS].split()) for part in (said, term.lower()))
                pairs.append((said, term))
            if len(pairs) > MOST_PAIRS:
                raise FeedError(f"{file} has more than {MOST_PAIRS:,} rows. Keep the newest.")
    if len(pairs) < LEAST_PAIRS:
        raise FeedError(
            f"{file} has {len(pairs)} rows with both a `text` and a `term`. It takes {LEAST_PAIRS} to learn."
        )
    return ChosenTerms(pairs=pairs)
