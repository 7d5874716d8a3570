"""The `roomlens` command. Each sub-command parses, calls the Python API and prints."""

import sys
from collections.abc import Callable

from typer import Typer

from roomlens.cli import analysts, anyone, engineers, explorers, platform, quality
from roomlens.output import plain
from roomlens_jobs.errors import RoomlensError
from roomlens_models.errors import ModelError

app = Typer(
    help="Room labels and photo collections from a catalogue of home listings. Start with `roomlens demo`.",
    epilog="Settings come from flags, then ROOMLENS_* variables, then roomlens.toml (or the file in ROOMLENS_CONFIG).",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
_COMMANDS: dict[str, tuple[Callable[..., None], ...]] = {
    "Anyone": anyone.COMMANDS,
    "Analysts": (*analysts.COMMANDS, *explorers.FOR_ANALYSTS),
    "ML engineers": (*engineers.COMMANDS, *quality.COMMANDS, *explorers.FOR_ENGINEERS),
    "Platform team": platform.COMMANDS,
}
for audience, commands in _COMMANDS.items():
    for command in commands:
        app.command(rich_help_panel=audience)(command)


def main() -> None:
    try:
        app()
    except (RoomlensError, ModelError, OSError) as error:
        sys.exit("Error: " + "\n".join(map(plain, str(error).splitlines())))
