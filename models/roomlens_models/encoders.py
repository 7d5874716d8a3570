"""The two pretrained encoders, each a photo network and a text network that share one space."""

import hashlib
import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from uuid import uuid4

import numpy as np
from filelock import FileLock

from roomlens_models.hub import CLIP, SIGLIP, Checkpoint
from roomlens_models.vectors import Vectors, pack, unpack


@dataclass(frozen=True)
class Encoder:
    name: str  # stored with each vector: a change that moves the vectors needs a new name
    checkpoint: Checkpoint
    architecture: str  # a module of `roomlens_models.networks`
    height: int
    width: int
    dimensions: int
    tokens: int
    int8: bool = False


FIRST_PASS = Encoder("clip-rn50-128x192-int8", CLIP, "clip", 128, 192, 1024, tokens=32, int8=True)
SECOND_LOOK = Encoder("siglip2-base-224", SIGLIP, "siglip", 224, 224, 768, tokens=64)


@dataclass(frozen=True)
class Backbone:
    """A photo network that belongs to a room model. No text network shares its space."""

    name: str
    dimensions: int
    archive: Callable[[], bytes]  # fetches it, as `networks.archive` wrote it


@dataclass(frozen=True)
class NetworkCache:
    """This machine's exported networks and prompt vectors, each made on first use."""

    folder: Path
    weights: Path | None = None  # a folder to use in place of the model hub
    notify: Callable[[str], None] = lambda message: None

    def photo_network(self, encoder: Encoder | Backbone) -> Path:
        return self._exported(encoder, "photo", int8=isinstance(encoder, Backbone) or encoder.int8)

    def keras_file(self, encoder: Encoder | Backbone) -> Path:
        """The photo network in floats, to train or to run on a GPU."""
        from roomlens_models.networks.archive import to_bytes

        def write(file: Path) -> None:
            partial = file.with_suffix(".partial")
            partial.write_bytes(to_bytes(self._built(encoder, "photo")))
            partial.replace(file)

        return self._made_once(f"{encoder.name}-photo.npz", write)

    def text_vectors(self, encoder: Encoder, texts: Sequence[str]) -> Vectors:
        """Encode texts, keeping nothing."""
        from roomlens_models.inference import run

        encode = _tokenizer(encoder.checkpoint, self.weights).encode
        ids = np.zeros((len(texts), encoder.tokens), np.int32)
        for row, text in zip(ids, texts, strict=True):
            *words, end = encode(text.lower()).ids
            kept = [*words[: encoder.tokens - 1], end]
            row[: len(kept)] = kept
        return run(self._exported(encoder, "text"), ids, batch=1)

    def prompt_vectors(self, encoder: Encoder, prompts: Sequence[str]) -> Vectors:
        """Encode texts that every run asks about, once."""
        folder = self.folder / "prompts" / encoder.name
        folder.mkdir(parents=True, exist_ok=True)
        files = {prompt: folder / hashlib.sha256(prompt.encode()).hexdigest() for prompt in prompts}
        if new := [prompt for prompt, file in files.items() if not file.exists()]:
            for prompt, packed in zip(new, pack(self.text_vectors(encoder, new)), strict=True):
                partial = folder / uuid4().hex
                partial.write_bytes(packed)
                partial.replace(files[prompt])
        return unpack((files[prompt].read_bytes() for prompt in prompts), encoder.dimensions)

    def _exported(self, encoder: Encoder | Backbone, side: str, *, int8: bool = False) -> Path:
        def write(file: Path) -> None:
            self.notify(f"Preparing the {side} network of {encoder.name}. This is done once.")
            # TensorFlow takes seconds to import, and a run with a warm cache may never need it.
            from roomlens_models.export import export

            export(self._built(encoder, side), file, int8=int8)

        return self._made_once(f"{encoder.name}-{side}.xml", write)

    def _built(self, encoder: Encoder | Backbone, side: str) -> Any:
        from roomlens_models.networks.archive import from_bytes
        from roomlens_models.networks.weights import Weights

        if isinstance(encoder, Backbone):
            return from_bytes(encoder.archive())
        architecture = importlib.import_module(f"roomlens_models.networks.{encoder.architecture}")
        weights = Weights(encoder.checkpoint.file(encoder.checkpoint.weights_file, self.weights))
        input_shape = (encoder.height, encoder.width) if side == "photo" else (encoder.tokens,)
        return getattr(architecture, f"{side}_network")(weights, *input_shape)

    def _made_once(self, name: str, write: Callable[[Path], None]) -> Path:
        file = self.folder / "networks" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(file.with_suffix(".lock")):
            if not file.exists():
                write(file)
        return file


@cache
def _tokenizer(checkpoint: Checkpoint, weights: Path | None) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(checkpoint.file("tokenizer.json", weights)))
    tokenizer.padding = None
    return tokenizer.compile()
