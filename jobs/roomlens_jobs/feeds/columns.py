"""Which of a table's columns is taken for what."""

from collections.abc import Iterable
from functools import lru_cache
from string import digits
from typing import Any

from roomlens_jobs.feeds.values import squeezed
from roomlens_jobs.settings import Settings
from roomlens_jobs.settings.section import Section
from roomlens_jobs.vocabulary import load_vocabulary


class _Vocabulary(Section):
    private: list[str]
    listing: dict[str, list[str]]
    photo: dict[str, list[str]]
    golden: dict[str, list[str]]
    log: dict[str, list[str]]


class Aliases:
    """The names that the fields of one kind of row go by."""

    def __init__(self, usual: dict[str, list[str]], chosen: dict[str, str]) -> None:
        self.names = {
            field: [] if chosen.get(field) == "" else [squeezed(n) for n in (chosen.get(field), *names) if n]
            for field, names in usual.items()
        }
        # Asked for every row, since each JSON record has its own keys.
        self.columns = lru_cache(maxsize=1024)(self._columns)

    def _columns(self, header: tuple[str, ...]) -> dict[str, str]:
        """For each field that `header` has, its column. Numbered photo columns are the fields `photo 1`, `photo 2`."""
        present = {squeezed(column): column for column in header}
        taken: dict[str, str] = {}
        for field, names in self.names.items():
            if column := next((present[name] for name in names if name in present), None):
                taken[field] = column
        numbered = [
            c for name, c in present.items() if name[-1:].isdigit() and name.rstrip(digits) in self.names["photo"]
        ]
        return taken | {f"photo {place}": column for place, column in enumerate(numbered, 1)}


class Columns:
    def __init__(self, settings: Settings) -> None:
        usual = load_vocabulary("columns", _Vocabulary, settings)
        chosen = {str(field): column for field, column in settings.feeds.columns.items()}
        # A photo's row names its listing by the key that the listing's row prefers, and its own `id` comes last.
        ids = [*usual.photo["listing_id"], *usual.listing["listing_id"]]
        self.listing = Aliases(usual.listing, chosen)
        self.photo = Aliases(usual.photo | {"listing_id": ids}, chosen)
        self.golden = Aliases(usual.golden, {})
        self.log = Aliases(usual.log, {}).names
        kinds = (self.listing.names, self.photo.names, self.golden.names, self.log)
        self._known = {name for kind in kinds for names in kind.values() for name in names}
        private = [squeezed(words) for words in usual.private]
        self._is_private = lru_cache(maxsize=4096)(lambda name: any(words in squeezed(name) for words in private))

    def public(self, cell: Any) -> Any:
        """A record without its private columns, at any depth."""
        if isinstance(cell, dict):
            return {name: self.public(inner) for name, inner in cell.items() if not self._is_private(name)}
        return [self.public(inner) for inner in cell] if isinstance(cell, list) else cell

    def known(self, cells: Iterable[object]) -> list[str]:
        """The cells that are names of columns."""
        return [cell for cell in cells if isinstance(cell, str) and squeezed(cell) in self._known]
