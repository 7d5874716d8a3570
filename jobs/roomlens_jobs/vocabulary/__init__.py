"""The data files that an analyst can edit: rooms, prompts, caption rules and word lists."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import TypeAdapter, ValidationError

from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.settings import Settings
from roomlens_jobs.settings.section import Section

Shape = TypeVar("Shape")


class Room(Section):
    image_of: list[str]
    """RESO `ImageOf` values: the first is the room's own, and all are read as tags for it."""
    prompts: list[str]
    """What a photo of it shows, in the words given to the text encoders."""
    outdoor: bool = False
    is_photo: bool = True
    """False for plans, maps and graphics, which never enter a collection."""
    within_others: bool = False
    """True for what is found in, or seen from, other rooms: a pool, a view."""


def vocabulary_file(name: str, settings: Settings) -> Path:
    edited = settings.vocabulary and settings.vocabulary / f"{name}.toml"
    return edited if edited and edited.exists() else Path(__file__).with_name(f"{name}.toml")


def load_vocabulary(name: str, shape: type[Shape], settings: Settings) -> Shape:
    """The file `name`.toml, checked against `shape`."""
    file = vocabulary_file(name, settings)
    try:
        return TypeAdapter(shape).validate_python(tomllib.loads(file.read_text("utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, ValidationError) as error:
        raise RoomlensError(f"{file}: {error}") from error


def load_rooms(settings: Settings) -> dict[str, Room]:
    return load_vocabulary("rooms", dict[str, Room], settings)
