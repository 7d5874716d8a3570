"""Commands for the platform team."""

import sys
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Exit, Option

import roomlens
from roomlens.cli.options import FormatOption, LakeOption, SecondLookOption
from roomlens.output import Format, plain, print_records
from roomlens_jobs.plan import STAGES


def stage(
    name: Annotated[str, Argument(help=f"One of: {', '.join(STAGES)}.")],
    feeds: Annotated[list[str] | None, Argument(metavar="[FEED]...", help="For ingest.")] = None,
    lake: LakeOption = None,
    second_look: SecondLookOption = None,
    force: Annotated[bool, Option("--force", help="Run it even if nothing has changed.")] = False,
    override: Annotated[
        str | None, Option(metavar="REASON", help="Publish although a feed has shrunk or drifted. It is recorded.")
    ] = None,
) -> None:
    """Run one stage, on the newest output of those before it."""
    operations = None if override is None else {"override": override}
    roomlens.stage(name, *feeds or (), force=force, lake=lake, second_look=second_look, operations=operations)


def releases(
    earlier: Annotated[int | None, Argument(help="Compare this release, table by table, ...")] = None,
    later: Annotated[int | None, Argument(help="... with this one, or else the live one.")] = None,
    lake: LakeOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """List the releases, or compare two."""
    from roomlens import history

    rows = history.releases(lake=lake) if earlier is None else history.compare_releases(earlier, later, lake=lake)
    print_records(rows, format)


def rollback(
    to: Annotated[int | None, Option(metavar="N", help="Else the last release with other content.")] = None,
    lake: LakeOption = None,
) -> None:
    """Make an earlier release live again. Takedowns stay in force."""
    from roomlens import history

    number = history.rollback(to, lake=lake)
    restored = next(row["restores"] for row in history.releases(lake=lake) if row["release"] == number)
    print(f"Release {number} is live, with the tables of release {restored}.", file=sys.stderr)


def takedown(
    listing: Annotated[str | None, Option(metavar="ID", help="With the photos that no other listing shows.")] = None,
    photo: Annotated[str | None, Option(metavar="ID", help="A photo_id or a source. Its copies go too.")] = None,
    feed: Annotated[str | None, Option(metavar="NAME", help="Needed where several feeds use the id.")] = None,
    reason: Annotated[str | None, Option(help="Kept with the takedown.")] = None,
    undo: Annotated[bool, Option("--undo", help="Lift the takedown.")] = False,
    show: Annotated[bool, Option("--list", help="Only list the takedowns in force.")] = False,
    lake: LakeOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Remove a listing or a photo from every release, at once."""
    from roomlens import removal

    if show:
        print_records([entry.model_dump(exclude={"sources"}) for entry in removal.takedowns(lake=lake)], format)
        return
    entry = removal.takedown(listing=listing, photo=photo, feed=feed, reason=reason, undo=undo, lake=lake)
    subject = f"Listing {entry.listing_id} of {entry.feed}" if entry.listing_id else f"Photo {entry.photo_id}"
    state = "no longer taken down" if undo else "taken down"
    print(plain(f"{subject} is {state}. Distinct photos: {len(entry.photo_ids):,}."), file=sys.stderr)


def export(
    to: Annotated[str | None, Argument(help="A .csv or .parquet file. With --catalog, the tables' folder.")] = None,
    query: Annotated[str | None, Option(metavar="SQL", help="Export this query's rows.")] = None,
    collection: Annotated[str | None, Option(metavar="PHRASE", help="Export this collection.")] = None,
    catalog: Annotated[str | None, Option(metavar="NAMESPACE", help="Export the release as Delta tables.")] = None,
    release: Annotated[int | None, Option(metavar="N", help="Read this release, not the live one.")] = None,
    lake: LakeOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Write a query or a collection to a file, or a release to a Spark catalog."""
    from roomlens import exports

    written = exports.export(to, query=query, collection=collection, catalog=catalog, release=release, lake=lake)
    print_records([{"written": name, "rows": rows} for name, rows in written.items()], format)


def gc(
    dry_run: Annotated[bool, Option("--dry-run", help="Only show what would go.")] = False,
    keep: Annotated[int | None, Option(metavar="N", min=1, help="Releases to keep. Else 14.")] = None,
    lake: LakeOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Remove old releases and unused files, and merge small ones. Whatever was in use in the last day stays."""
    from roomlens import history

    swept = history.gc(dry_run=dry_run, lake=lake, operations={"keep_releases": keep} if keep else None)
    print_records([asdict(row) for row in swept], format)
    if dry_run:
        print("This was a dry run: nothing was changed.", file=sys.stderr)


def doctor(lake: LakeOption = None, format: FormatOption = Format.TABLE) -> None:
    """Check Java, the jars, the models and the lake's storage."""
    from roomlens import diagnosis

    findings = diagnosis.doctor(lake=lake)
    print_records([asdict(finding) for finding in findings], format)
    if not all(finding.ok for finding in findings):
        raise Exit(1)


COMMANDS = (stage, releases, rollback, takedown, export, gc, doctor)
