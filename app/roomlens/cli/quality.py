"""The command that measures a release."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

import roomlens
from roomlens.cli.options import FormatOption, LakeOption
from roomlens.output import Format, print_arrow


def evaluate(
    lake: LakeOption = None,
    format: FormatOption = Format.TABLE,
    report: Annotated[Path, Option(help="Where the report is written.")] = Path("evaluation.html"),
    release: Annotated[int | None, Option(metavar="N", help="Measure this release, not the live one.")] = None,
) -> None:
    """Measure rooms and collections on golden labels, and write a report with curves and mistakes."""
    print_arrow(roomlens.evaluate(report, release=release, lake=lake), format)
    print(f"The report is in {report}", file=sys.stderr)


COMMANDS = (evaluate,)
