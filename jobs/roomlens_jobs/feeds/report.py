"""What the reading of a feed has to tell."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Report:
    rows_in: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    _remarks: Counter[str] = field(default_factory=Counter)
    _examples: dict[str, str] = field(default_factory=dict)
    _taken: dict[str, None] = field(default_factory=dict)

    def drop(self, reason: str, example: str, rows: int = 1) -> None:
        self.dropped[reason] += rows
        self.remark(f"left out, {reason}", example, rows)

    def remark(self, what: str, example: str, times: int = 1) -> None:
        self._remarks[what] += times
        self._examples.setdefault(what, example)

    def took(self, columns: dict[str, str]) -> None:
        for name, column in columns.items():
            if column.lower() != name and " " not in name:
                self._taken[f"{column} as {name}"] = None

    def lines(self) -> list[str]:
        remarks = [
            f"{what}: {self._examples[what]}" + (f" (and {count - 1:,} more)" if count > 1 else "")
            for what, count in self._remarks.items()
        ]
        return [f"took {', '.join(self._taken)}", *remarks] if self._taken else remarks
