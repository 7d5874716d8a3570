"""The folder of one training run, which every rank can reach: a path or an `s3://` prefix."""

import os
from dataclasses import dataclass
from pathlib import PurePosixPath

from pyarrow import fs

from roomlens_models.training.course import Course

COURSE = "course.json"
PROGRESS = "progress.txt"
CHECKPOINT = "checkpoint.npz"
HISTORY = "history.json"
# The two parts of a model, under `start/` and then under `trained/`. Only some models have a backbone.
HEADS = "heads.npz"
BACKBONE = "backbone.npz"


@dataclass(frozen=True)
class Workspace:
    location: str

    @property
    def files(self) -> fs.FileSystem:
        if not self.location.startswith("s3://"):
            return fs.SubTreeFileSystem(self.location, fs.LocalFileSystem())
        store = fs.S3FileSystem(endpoint_override=os.environ.get("AWS_ENDPOINT_URL"))
        return fs.SubTreeFileSystem(self.location.removeprefix("s3://"), store)

    @property
    def course(self) -> Course:
        return Course.model_validate_json(self.read(COURSE))

    def exists(self, path: str) -> bool:
        return bool(self.files.get_file_info(path).type != fs.FileType.NotFound)

    def paths(self, folder: str) -> list[str]:
        return sorted(found.path for found in self.files.get_file_info(fs.FileSelector(folder, allow_not_found=True)))

    def read(self, path: str) -> bytes:
        with self.files.open_input_stream(path) as file:
            return bytes(file.read())

    def write(self, path: str, content: bytes) -> None:
        """Whole or not at all: a rank may be killed at any moment."""
        files, partial = self.files, f"partial/{path.replace('/', '-')}"
        for folder in {"partial", str(PurePosixPath(path).parent)} - {"."}:
            files.create_dir(folder)
        with files.open_output_stream(partial) as file:
            file.write(content)
        files.move(partial, path)

    def delete(self, *paths: str) -> None:
        for found in self.files.get_file_info(list(paths)):
            if found.type != fs.FileType.NotFound:
                (self.files.delete_file if found.is_file else self.files.delete_dir)(found.path)
