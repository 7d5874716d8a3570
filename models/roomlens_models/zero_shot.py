"""What an encoder says of rooms and phrases from their names alone, as log-odds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import logit, softmax

from roomlens_models.vectors import Vectors, unit

Encode = Callable[[Sequence[str]], Vectors]


@dataclass(frozen=True)
class Scale:
    """Turns a raw score into log-odds."""

    slope: float
    even_odds_at: float

    def __call__(self, scores: Vectors) -> Vectors:
        return self.slope * (scores - self.even_odds_at)


@dataclass(frozen=True)
class RoomPrompts:
    prompts: tuple[Vectors, ...]  # for each room
    scale: Scale

    @classmethod
    def encode(cls, rooms: Sequence[Sequence[str]], encode: Encode, scale: Scale) -> Self:
        vectors = encode([prompt for prompts in rooms for prompt in prompts])
        return cls(tuple(np.split(vectors, np.cumsum([len(prompts) for prompts in rooms])[:-1])), scale)

    @property
    def centres(self) -> Vectors:
        return unit(np.stack([room.mean(axis=0) for room in self.prompts]))

    def __call__(self, photos: Vectors) -> Vectors:
        # The best prompt catches an unusual kind of the room, and the mean prompt steadies it.
        matches = np.stack([(photos @ room.T).max(axis=1) for room in self.prompts], axis=1) + photos @ self.centres.T
        # Rooms compete, but softly: an open-plan photo is both a kitchen and a living room.
        return self.scale(logit(softmax(25 * matches, axis=1).clip(1e-7, 1 - 1e-7)))


@dataclass(frozen=True)
class PhrasePrompts:
    directions: Vectors
    scale: Scale

    @classmethod
    def encode(cls, phrases: Sequence[Mapping[str, float]], encode: Encode, scale: Scale) -> Self:
        """Each phrase is a weighted sum of prompts. Those that weigh less than zero cancel the room around it."""
        prompts = list(dict.fromkeys(prompt for phrase in phrases for prompt in phrase))
        weights = np.array([[phrase.get(prompt, 0) for prompt in prompts] for phrase in phrases], np.float32)
        return cls(100 * weights.reshape(len(phrases), len(prompts)) @ encode(prompts), scale)

    def __call__(self, photos: Vectors) -> Vectors:
        return self.scale(photos @ self.directions.T)
