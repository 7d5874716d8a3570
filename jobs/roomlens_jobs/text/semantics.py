"""What the descriptions teach about phrases: which are misspellings of others, and which rooms each belongs in."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import chain
from math import exp
from typing import Self
from zlib import crc32

from gensim.models import KeyedVectors, Word2Vec
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.text import columns
from roomlens_jobs.text.key_phrases import general_english
from roomlens_jobs.text.phrasebook import Phrase
from roomlens_jobs.text.room_names import RoomNames
from roomlens_jobs.text.sentences import sentences
from roomlens_jobs.text.words import BREAK, Language

# The text teaches a phrase's rooms if this many of its uses, and this share of them, put it in some room.
_MIN_SIGHTINGS, _MIN_SIGHTED_SHARE = 15, 0.2
_TEMPERATURE = 0.25  # of cosine similarity: a room that is this much nearer counts e times as much
_RUNNER_UP_SHARE = 0.22  # of the best room's weight
_PLACED_SHARE = 0.6  # of all the weight; if three rooms hold less, the phrase could be anywhere
_SAME_USE = 0.6  # cosine similarity
_PLACING_WORDS = {"in", "on", "throughout"}


def sample_sentences(listings: DataFrame, size: int, language: Language) -> list[str]:
    """The standard sentences of `size` listings, the same ones in the same order however they are partitioned."""
    described = listings.select("feed", "listing_id", "title", "description").where("description is not null")
    sample = described.orderBy(F.xxhash64("feed", "listing_id"), "feed", "listing_id").limit(size)
    texts = sentences(sample.repartition("listing_id")).select(columns.standard(F.col("sentence"), language))
    # Agents paste the same sentence into many listings, and it is evidence only once.
    distinct: list[str] = texts.distinct().toArrow().column(0).to_pylist()
    return sorted(distinct, key=lambda text: (crc32(text.encode()), text))


@dataclass(frozen=True)
class Semantics:
    """Its tokens are words, the standard names of phrases, and rooms written as `<room>`."""

    vectors: KeyedVectors
    sightings: dict[str, Counter[str]]  # for each token, how many sentences put it in each room
    feature_words: frozenset[str]
    names: RoomNames
    language: Language

    @classmethod
    def learn(cls, texts: list[str], phrases: list[Phrase], names: RoomNames, language: Language) -> Self:
        """Train skip-gram on `texts`, with each phrase merged into one token."""
        features = _tokens([phrase for phrase in phrases if phrase.is_collection], language)
        others = _tokens([phrase for phrase in phrases if not phrase.is_collection], language)
        places = {
            name: f"<{room}>"
            for name in [*names.rooms, *features]
            if (room := names.head_room(features.get(name, name))) and room not in names.fixtures
        }
        # Features and rooms are merged first, or "updated kitchen" would hide its kitchen.
        merge_features = _merger({name: name for name in names.rooms} | features | places)
        taken = {*features.values()}
        merge_others = _merger({name: token for name, token in others.items() if taken.isdisjoint(name.split())})
        home_size = re.compile(names.home_size)
        merged = [merge_others(merge_features(home_size.sub(BREAK, text).split())) for text in texts]

        sightings: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for token, room in chain.from_iterable(map(_placed, merged)):
            sightings[token][room] += 1
        feature_words = frozenset(word for name in features for word in name.split())
        return cls(_skip_gram(merged, language), dict(sightings), feature_words, names, language)

    def rooms(self, phrase: Phrase) -> list[str]:
        """Up to three rooms, best first. Those that the phrase came with stand only if the text teaches nothing."""
        token = self.language.standard(phrase.name)
        seen = self.sightings.get(token, Counter())
        uses = self.vectors.get_vecattr(token, "count") if token in self.vectors else 0
        is_taught = seen.total() >= max(_MIN_SIGHTINGS, _MIN_SIGHTED_SHARE * uses)
        learned = self._leading_rooms(token, seen) if is_taught else phrase.rooms
        return list(dict.fromkeys(filter(None, [self.names.head_room(token), *learned])))[:3]

    def respellings(self, ngrams: Iterable[str]) -> Iterator[tuple[str, str]]:
        """Each n-gram with a word that is not English, but is spelt and used like a feature's, and what it means."""
        english = general_english().words.keys()
        usual = sorted(word for word in self.feature_words if word in self.vectors)
        meant = {}
        for odd in self.vectors.index_to_key:
            if odd.isalpha() and english.isdisjoint([odd, f"{odd}s"]) and odd not in self.feature_words:
                alike = ((self._similarity(odd, word), word) for word in usual if _is_spelt_like(odd, word))
                similarity, word = max(alike, default=(0.0, ""))
                if similarity >= _SAME_USE:
                    meant[odd] = word
        for ngram in ngrams if meant else ():
            words = self.language.standard(ngram).split()
            if not meant.keys().isdisjoint(words):
                yield ngram, " ".join(meant.get(word, word) for word in words)

    def _leading_rooms(self, token: str, seen: Counter[str]) -> list[str]:
        """Sentences say where a thing is put, and the vectors discount rooms that are merely named a lot."""
        weights = {room: count * exp(self._similarity(token, room) / _TEMPERATURE) for room, count in seen.items()}
        leading = sorted(weights, key=lambda room: (-weights[room], room))[:3]
        if sum(weights[room] for room in leading) < _PLACED_SHARE * sum(weights.values()):
            return []
        return [room.strip("<>") for room in leading if weights[room] >= _RUNNER_UP_SHARE * weights[leading[0]]]

    def _similarity(self, token: str, other: str) -> float:
        return float(self.vectors.similarity(token, other)) if token in self.vectors and other in self.vectors else 0.0


