"""Pretrained weights, from the model hub or a folder that the user names."""

from dataclasses import dataclass
from pathlib import Path

from roomlens_models.errors import ModelError


@dataclass(frozen=True)
class Checkpoint:
    repository: str
    revision: str
    weights_file: str = "model.safetensors"

    def file(self, name: str, folder: Path | None) -> Path:
        if folder is not None:
            path = folder / self.repository / name
            if not path.is_file():
                raise ModelError(
                    f"{path} is missing. Get it with `hf download {self.repository} {name} --revision {self.revision} "
                    f"--local-dir {path.parent}`."
                )
            return path
        from huggingface_hub import hf_hub_download

        try:
            return Path(hf_hub_download(self.repository, name, revision=self.revision))
        except OSError as error:
            raise ModelError(
                f"Could not download {name} of {self.repository}: {error}\n"
                "Without the model hub, point the `weights` setting at a folder that holds the files."
            ) from error


CLIP = Checkpoint(
    "timm/resnet50_clip.openai", "ec3d92cf63a5f9d591f0d611b736895966c73076", "open_clip_model.safetensors"
)
SIGLIP = Checkpoint("google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2")
IMAGENET = Checkpoint("timm/resnet50.a1_in1k", "767268603ca0cb0bfe326fa87277f19c419566ef")
