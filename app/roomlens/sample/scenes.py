"""Pictures of rooms, drawn from a few shapes. Coordinates run from 0 to 120 across and from 0 to 80 down."""

from collections.abc import Callable
from random import Random

import numpy as np
from PIL import Image, ImageDraw, ImageOps

_SCALE = 10
_WALLS = ("#efe6d8", "#dfe8e4", "#e9dfe3", "#dde3ee", "#f3ecc9", "#e4e0da")
_FABRICS = ("#3f6c8f", "#a4493d", "#4f7d5a", "#c4923a", "#6b5b8c", "#58616b")
_WOODS = ("#8a5a34", "#a9784a", "#6e4529", "#b98d5c")


class Canvas:
    """Each picture gets its own colours and framing from `random`."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.wall, self.fabric, self.wood = map(random.choice, (_WALLS, _FABRICS, _WOODS))
        self._image = Image.new("RGB", (120 * _SCALE, 80 * _SCALE), self.wall)
        self._draw = ImageDraw.Draw(self._image)

    def box(self, colour: str, *corners: float, radius: float = 0, edge: str | None = "#4a4038") -> None:
        self._draw.rounded_rectangle(_scaled(corners), radius * _SCALE, colour, edge, 2)

    def oval(self, colour: str, *corners: float) -> None:
        self._draw.ellipse(_scaled(corners), colour)

    def shape(self, colour: str, *points: float) -> None:
        self._draw.polygon(_scaled(points), colour)

    def line(self, colour: str, width: float, *points: float) -> None:
        self._draw.line(_scaled(points), colour, round(width * _SCALE), joint="curve")

    def finish(self) -> Image.Image:
        # Seen from a different spot each time, or the homes would all count as copies of one.
        corners = np.array([(0, 0), (0, 1), (1, 1), (1, 0)])
        inwards = [(self.random.uniform(0, 0.13), self.random.uniform(0, 0.11)) for _ in corners]
        view = np.abs(corners - inwards) * self._image.size
        framed = self._image.transform(self._image.size, Image.Transform.QUAD, view.ravel().tolist())
        picture = framed.resize((600, 400), Image.Resampling.LANCZOS)
        return ImageOps.mirror(picture) if self.random.random() < 0.5 else picture


def kitchen(c: Canvas) -> None:
    _floor(c)
    for x in range(6, 96, 15):
        c.box("#fbfbf8", x, 38, x + 15, 56)
        c.line("#555", 0.6, x + 5, 41, x + 10, 41)
        if x != 51:
            c.box("#fbfbf8", x, 7, x + 15, 24)
            c.box("#f1f1ec", x + 2, 9, x + 13, 22)
    c.box("#3b3b3f", 5, 36, 96, 38.5)
    c.shape("#aeb4b9", 55, 4, 62, 4, 62, 16, 67, 23, 50, 23, 55, 16)
    c.box("#aeb4b9", 51, 36, 66, 56)
    c.box("#23262a", 53, 42, 64, 52)
    c.box("#b5452f", 54, 31, 61, 36, radius=1)
    c.line("#7d858c", 0.9, 22, 36, 22, 29, 26, 28, 27, 31)
    c.box("#c3c8cc", 97, 10, 115, 57, radius=1)
    c.line("#555", 0.6, 97, 27, 115, 27, 100, 27, 100, 44)
    c.box(c.fabric, 30, 54, 88, 74)
    c.box("#f4f1ea", 26, 50, 92, 54.5)
    for x in (38, 55, 72):
        c.line("#2e2a27", 0.8, x - 1, 78, x + 1, 63, x + 7, 63, x + 9, 78)
        c.box(c.wood, x - 1, 61, x + 9, 63.5, radius=1)


def bedroom(c: Canvas) -> None:
    _floor(c)
    _window(c, 92, 10)
    c.box(c.wood, 36, 26, 84, 54, radius=3)
    c.shape("#fdfdfb", 37, 44, 83, 44, 94, 66, 26, 66)
    c.shape(c.fabric, 34, 50, 86, 50, 94, 65, 94, 75, 26, 75, 26, 65)
    for x in (40, 61):
        c.box("#ffffff", x, 36, x + 19, 46, radius=3)
    for x in (17, 88):
        c.box(c.wood, x, 46, x + 14, 58)
        _lamp(c, x + 7, 46, 5)
    c.box("#f7d9a0", 50, 9, 70, 21)


def bathroom(c: Canvas) -> None:
    for x in range(0, 120, 8):
        for y in range(0, 80, 8):
            c.box("#d5e8ec" if y < 56 else "#b9bfc4", x, y, x + 8, y + 8, edge="#ffffff")
    c.line("#7d858c", 1, 14, 46, 14, 12, 23, 12, 23, 15)
    c.oval("#7d858c", 19, 14, 27, 17)
    c.box("#ffffff", 9, 45, 60, 66, radius=9)
    c.box("#ffffff", 6, 44, 63, 49, radius=2)
    for x in (16, 50):
        c.box("#b08d3e", x, 65, x + 3, 70, radius=1)
    c.box("#eef7fb", 69, 11, 87, 32, radius=2)
    c.box(c.wood, 67, 44, 89, 64)
    c.line("#7d858c", 1, 78, 40, 78, 35, 81, 35)
    c.box("#ffffff", 66, 39, 90, 45, radius=2)
    c.box("#ffffff", 98, 38, 112, 53, radius=1)
    c.box("#ffffff", 101, 56, 109, 69, radius=2)
    c.box("#ffffff", 96, 52, 114, 61, radius=4)
    c.box(c.fabric, 40, 22, 50, 38)


def living_room(c: Canvas) -> None:
    _floor(c)
    _window(c, 20, 10)
    c.oval("#d9cdb8", 14, 62, 90, 79)
    for y in range(26, 58, 4):
        for x in range(72, 108, 6):
            c.box(c.random.choice(("#a5553d", "#b4664a", "#954a36")), x, y, x + 6, y + 4, edge="#e3d6c5")
    c.box(c.wood, 69, 23, 111, 26.5)
    c.box("#1b1512", 79, 35, 101, 58, radius=2)
    c.shape("#f0771c", 82, 55, 84, 45, 87, 49, 90, 38, 93, 48, 96, 44, 98, 55)
    c.shape("#ffd54a", 86, 55, 88, 50, 90, 46, 92, 51, 94, 55)
    c.line("#5a3a22", 2, 82, 56, 98, 56)
    for x in (14, 35):
        c.box(c.fabric, x, 38, x + 21, 54, radius=3)
        c.box(c.fabric, x, 52, x + 21, 62, radius=2)
    for x in (8, 55):
        c.box(c.fabric, x, 46, x + 7, 63, radius=3)
    c.line(c.wood, 1.5, 36, 75, 36, 67, 62, 67, 62, 75)
    c.box(c.wood, 32, 65, 66, 68)
    _lamp(c, 65, 58, 24)


def pool(c: Canvas) -> None:
    _outdoors(c)
    c.shape("#e8dcc4", 14, 40, 106, 40, 130, 80, -10, 80)
    c.shape("#ffffff", 25, 47, 95, 47, 114, 77, 6, 77)
    c.shape("#22a9dc", 27, 48.5, 93, 48.5, 110, 75, 10, 75)
    for _ in range(30):
        x, y = c.random.uniform(27, 84), c.random.uniform(51, 73)
        c.line("#a8e6f7", 0.4, x, y, x + 3, y - 0.7, x + 6, y, x + 9, y - 0.7)
    for x in (80, 86):
        c.line("#dfe4e8", 0.8, x, 56, x, 43, x + 1.5, 41.5, x + 3, 43, x + 3, 46)
    for x in (24, 52):
        c.line("#ffffff", 1.8, x, 36, x + 5, 42, x + 16, 42)
    c.line("#666", 0.6, 46, 44, 46, 24)
    c.shape(c.fabric, 33, 28, 46, 19, 59, 28)


def hot_tub(c: Canvas) -> None:
    _outdoors(c)
    for y in range(48, 80, 4):
        c.box("#b98d5c", -1, y, 121, y + 4)
    c.box("#7a4c2a", 26, 44, 94, 72, radius=7)
    for x in range(31, 92, 5):
        c.line("#4a2e19", 0.4, x, 50, x, 71)
    c.oval("#f2f2ee", 24, 33, 96, 56)
    c.oval("#4cc3e0", 29, 36, 91, 53)
    for _ in range(70):
        left, top, size = c.random.uniform(37, 81), c.random.uniform(39, 48), c.random.uniform(0.6, 2.2)
        c.oval("#effcff", left, top, left + size, top + size)
    for x in (46, 60, 74):
        c.line("#f4f7f8", 1, x, 35, x - 2, 30, x + 2, 25, x, 20)
    c.box("#7a4c2a", 48, 68, 72, 76)


def exterior(c: Canvas) -> None:
    _outdoors(c)
    c.box("#954a36", 74, 10, 80, 26)
    c.box(c.wall, 28, 30, 92, 62)
    c.shape("#5b4a45", 22, 31, 40, 12, 80, 12, 98, 31)
    for x in (34, 72):
        c.box("#bfe1f5", x, 38, x + 14, 51)
        c.line("#ffffff", 0.8, x + 7, 38, x + 7, 51, x + 7, 44, x, 44, x + 14, 44)
    c.box(c.fabric, 55, 42, 65, 62)
    c.shape("#d8cdb9", 55, 62, 65, 62, 73, 80, 47, 80)


def _floor(c: Canvas) -> None:
    c.box("#c9a372", -1, 56, 121, 81)
    for x in range(-60, 180, 9):
        c.line("#ad8758", 0.3, 60 + (x - 60) * 0.6, 56, x, 80)


def _window(c: Canvas, x: float, y: float) -> None:
    c.box("#bfe1f5", x, y, x + 20, y + 21)
    c.line("#ffffff", 0.9, x + 10, y, x + 10, y + 21, x + 10, y + 10, x, y + 10, x + 20, y + 10)
    for side in (x - 3, x + 19):
        c.box(c.fabric, side, y - 2, side + 4, y + 24)


def _lamp(c: Canvas, x: float, foot: float, height: float) -> None:
    c.line("#3a332e", 0.8, x, foot, x, foot - height)
    c.shape(
        "#ffe9a8",
        x - 4.5,
        foot - height,
        x - 2.5,
        foot - height - 7,
        x + 2.5,
        foot - height - 7,
        x + 4.5,
        foot - height,
    )


def _outdoors(c: Canvas) -> None:
    c.box("#a9d8f5", -1, -1, 121, 38, edge=None)
    c.box("#6fae55", -1, 36, 121, 81, edge=None)
    for _ in range(6):
        x, size = c.random.uniform(0, 120), c.random.uniform(6, 10)
        c.line("#6e4529", 1.6, x, 38, x, 28)
        c.oval(c.random.choice(("#3e7d3c", "#4f9147", "#2f6b3a")), x - size, 31 - 2 * size, x + size, 31)


def _scaled(coordinates: tuple[float, ...]) -> list[float]:
    return [coordinate * _SCALE for coordinate in coordinates]


Scene = Callable[[Canvas], None]
