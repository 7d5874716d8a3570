"""What spark-submit runs for each task. Unlike the CLI it hides nothing, since the output is the task's log."""

import json
import sys
from argparse import ArgumentParser
from functools import partial

from roomlens.progress import summary
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.lake import Lake
from roomlens_jobs.plan import STAGES
from roomlens_jobs.runner import Run, run_stage
from roomlens_jobs.settings import load_settings


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("stage", choices=STAGES)
    parser.add_argument("--feeds", type=json.loads, default=[], help="a JSON list")
    parser.add_argument("--catalogue", help="stop unless this is still the ingested catalogue")
    parser.add_argument("--override", help="why the release may drift")
    given = parser.parse_args()

    settings = load_settings(operations={"override": given.override} if given.override else None)
    lake = Lake.open(settings.lake, create=STAGES[given.stage].reads_feeds)
    run = Run(settings, lake, tuple(given.feeds), partial(print, flush=True), given.catalogue)
    print(summary(given.stage, run_stage(given.stage, run)))


if __name__ == "__main__":
    try:
        main()
    except RoomlensError as error:
        sys.exit(f"Error: {error}")
