"""Commands for analysts."""

import sys
from typing import Annotated

from typer import Argument, BadParameter, Option

import roomlens
from roomlens.cli.options import FormatOption, LakeOption
from roomlens.output import Format, print_arrow

DraftOption = Annotated[bool, Option("--draft", help="Read the newest output of each stage, published or not.")]


def sql(
    query: Annotated[str, Argument(help='DuckDB SQL. "show tables" lists the tables.')],
    lake: LakeOption = None,
    format: FormatOption = Format.TABLE,
    release: Annotated[int | None, Option(metavar="N", help="Read this release, not the live one.")] = None,
    draft: DraftOption = False,
) -> None:
    """Query the published tables."""
    from roomlens.queries import open_snapshot

    print_arrow(open_snapshot(release=release, draft=draft, lake=lake).stream(query), format)


def explain(
    photo: Annotated[str, Argument(help="A photo_id, or the photo's path or URL as its feed has it.")],
    phrase: Annotated[str | None, Argument(help="Else every phrase that was weighed for the photo.")] = None,
    lake: LakeOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Show the evidence behind a photo's rooms and collections."""
    print_arrow(roomlens.explain(photo, phrase, lake=lake), format)


def phrases(
    lake: LakeOption = None,
    format: FormatOption = Format.TABLE,
    pin: Annotated[list[str] | None, Option(metavar="PHRASE", help="Give it a collection.")] = None,
    block: Annotated[list[str] | None, Option(metavar="PHRASE", help="Give it none.")] = None,
    merge: Annotated[list[str] | None, Option(metavar="VARIANT=PHRASE", help="Read one as the other.")] = None,
    undo: Annotated[list[str] | None, Option(metavar="PHRASE", help="Take back a pin, block or merge.")] = None,
    decisions: Annotated[bool, Option("--decisions", help="List the pins, blocks and merges.")] = False,
    every: Annotated[bool, Option("--all", help="Also list key phrases that get no collection.")] = False,
    draft: DraftOption = False,
) -> None:
    """List the phrases that get a collection, or pin, block and merge them."""
    if not (pin or block or merge or undo or decisions):
        print_arrow(roomlens.phrases(every=every, draft=draft, lake=lake), format)
        return
    if any(pair.count("=") != 1 for pair in merge or ()):
        raise BadParameter('write it as "granite tops=granite countertops"', param_hint="--merge")
    merges = dict(pair.split("=") for pair in merge or ())
    print_arrow(roomlens.curate(pin=pin or (), block=block or (), merge=merges, undo=undo or (), lake=lake), format)
    print("Decisions take effect when phrases are next mined: `roomlens run`, or the weekly DAG.", file=sys.stderr)


COMMANDS = (sql, explain, phrases)
