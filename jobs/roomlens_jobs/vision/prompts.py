"""Rooms and phrases as questions to the two encoders."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import product

import numpy as np

from roomlens_jobs.settings import Settings
from roomlens_jobs.settings.section import Section
from roomlens_jobs.vocabulary import load_rooms, load_vocabulary
from roomlens_models.encoders import FIRST_PASS, SECOND_LOOK, Encoder, NetworkCache
from roomlens_models.vectors import Vectors
from roomlens_models.zero_shot import PhrasePrompts, RoomPrompts, Scale

# One scale serves every room, and one every phrase. docs/quality.md says where the numbers come from.
_ROOM_SCALE = {SECOND_LOOK: Scale(4.0, -2.0), FIRST_PASS: Scale(2.4, -1.8)}
_PHRASE_SCALE = {SECOND_LOOK: Scale(2.5, 4.2), FIRST_PASS: Scale(1.0, 11.0)}
_TEXT_SCALE = {SECOND_LOOK: Scale(1.5, 8.8), FIRST_PASS: Scale(0.8, 18.2)}
# In log-odds, for a photo that no sentence backs. The encoder takes any sofa for a sofa bed, so the less is known of
# how well it sees a phrase, the more plainly the photo must show it.
UNBACKED_WEIGHT = {"golden": 0.0, "built_in": -1.5, "pinned": -1.5, "mined": -5.0}


class Prompts(Section):
    room: str
    leading_rooms: list[str]
    phrase: dict[str, float]
    search: dict[str, float]
    places: dict[str, str]
    rivals: dict[str, list[str]]


def load_prompts(settings: Settings) -> Prompts:
    return load_vocabulary("prompts", Prompts, settings)


def ask_rooms(encoder: Encoder, cache: NetworkCache, settings: Settings) -> RoomPrompts:
    """A column for each room, in the order of rooms.toml."""
    template = load_prompts(settings).room
    rooms = [[template.format(prompt=prompt) for prompt in room.prompts] for room in load_rooms(settings).values()]
    return RoomPrompts.encode(rooms, partial(cache.prompt_vectors, encoder), _ROOM_SCALE[encoder])


def ask_phrases(
    rooms_of: Mapping[str, Sequence[str]], encoder: Encoder, cache: NetworkCache, settings: Settings
) -> PhrasePrompts:
    """A column for each phrase."""
    prompts = load_prompts(settings)
    phrases = [_weighted_prompts(phrase, rooms, prompts) for phrase, rooms in rooms_of.items()]
    return PhrasePrompts.encode(phrases, partial(cache.prompt_vectors, encoder), _PHRASE_SCALE[encoder])


def ask_text(text: str, encoder: Encoder, cache: NetworkCache, prompts: Prompts) -> PhrasePrompts:
    """One column, for what someone has typed. Their words are not kept among the cached prompts."""

    def encode(templates: Sequence[str]) -> Vectors:
        return np.vstack(
            [
                cache.text_vectors(encoder, [template.replace("{text}", text)])
                if "{text}" in template
                else cache.prompt_vectors(encoder, [template])
                for template in templates
            ]
        )

    return PhrasePrompts.encode([prompts.search], encode, _TEXT_SCALE[encoder])


def _weighted_prompts(phrase: str, rooms: Sequence[str], prompts: Prompts) -> dict[str, float]:
    places = [prompts.places.get(room, room.replace("_", " ")) for room in rooms[:2] or ["anywhere"]]
    weights: dict[str, float] = defaultdict(float)
    rivals = [f" with {rival}" for rival in prompts.rivals.get(phrase, [])] or [""]
    for (template, weight), place, rival in product(prompts.phrase.items(), places, rivals):
        weights[template.format(room=place, phrase=phrase, rival=rival)] += weight / len(places) / len(rivals)
    return weights
