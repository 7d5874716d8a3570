"""Commands for anyone."""

import sys
from typing import Annotated

from typer import Argument, Option

import roomlens
from roomlens.cli.options import FormatOption, LakeOption, SecondLookOption
from roomlens.output import Format, print_records


def run(
    feeds: Annotated[list[str], Argument(metavar="FEED...", help="A folder of listings and photos, or one export.")],
    lake: LakeOption = None,
    second_look: SecondLookOption = None,
    daily: Annotated[bool, Option("--daily", help="Keep the live phrases and room model.")] = False,
) -> None:
    """Take feeds to a published release. Only what is new or changed is worked on."""
    roomlens.run(*feeds, daily=daily, lake=lake, second_look=second_look)


def status(lake: LakeOption = None, format: FormatOption = Format.TABLE) -> None:
    """Show the live release, and the newest run of each stage."""
    found = roomlens.status(lake=lake)
    if found.release:
        sizes = ", ".join(f"{found.table_rows[table]:,} {table}" for table in ("listings", "photos"))
        print(f"Release {found.release} of {found.published_at:%Y-%m-%d %H:%M} UTC is live: {sizes}.", file=sys.stderr)
    else:
        print(f"{found.lake} has no release yet.", file=sys.stderr)
    print_records(found.stages, format)


COMMANDS = (run, status)
