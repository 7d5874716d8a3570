"""The two pretrained encoders, each a photo network and a text network that share one space."""

import hashlib
import importlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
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
class NetworkCache:
    """This machine's exported networks and prompt vectors, each made on first use."""

    folder: Path
    weights: Path | None = None  # a folder to use in place of the model hub
    notify: Callable[[str], None] = lambda message: None

    def photo_network(self, encoder: Encoder) -> Path:
        return self._exported(encoder, "photo", (encoder.height, encoder.width), int8=encoder.int8)

    def text_vectors(self, encoder: Encoder, texts: Sequence[str]) -> Vectors:
        """Encode texts, keeping nothing."""
        from tokenizers import Tokenizer

        from roomlens_models.inference import run

        tokenizer = Tokenizer.from_file(str(encoder.checkpoint.file("tokenizer.json", self.weights)))
        tokenizer.padding = None
        encode = tokenizer.compile().encode
        ids = np.zeros((len(texts), encoder.tokens), np.int32)
        for row, text in zip(ids, texts, strict=True):
            *words, end = encode(text.lower()).ids
            kept = [*words[: encoder.tokens - 1], end]
            row[: len(kept)] = kept
        return run(self._exported(encoder, "text", (encoder.tokens,)), ids)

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

    def _exported(self, encoder: Encoder, side: str, input_shape: tuple[int, ...], *, int8: bool = False) -> Path:
        file = self.folder / "networks" / f"{encoder.name}-{side}.xml"
        file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(file.with_suffix(".lock")):
            if not file.exists():
                self.notify(f"Preparing the {side} network of {encoder.checkpoint.repository}. This is done once.")
                # TensorFlow takes seconds to import, and a run with a warm cache may never need it.
                from roomlens_models.export import export
                from roomlens_models.networks.weights import Weights

                architecture = importlib.import_module(f"roomlens_models.networks.{encoder.architecture}")
                weights = Weights(encoder.checkpoint.file(encoder.checkpoint.weights_file, self.weights))
                export(getattr(architecture, f"{side}_network")(weights, *input_shape), file, int8=int8)
        return file
