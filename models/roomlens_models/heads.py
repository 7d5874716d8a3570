"""The binary room models: two dense layers on the first pass's vector, with a sigmoid for each room."""

import hashlib
import io
from dataclasses import asdict, dataclass
from typing import Self

import numpy as np
from scipy.special import log_softmax

from roomlens_models.vectors import Vectors


@dataclass(frozen=True)
class RoomHeads:
    """The layers learn a correction to what the prompts say, so even a tiny catalogue gets its rooms."""

    rooms: tuple[str, ...]
    prompts: Vectors  # one for each room
    hidden_kernel: Vectors
    hidden_bias: Vectors
    output_kernel: Vectors
    output_bias: Vectors

    def __call__(self, photos: Vectors) -> Vectors:
        """Log-odds. A few matrix products need no TensorFlow on the executors."""
        hidden = np.maximum(photos @ self.hidden_kernel + self.hidden_bias, 0)
        return np.asarray(untrained_odds(photos, self.prompts) + hidden @ self.output_kernel + self.output_bias)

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


def untrained_odds(photos: Vectors, prompts: Vectors) -> Vectors:
    return np.asarray(2.4 * (log_softmax(50 * photos @ prompts.T, axis=1) + 1.9), np.float32)
