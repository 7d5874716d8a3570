"""Commands for anyone."""

import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import roomlens
from roomlens.cli.options import FormatOption, LakeOption, SecondLookOption
from roomlens.output import Format, print_arrow, print_records


def demo(
    folder: Annotated[Path, Option(help="Where the sample and its lake are put.")] = Path("roomlens-demo"),
    lake: Annotated[str | None, Option(metavar="PATH", help="Else the demo gets a lake of its own.")] = None,
) -> None:
    """Run the whole pipeline on a small drawn catalogue. It needs no data."""
    print(
        "The sample's pictures are drawn and its listings made up. The models and the stages are real.", file=sys.stderr
    )
    lake = lake or str(folder / "lake")
    collections = roomlens.demo(folder, lake=lake)
    rooms = roomlens.sql(
        "select room, count(*) n from photo_rooms where is_room group by 1 order by 2 desc, 1", lake=lake
    )
    print("\nRooms: " + ", ".join(f"{row['room']} {row['n']}" for row in rooms.to_pylist()) + "\n")
    print_arrow(collections.slice(0, 10), Format.TABLE)
    command = "roomlens" if shutil.which("roomlens") else shlex.quote(sys.argv[0])
    print(f"\nBrowse all {len(collections)} collections:  {command} serve --lake {shlex.quote(lake)}")
    print(f"Run on your own photos:     {command} run FOLDER  (a sub-folder for each listing is enough)")


def run(
    feeds: Annotated[
        list[str] | None,
        Argument(metavar="FEED...", help="Folders or exports. Feeds that are not named stay as they are."),
    ] = None,
    lake: LakeOption = None,
    second_look: SecondLookOption = None,
    daily: Annotated[bool, Option("--daily", help="Keep the live phrases and room model.")] = False,
) -> None:
    """Take feeds to a published release. Only what is new or changed is worked on."""
    roomlens.run(*feeds or (), daily=daily, lake=lake, second_look=second_look)


def status(lake: LakeOption = None, format: FormatOption = Format.TABLE) -> None:
    """Show the live release, and the newest run of each stage."""
    found = roomlens.status(lake=lake)
    if found.release:
        sizes = ", ".join(f"{found.table_rows[table]:,} {table}" for table in ("listings", "photos"))
        print(f"Release {found.release} of {found.published_at:%Y-%m-%d %H:%M} UTC is live: {sizes}.", file=sys.stderr)
    else:
        print(f"{found.lake} has no release yet.", file=sys.stderr)
    print_records(found.stages, format)


def serve(
    lake: LakeOption = None,
    host: Annotated[str, Option(metavar="ADDRESS", help="Any but loopback needs ROOMLENS_TOKEN.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535)] = 8765,
) -> None:
    """Browse, search and review the live release in a browser."""
    roomlens.serve(host=host, port=port, lake=lake)


COMMANDS = (demo, run, serve, status)
