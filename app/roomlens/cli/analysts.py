"""Commands for analysts."""

from typing import Annotated

from typer import Argument, Option

from roomlens.cli.options import FormatOption, LakeOption
from roomlens.output import Format, print_arrow


def sql(
    query: Annotated[str, Argument(help='DuckDB SQL. "show tables" lists the tables.')],
    lake: LakeOption = None,
    format: FormatOption = Format.TABLE,
    release: Annotated[int | None, Option(metavar="N", help="Read this release, not the live one.")] = None,
    draft: Annotated[bool, Option("--draft", help="Read the newest output of each stage, published or not.")] = False,
) -> None:
    """Query the published tables."""
    from roomlens.queries import open_snapshot

    print_arrow(open_snapshot(release=release, draft=draft, lake=lake).stream(query), format)


COMMANDS = (sql,)
