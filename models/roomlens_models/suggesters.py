"""From a short text to the search term that someone would choose for it: Whisper's two models."""

import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import log_softmax

from roomlens_models.vectors import Vectors

Terms = NDArray[np.int64]  # for each text, the number of its term

_MOST_TOKENS = 30_000
_TOKENS_A_TEXT = 96
_WIDTH = 128


@dataclass(frozen=True)
class Suggester:
    """Both models add up a row for each of the text's tokens. The network then has one more layer."""

    terms: NDArray[np.str_]
    tokens: NDArray[np.str_]
    rows: Vectors
    output: Vectors  # empty for the cosine model, whose rows have a column for each term
    bias: Vectors

    def __call__(self, texts: Sequence[str]) -> Vectors:
        """The log of each term's chance."""
        summed = _bags(texts, self._numbers) @ self.rows
        return np.asarray(log_softmax((summed @ self.output if self.output.size else summed) + self.bias, axis=1))

    def knows(self, text: str) -> bool:
        return any(token in self._numbers for token in _tokens(text))

    def accuracy(self, texts: Sequence[str], terms: Terms, top: int = 1) -> float:
        return float((np.argsort(-self(texts), axis=1)[:, :top] == terms[:, None]).any(axis=1).mean())

    def to_bytes(self) -> bytes:
        np.savez_compressed(content := io.BytesIO(), **asdict(self) | {"rows": self.rows.astype(np.float16)})
        return content.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        parts = dict(np.load(io.BytesIO(content)))
        return cls(**parts | {"rows": parts["rows"].astype(np.float32)})

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {token: number for number, token in enumerate(self.tokens.tolist())}


def cosine_with_prior(texts: Sequence[str], chosen: Terms, terms: Sequence[str]) -> Suggester:
    """Each term is one document of all its texts' words, by tf-idf. A tenth of the texts sets the prior's weight."""
    vocabulary = _vocabulary(token for text in texts for token in _tokens(text) if " " not in token)

    def fitted(rows: slice, prior_weight: float) -> Suggester:
        bags = _bags(texts[rows], vocabulary).sign()
        rarity = np.log((1 + bags.shape[0]) / (1 + np.asarray(bags.sum(axis=0)).T)) + 1
        documents = np.asarray(bags.T @ np.eye(len(terms), dtype=np.float32)[chosen[rows]]) * rarity
        weights = 10 * rarity * documents / np.linalg.norm(documents, axis=0).clip(1e-9)
        prior = prior_weight * np.log(np.bincount(chosen[rows], minlength=len(terms)) + 1)
        return Suggester(np.array(terms), np.array(list(vocabulary)), weights, np.empty(0, np.float32), prior)

    most, tenth = slice(len(texts) // 10, None), slice(len(texts) // 10)
    trials = (0.1, 0.2, 0.4, 0.8, 1.6, 3.2)
    return fitted(
        slice(None), max(trials, key=lambda weight: fitted(most, weight).accuracy(texts[tenth], chosen[tenth]))
    )


def network(texts: Sequence[str], chosen: Terms, terms: Sequence[str]) -> Suggester:
    """A Keras network on the bag of words and word pairs. A tenth of the texts says when to stop."""
    import keras
    from keras import layers, ops

    vocabulary = _vocabulary(token for text in texts for token in _tokens(text))
    padded = np.zeros((len(texts), _TOKENS_A_TEXT), np.int32)
    for row, text in zip(padded, texts, strict=True):
        numbers = _numbered(text, vocabulary)
        row[: len(numbers)] = np.add(numbers, 1)

    keras.utils.set_random_seed(0)
    embedding, output = layers.Embedding(len(vocabulary) + 1, _WIDTH), layers.Dense(len(terms))
    numbers = keras.Input((_TOKENS_A_TEXT,), dtype="int32")
    present = ops.cast(numbers > 0, "float32")
    shares = layers.Dropout(0.3)(present / ops.sqrt(ops.maximum(ops.sum(present, axis=1, keepdims=True), 1)))
    summed = ops.einsum("bt,btw->bw", shares, embedding(numbers))
    model = keras.Model(numbers, output(layers.Dropout(0.3)(summed)))
    model.compile(keras.optimizers.Adam(5e-3), keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    model.fit(
        padded,
        chosen,
        batch_size=int(np.clip(len(texts) // 100, 32, 512)),
        epochs=30,
        validation_split=0.1,
        callbacks=[keras.callbacks.EarlyStopping(patience=1, restore_best_weights=True)],
        verbose=0,
    )
    return Suggester(np.array(terms), np.array(list(vocabulary)), embedding.get_weights()[0][1:], *output.get_weights())


def _tokens(text: str) -> list[str]:
    words = re.findall(r"\w+|[,&]", text.lower())
    return list(dict.fromkeys([*words, *map(" ".join, pairwise(["^", *words, "$"]))]))


def _vocabulary(tokens: Iterable[str]) -> dict[str, int]:
    common = (token for token, uses in Counter(tokens).most_common(_MOST_TOKENS) if uses > 1)
    return {token: number for number, token in enumerate(common)}


def _numbered(text: str, vocabulary: dict[str, int]) -> list[int]:
    return [vocabulary[token] for token in _tokens(text) if token in vocabulary][:_TOKENS_A_TEXT]


def _bags(texts: Sequence[str], vocabulary: dict[str, int]) -> sparse.csr_matrix:
    """A unit row for each text."""
    numbered = [_numbered(text, vocabulary) for text in texts]
    sizes = np.array([len(numbers) for numbers in numbered])
    values = np.repeat(sizes.clip(1) ** -0.5, sizes).astype(np.float32)
    columns = np.array([number for numbers in numbered for number in numbers], np.int32)
    return sparse.csr_matrix((values, columns, np.r_[0, sizes.cumsum()]), shape=(len(texts), len(vocabulary)))
