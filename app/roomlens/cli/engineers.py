"""Commands for ML engineers."""

import sys
from typing import Annotated

from typer import Argument, Option

import roomlens
from roomlens.cli.options import FormatOption, LakeOption, SecondLookOption
from roomlens.output import Format, print_arrow, print_records
from roomlens_jobs.settings.training import Mode, Pretraining


def train(
    mode: Annotated[
        Mode | None, Option(help="The dense layers (default), the whole network, or all from nothing.")
    ] = None,
    backbone: Annotated[Pretraining | None, Option(help="The weights to start from. Else CLIP's.")] = None,
    rooms: Annotated[str | None, Option(metavar="ROOM,...", help="Train only these rooms.")] = None,
    distil: Annotated[bool | None, Option("--distil", help="Also learn from the second look's vectors.")] = None,
    epochs: Annotated[int | None, Option(metavar="N", help="The most passes over the training set.")] = None,
    photos_per_room: Annotated[int | None, Option(metavar="N", help="The most photos of any one room.")] = None,
    workers: Annotated[int | None, Option(metavar="N", help="Horovod ranks, each with a GPU if there are any.")] = None,
    hosts: Annotated[str | None, Option(metavar="HOST:N,...", help="Run the workers there, over SSH.")] = None,
    on_spark: Annotated[bool | None, Option("--on-spark", help="Run the workers as Spark tasks.")] = None,
    resume: Annotated[bool | None, Option("--resume", help="Carry on from the last checkpoint.")] = None,
    lake: LakeOption = None,
    second_look: SecondLookOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Train a room model, and report on it. `promote` makes it live."""
    card = roomlens.train(
        mode=mode,
        backbone=backbone,
        rooms=rooms and [room.strip() for room in rooms.split(",")],
        distil=distil,
        epochs=epochs,
        photos_per_room=photos_per_room,
        workers=workers,
        hosts=hosts,
        on_spark=on_spark,
        resume=resume,
        lake=lake,
        second_look=second_look,
    )
    if card.epochs:
        print(card.epochs[-1].describe(card.course), file=sys.stderr)
    print_records([room.model_dump() for room in card.report], format)
    print(f"Model {card.version} is registered. `roomlens promote {card.version}` makes it live.", file=sys.stderr)


def models(
    version: Annotated[str | None, Argument(help="Show this model's report, room by room.")] = None,
    lake: LakeOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """List the room models, with their quality on the golden set."""
    print_arrow(roomlens.models(version, lake=lake), format)


def promote(
    version: Annotated[str | None, Argument(help="Else the newest.")] = None,
    override: Annotated[str | None, Option(metavar="REASON", help="Even if it is worse. This is recorded.")] = None,
    publish: Annotated[bool, Option(help="Rescore and publish now, or leave that to the next run.")] = True,
    lake: LakeOption = None,
    second_look: SecondLookOption = None,
) -> None:
    """Make a room model live, unless it is worse than the live one on the golden set."""
    live = roomlens.promote(version, override=override, publish=publish, lake=lake, second_look=second_look)
    print(f"Model {live} is live{'' if publish else ' from the next release'}.", file=sys.stderr)


COMMANDS = (train, models, promote)
