"""A small made-up catalogue with drawn pictures, for the demo and the tests."""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from roomlens.sample import scenes


@dataclass(frozen=True)
class Subject:
    draw: scenes.Scene
    room: str
    feature: str | None
    captions: tuple[str, ...]  # some say nothing of the room, as real ones do
    sentences: tuple[str, ...]


EVERY_HOME = (
    Subject(
        scenes.exterior,
        "exterior",
        None,
        ("Front of the house", "Exterior", "Welcome home!"),
        ("A quiet street, close to schools.", "Set back behind a front lawn."),
    ),
    Subject(
        scenes.living_room,
        "living_room",
        "fireplace",
        ("Living room", "Lounge with fireplace", ""),
        ("The living room has a fireplace.", "Spend evenings by the frplc in the family room."),
    ),
    Subject(
        scenes.kitchen,
        "kitchen",
        "kitchen island",
        ("Kitchen", "Updated kitchen with island", "IMG_0042.jpg"),
        ("The kitchen has a center island and white cabinets.", "Gather round the kitchen island."),
    ),
    Subject(
        scenes.bedroom,
        "bedroom",
        None,
        ("Primary bedroom", "Bdrm 2", ""),
        ("Every bedroom has hardwood floors, and no carpet.", "The main bedroom faces east."),
    ),
    Subject(
        scenes.bathroom,
        "bathroom",
        "bathtub",
        ("Bathroom", "Guest bath", ""),
        ("The bathroom has a deep bathtub.", "There is a bathtub in the tiled bathroom."),
    ),
)
BACK_YARDS = (
    Subject(scenes.pool, "pool", "swimming pool", ("Pool", ""), ("Cool off in your own swimming pool.",)),
    Subject(
        scenes.hot_tub, "spa", "hot tub", ("Hot tub", ""), ("A hot tub stands on the deck, with room for a pool.",)
    ),
)
JUDGED_HOMES = 4  # these get golden labels


def draw_catalogue(folder: Path, homes: int = 10) -> Path:
    """Write a feed of `homes` listings, six pictures each. The same call writes the same bytes."""
    listings, photos, rooms, features = [], [], [], []
    subjects = (*EVERY_HOME, *BACK_YARDS)
    for number in range(homes):
        random, listing = Random(number), f"home-{number + 1:02}"
        shown = (*EVERY_HOME, BACK_YARDS[number % len(BACK_YARDS)])
        description = " ".join(random.choice(subject.sentences) for subject in shown)
        price = random.randrange(250_000, 900_000, 5_000)
        listings.append((listing, f"Sample home {number + 1}", description, "Sampleton", price, 2 + number % 3, 1))
        for position, subject in enumerate(shown, start=1):
            photo = f"photos/{listing}-{position}.jpg"
            _draw(subject, random, folder / photo)
            photos.append((listing, photo, position, random.choice(subject.captions)))
            if number < JUDGED_HOMES:
                rooms += [(photo, other.room, int(other is subject)) for other in subjects]
                features += [(photo, other.feature, int(other is subject)) for other in subjects if other.feature]
    _write(folder / "listings.csv", "listing_id,title,description,location,price,bedrooms,bathrooms", listings)
    _write(folder / "photos.csv", "listing_id,photo,position,caption", photos)
    _write(folder / "golden_rooms.csv", "photo,room,present", rooms)
    _write(folder / "golden_features.csv", "photo,phrase,present", features)
    return folder


def _draw(subject: Subject, random: Random, file: Path) -> None:
    canvas = scenes.Canvas(random)
    subject.draw(canvas)
    file.parent.mkdir(parents=True, exist_ok=True)
    canvas.finish().save(file, quality=90)


def _write(file: Path, header: str, rows: Iterable[Sequence[object]]) -> None:
    with file.open("w", newline="", encoding="utf-8") as output:
        csv.writer(output).writerows([header.split(","), *rows])
