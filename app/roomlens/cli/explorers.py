"""Commands that explore the catalogue."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, BadParameter, Context, Option

import roomlens
from roomlens.cli.options import FormatOption, LakeOption
from roomlens.output import Format, print_arrow

PhotoArgument = Annotated[str, Argument(help="A file, or a stored photo's id or source.")]
LimitOption = Annotated[int, Option(metavar="N", help="The most results.")]
RoomOption = Annotated[str | None, Option(metavar="NAME", help="Only photos of this room.")]
FeedOption = Annotated[str | None, Option(metavar="NAME", help="Only this feed.")]
BoundOption = Annotated[float | None, Option(metavar="N", help="Listings that do not state it are left out.")]
LocationOption = Annotated[str | None, Option(metavar="TEXT", help="Any part of the listing's location.")]
PublishOption = Annotated[bool, Option(help="Apply it and publish now, or leave that to the next run.")]


def search(
    context: Context,
    text: Annotated[str, Argument(help='Such as "kitchen with an island".')],
    limit: LimitOption = 20,
    room: RoomOption = None,
    feed: FeedOption = None,
    min_price: BoundOption = None,
    max_price: BoundOption = None,
    min_bedrooms: BoundOption = None,
    max_bedrooms: BoundOption = None,
    location: LocationOption = None,
    lake: LakeOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Find photos by what they show."""
    found = roomlens.search(**_asked(context))
    print_arrow(found, format)
    if not found:
        print("No photo fits.", file=sys.stderr)


def similar(
    context: Context,
    photo: PhotoArgument,
    limit: LimitOption = 20,
    room: RoomOption = None,
    feed: FeedOption = None,
    min_price: BoundOption = None,
    max_price: BoundOption = None,
    min_bedrooms: BoundOption = None,
    max_bedrooms: BoundOption = None,
    location: LocationOption = None,
    lake: LakeOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Find photos that look like one."""
    print_arrow(roomlens.similar(**_asked(context)), format)


def _asked(context: Context) -> dict[str, Any]:
    return {name: value for name, value in context.params.items() if name != "format"}


def suggest(
    text: Annotated[str | None, Argument(help='Such as "cosy night in by the fire".')] = None,
    limit: LimitOption = 5,
    photos: Annotated[int, Option(metavar="N", help="The most photos for each term.")] = 3,
    learn: Annotated[Path | None, Option(metavar="LOG", help="Learn from a table of `text` and `term`.")] = None,
    forget: Annotated[bool, Option("--forget", help="Learn from the descriptions again, not from a log.")] = False,
    publish: PublishOption = True,
    lake: LakeOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Suggest search terms and photos for a short text."""
    if sum((text is not None, learn is not None, forget)) != 1:
        raise BadParameter("give one of TEXT, --learn and --forget")
    if text is None:
        print_arrow(roomlens.learn_suggestions(learn, publish=publish, lake=lake), format)
    else:
        print_arrow(roomlens.suggest(text, limit=limit, photos=photos, lake=lake), format)


def map(
    method: Annotated[
        Literal["tsne", "vae"] | None, Option(help="Else t-SNE, or with --place the autoencoder.")
    ] = None,
    colour: Annotated[Literal["room", "style"], Option(help="With style, only exteriors are mapped.")] = "room",
    room: RoomOption = None,
    place: Annotated[list[str] | None, Option(metavar="PHOTO", help="Put this photo on the map too.")] = None,
    lake: LakeOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Give a sample of the photos a place in two dimensions. `serve` draws it."""
    drawn = roomlens.photo_map(method or ("vae" if place else "tsne"), colour, room=room, place=place or (), lake=lake)
    print_arrow(drawn.points, format)
    if drawn.silhouette is not None:
        print(f"The silhouette score by {colour} is {drawn.silhouette:.2f}.", file=sys.stderr)


def tour(listing: str, feed: FeedOption = None, lake: LakeOption = None, format: FormatOption = Format.TABLE) -> None:
    """List a listing's photos in the order of a visit, its cover first."""
    print_arrow(roomlens.tour(listing, feed=feed, lake=lake), format)


def audit(
    listing: Annotated[str | None, Argument(help="Else every listing.")] = None,
    feed: FeedOption = None,
    lake: LakeOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """List stated rooms that no photo shows, and photos shared with other listings."""
    print_arrow(roomlens.audit(listing, feed=feed, lake=lake), format)


def review(
    label: Annotated[str, Argument(help="A collection, or with --room a room.")],
    right: Annotated[list[str] | None, Option(metavar="PHOTO", help="It shows that.")] = None,
    wrong: Annotated[list[str] | None, Option(metavar="PHOTO", help="It does not, and leaves the collection.")] = None,
    room: Annotated[bool, Option("--room", help="The label is a room.")] = False,
    lake: LakeOption = None,
) -> None:
    """Mark photos right or wrong. The marks are golden labels from the next run on."""
    count = roomlens.review(label, right=right or [], wrong=wrong or [], room=room, lake=lake)
    print(f"Marks kept: {count}.", file=sys.stderr)


def teach(
    name: Annotated[str, Argument(help="Of the feature or the set of classes. `style` refines the built-in styles.")],
    folder: Annotated[Path | None, Argument(help="Example photos: of one feature, or a sub-folder a class.")] = None,
    forget: Annotated[bool, Option("--forget", help="Take back what was taught under this name.")] = False,
    publish: PublishOption = True,
    lake: LakeOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Learn a feature or a set of classes from a few photos, and apply it to the catalogue."""
    if forget == (folder is not None):
        raise BadParameter("give either FOLDER or --forget")
    if folder is None:
        roomlens.forget(name, publish=publish, lake=lake)
    else:
        print_arrow(roomlens.teach(name, folder, publish=publish, lake=lake), format)


def predict(
    photos: Annotated[list[str], Argument(metavar="PHOTO...", help="Files, or stored photos' ids or sources.")],
    lake: LakeOption = None,
    format: FormatOption = Format.TABLE,
) -> None:
    """Give any photo's room, setting, features, style and taught classes."""
    print_arrow(roomlens.predict(*photos, lake=lake), format)


FOR_ANALYSTS = (search, similar, suggest, map, tour, audit, review)
FOR_ENGINEERS = (teach, predict)
