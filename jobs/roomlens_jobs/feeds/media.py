"""The photos in a cell: one address, several, or a list of objects such as RESO's Media."""

import ast
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from roomlens_jobs.feeds.columns import Aliases
from roomlens_jobs.feeds.values import number, plain_text, squeezed, text

PHOTO_EXTENSION = r"\.(?:jpe?g|jpe|jfif|mpo|png|webp|avif|hei[cf]|tiff?|gif|bmp)"

# Commas and spaces are common inside names and URLs, so they separate only after an extension or before a scheme.
_BETWEEN_ADDRESSES = re.compile(rf"({PHOTO_EXTENSION})\s?[,;]|[|\n]|[,; ](?=(?:https?|s3)://)", re.IGNORECASE)
_ONE_ADDRESS = re.compile(r"[\w:/?=&%~+-]+\.[\w:/?=&%~+.-]+", re.ASCII)
_NOT_OF_THE_HOME = {
    "category": re.compile("agent|office|logo|tour|document|video|floorplan"),
    "file_type": re.compile("doc|mov|mp4|mpeg|pdf|quicktime|rtf|te?xt|video|wmv|xls"),
    "resource": re.compile("member|office|contact|team"),
}
_NOT_FOR_SHOW = {
    "media_status": re.compile("delete|inactive|rejected"),
    "permission": re.compile("(?:private|agentonly|firmonly|officeonly)+$"),
}
_SIGNS = _NOT_OF_THE_HOME | _NOT_FOR_SHOW


class Photo(NamedTuple):
    source: str | None
    position: float | None = None
    caption: str | None = None
    room_tag: str | None = None
    dropped: str | None = None  # the reason


def photos_in(cell: object, aliases: Aliases) -> Iterator[Photo]:
    if isinstance(cell, str) and _ONE_ADDRESS.fullmatch(cell):  # by far the commonest
        yield Photo(cell)
    elif isinstance(cell, list | tuple):
        for item in cell:
            yield from photos_in(item, aliases)
    elif isinstance(cell, dict):
        yield from _described_photos(cell, aliases)
    elif words := text(cell):
        if (structure := _structure(words)) is not None:
            yield from photos_in(structure, aliases)
        else:
            addresses = _BETWEEN_ADDRESSES.sub(lambda gap: f"{gap[1] or ''}\n", words).split("\n")
            yield from (Photo(source) for address in addresses if (source := address.strip(",; \t\r")))


def _described_photos(entry: dict[str, Any], aliases: Aliases) -> Iterator[Photo]:
    fields = {field: entry[column] for field, column in aliases.columns(tuple(entry)).items()}
    if reason := _reason_to_skip(fields):
        yield Photo(None, dropped=reason)
        return
    position = None
    with suppress(ValueError):
        position = number(fields.get("position"))
    caption = _caption(plain_text(fields.get("caption")), plain_text(fields.get("long_caption")))
    found = list(photos_in(fields.get("photo") or _widest_rendition(entry, aliases), aliases))
    for photo in found or [Photo(None, dropped="photo without a path or URL")]:
        yield Photo(photo.source, position, photo.caption or caption, text(fields.get("room_tag")), photo.dropped)


def _reason_to_skip(fields: dict[str, Any]) -> str | None:
    if fields.keys().isdisjoint(_SIGNS):
        return None
    for reason, signs in (("media that is not a photo", _NOT_OF_THE_HOME), ("private or deleted media", _NOT_FOR_SHOW)):
        if any(sign.search(squeezed(text(fields[field]) or "")) for field, sign in signs.items() if field in fields):
            return reason
    return None


def _caption(short: str | None, long: str | None) -> str | None:
    if short and long and short.casefold() not in long.casefold():
        return f"{short.rstrip('.')}. {long}"
    return long or short


def _widest_rendition(entry: dict[str, Any], aliases: Aliases) -> object:
    """Portals nest a photo's sizes somewhere below it, each with a URL and a width."""

    def renditions(value: object) -> Iterator[tuple[float, object]]:
        if isinstance(value, dict) and (column := aliases.columns(tuple(value)).get("photo")):
            yield (width if isinstance(width := value.get("width"), int) else 0), value[column]
        elif isinstance(value, dict | list):
            for inner in value.values() if isinstance(value, dict) else value:
                yield from renditions(inner)

    return max(renditions(list(entry.values())), key=lambda rendition: rendition[0], default=(0, None))[1]


def _structure(words: str) -> object:
    """A list that was written into a cell, as JSON or by pandas. None for anything else, such as `[1] hall.jpg`."""
    if words[0] in "[{" and words[-1] in "]}":
        with suppress(ValueError):
            return json.loads(words)
        with suppress(ValueError, SyntaxError, TypeError):
            if isinstance(literal := ast.literal_eval(words), list | dict):
                return literal
        return words[1:-1].replace('"', "")  # an array from PostgreSQL, or a list without quotes
    return None
