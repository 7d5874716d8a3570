"""Commands for the platform team."""

from typing import Annotated

from typer import Argument, Option

import roomlens
from roomlens.cli.options import LakeOption, SecondLookOption
from roomlens_jobs.plan import STAGES


def stage(
    name: Annotated[str, Argument(help=f"One of: {', '.join(STAGES)}.")],
    feeds: Annotated[list[str] | None, Argument(metavar="[FEED]...", help="For ingest.")] = None,
    lake: LakeOption = None,
    second_look: SecondLookOption = None,
    force: Annotated[bool, Option("--force", help="Run it even if nothing has changed.")] = False,
) -> None:
    """Run one stage, on the newest output of those before it."""
    roomlens.stage(name, *feeds or (), force=force, lake=lake, second_look=second_look)


COMMANDS = (stage,)
