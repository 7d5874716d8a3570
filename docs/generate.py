"""Writes the reference pages that come from declarations in the code. `make docs` runs it."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

from roomlens_jobs.plan import STAGES, TABLES, WRITER
from roomlens_jobs.settings import Settings

NOTICE = "<!-- Written by `make docs`. Edit the declarations in the code, not this file. -->"


def tables() -> Iterator[str]:
    yield from (
        "# Tables",
        "",
        "`roomlens sql` reads them all. A column is never null unless its type ends in `?`.",
        "",
    )
    yield from ("| Stage | Runs | What it does | Reads | Writes |", "|---|---|---|---|---|")
    for stage in STAGES.values():
        writes = ", ".join(f"[{name}](#{name})" for name in stage.writes)
        yield f"| `{stage.name}` | {stage.cadence} | {stage.meaning} | {', '.join(stage.inputs)} | {writes} |"
    for table in TABLES.values():
        key = ", ".join(f"`{column}`" for column in table.key)
        yield from ("", f"## {table.name}", "", f"{table.meaning} Written by `{WRITER[table.name].name}`. Key: {key}.")
        yield from ("", "| Column | Type | Meaning |", "|---|---|---|")
        yield from (f"| `{c.name}` | `{c.type}{'?' * c.optional}` | {c.meaning} |" for c in table.columns)


def settings() -> Iterator[str]:
    yield from ("# Settings", "")
    yield "A flag wins over the environment, which wins over `roomlens.toml` in the working directory (or the file that"
    yield "`ROOMLENS_CONFIG` names). `photos.x` is `x` under `[photos]` in the file, `ROOMLENS_PHOTOS__X` in the"
    yield 'environment, and `photos={"x": ...}` in Python.'
    yield from ("", "| Setting | Default | Meaning |", "|---|---|---|", *_fields(Settings.model_construct()))


def _fields(section: BaseModel, prefix: str = "") -> Iterator[str]:
    defaults = section.model_dump(mode="json")
    for name, field in type(section).model_fields.items():
        if isinstance(inner := getattr(section, name), BaseModel):
            yield from _fields(inner, f"{prefix}{name}.")
        else:
            default = "" if defaults[name] in (None, [], {}) else f"`{defaults[name]}`"
            yield f"| `{prefix}{name}` | {default} | {' '.join((field.description or '').split())} |"


def pages() -> dict[Path, str]:
    folder = Path(__file__).parent
    return {folder / f"{page.__name__}.md": "\n".join([NOTICE, "", *page(), ""]) for page in (tables, settings)}


if __name__ == "__main__":
    for file, text in pages().items():
        file.write_text(text, encoding="utf-8")
