"""Architectural style: from prompts, and refined by examples where some have been taught."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit, logsumexp, softmax

from roomlens_jobs.lake import Lake
from roomlens_jobs.lessons import STYLE, current_lessons
from roomlens_jobs.settings import Settings
from roomlens_jobs.settings.section import Section
from roomlens_jobs.vocabulary import load_vocabulary
from roomlens_models.encoders import Encoder, NetworkCache
from roomlens_models.few_shot import FewShot
from roomlens_models.vectors import Vectors, unit

_SHARPNESS = 100


class _StylesFile(Section):
    templates: list[str]
    unstyled: list[str]
    building: dict[str, list[str]]
    house: dict[str, list[str]]


@dataclass(frozen=True)
class StylePrompts:
    names: list[str]
    prompts: Vectors  # a row for each style, and then for each thing that has none

    @classmethod
    def ask(cls, encoder: Encoder, cache: NetworkCache, settings: Settings) -> Self:
        file = load_vocabulary("styles", _StylesFile, settings)
        styles = {
            name: [
                *(template.format(name=name, kind=kind) for template in file.templates),
                *(f"a photo of {description}." for description in descriptions),
            ]
            for kind, of_kind in (("building", file.building), ("house", file.house))
            for name, descriptions in of_kind.items()
        }
        groups = [*styles.values(), *([f"a photo of {thing}."] for thing in file.unstyled)]
        return cls(
            list(styles), unit(np.stack([cache.prompt_vectors(encoder, group).mean(axis=0) for group in groups]))
        )

    def matches(self, photos: Vectors) -> Vectors:
        return _SHARPNESS * photos @ self.prompts.T

    def strangeness(self, photos: Vectors, classes: list[str]) -> Vectors:
        """The log-odds, by the prompts, that a photo is of none of `classes`."""
        matches, named = self.matches(photos), [at for at, name in enumerate(self.names) if name in classes]
        # A style that the prompts do not know resembles some that they do, so it is set against the unstyled alone.
        near = named if len(named) == len(classes) else list(range(len(self.names)))
        return np.asarray(logsumexp(np.delete(matches, near, axis=1), axis=1) - logsumexp(matches[:, near], axis=1))


@dataclass(frozen=True)
class Styles:
    """The chance of each style in `names`."""

    prompts: StylePrompts
    taught: FewShot | None
    classes: list[str]
    strangest: float

    @classmethod
    def ask(cls, encoder: Encoder, cache: NetworkCache, settings: Settings, lake: Lake) -> Self:
        prompts, lesson = StylePrompts.ask(encoder, cache, settings), current_lessons(lake).get(STYLE)
        if not lesson or encoder.name not in lesson.heads:
            return cls(prompts, None, [], 0)
        return cls(prompts, lesson.load(lake, encoder), lesson.classes, lesson.heads[encoder.name].strangest)

    @property
    def names(self) -> list[str]:
        return [*self.classes, *(name for name in self.prompts.names if name not in self.classes)]

    def __call__(self, photos: Vectors) -> Vectors:
        known = self.prompts.names
        untaught = np.delete(self.prompts.matches(photos), [known.index(n) for n in self.classes if n in known], axis=1)
        by_prompts = softmax(untaught, axis=1)[:, : len(self.names) - len(self.classes)]
        if not self.taught:
            return np.asarray(by_prompts, np.float32)
        # Another style wins only where the prompts favour it more than they did for nearly all the examples.
        is_taught = expit(self.strangest - self.prompts.strangeness(photos, self.classes))[:, None]
        if not set(self.classes) <= set(known) or len(self.classes) == 1:
            is_taught = is_taught * self.taught(photos).sum(axis=1, keepdims=True)
        return np.asarray(np.hstack([is_taught * self.taught.shares(photos), (1 - is_taught) * by_prompts]), np.float32)
