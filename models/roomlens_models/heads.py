"""The binary room models: two dense layers on a backbone's vector, with a sigmoid for each room."""

import hashlib
import io
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import log_softmax

from roomlens_models.vectors import Vectors

_HIDDEN_UNITS = 256


@dataclass(frozen=True)
class RoomHeads:
    """The layers learn a correction to what the prompts say, so even a tiny catalogue gets its rooms."""

    rooms: tuple[str, ...]
    prompts: Vectors  # one for each room; zeros, for a backbone that shares no space with text
    hidden_kernel: Vectors
    hidden_bias: Vectors
    output_kernel: Vectors
    output_bias: Vectors

    @classmethod
    def untrained(cls, rooms: Sequence[str], prompts: Vectors, seed: int = 0) -> Self:
        """Heads that repeat what the prompts say."""
        hidden = np.random.default_rng(seed).uniform(-2.75, 2.75, (prompts.shape[1], _HIDDEN_UNITS))
        parts = prompts, hidden, np.zeros(_HIDDEN_UNITS), np.zeros((_HIDDEN_UNITS, len(rooms))), np.zeros(len(rooms))
        return cls(tuple(rooms), *(np.asarray(part, np.float32) for part in parts))

    def __call__(self, photos: Vectors) -> Vectors:
        """Log-odds. A few matrix products need no TensorFlow on the executors."""
        hidden = np.maximum(photos @ self.hidden_kernel + self.hidden_bias, 0)
        correction = hidden @ self.output_kernel + self.output_bias
        return np.asarray(untrained_odds(photos @ self.prompts.T) + correction, np.float32)

    def taking(self, rooms: Sequence[str], other: Self) -> Self:
        """These heads, with `other` answering for `rooms`. Both have the same rooms and prompts."""
        taken = np.isin(self.rooms, rooms)
        return replace(
            self,
            hidden_kernel=np.hstack([self.hidden_kernel, other.hidden_kernel]),
            hidden_bias=np.hstack([self.hidden_bias, other.hidden_bias]),
            output_kernel=np.vstack([self.output_kernel * ~taken, other.output_kernel * taken]),
            output_bias=np.where(taken, other.output_bias, self.output_bias),
        )

    @property
    def version(self) -> str:
        return hashlib.sha256(b"".join(np.asarray(part).tobytes() for part in asdict(self).values())).hexdigest()[:12]

    def to_bytes(self) -> bytes:
        content = io.BytesIO()
        np.savez(content, **asdict(self))
        return content.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        parts = dict(np.load(io.BytesIO(content)))
        return cls(rooms=tuple(parts.pop("rooms").tolist()), **parts)


def untrained_odds(likeness: Any, log_softmax: Callable[..., Any] = log_softmax) -> Any:
    """From each photo's likeness to each room's prompt. Training brings the `log_softmax` of its own tensors."""
    return 2.4 * (log_softmax(50 * likeness, axis=1) + 1.9)