def _tokens(phrases: list[Phrase], language: Language) -> dict[str, str]:
    return {language.standard(name): language.standard(phrase.name) for phrase in phrases for name in phrase.names}


def _merger(tokens: dict[str, str]) -> Callable[[list[str]], list[str]]:
    """A function that puts its token in place of the longest name at each point of a sentence."""
    longest = {name.partition(" ")[0]: name.count(" ") + 1 for name in sorted(tokens, key=lambda name: name.count(" "))}

    def merge(words: list[str]) -> list[str]:
        merged, start = [], 0
        while start < len(words):
            length = longest.get(words[start], 1)
            while (name := " ".join(words[start : start + length])) not in tokens and length > 1:
                length -= 1
            merged.append(tokens.get(name) or sys.intern(name))
            start += length
        return merged

    return merge


def _skip_gram(merged: list[list[str]], language: Language) -> KeyedVectors:
    skipped = {BREAK, *map(language.standard, language.function_words)}
    content = [[token for token in sentence if token not in skipped] for sentence in merged]
    # One worker, for threads would make the vectors differ from run to run.
    model = Word2Vec(sg=1, vector_size=64, window=5, min_count=5, workers=1, seed=0)
    model.build_vocab(content)
    if len(model.wv):
        # Little text needs more passes before its vectors tell words apart.
        epochs = min(max(1_000_000 // model.corpus_total_words, 4), 40)
        model.train(content, total_examples=len(content), epochs=epochs)
    return model.wv


def _is_spelt_like(odd: str, usual: str) -> bool:
    """As "frplc", "refrig" and "wainscotting" are like their words."""
    if odd[0] != usual[0] or len(odd) < 4:
        return False
    letters = iter(usual)
    contracts = odd[-1] in usual[-2:] and not set(odd[1:]) & set("aeiou") and all(letter in letters for letter in odd)
    abbreviates = len(odd) >= len(usual) / 2 and (contracts or usual.startswith(odd))
    return abbreviates or (abs(len(odd) - len(usual)) <= 1 and SequenceMatcher(None, odd, usual).ratio() >= 0.85)


def _placed(sentence: list[str]) -> Iterator[tuple[str, str]]:
    """Each token's room: the one that it is said to be in ("fireplace in the den"), or else the last one named."""
    last_named = None
    for at, token in enumerate(sentence):
        if token.startswith("<"):
            last_named = token
            continue
        ahead = sentence[at + 1 : at + 5]
        said = next((word for word in ahead if word[0] == "<"), None) if ahead and ahead[0] in _PLACING_WORDS else None
        if room := said or last_named:
            yield token, room
