"""A hash of all that decides a stage's output, so that a stage whose fingerprint stands can be skipped."""

import hashlib
import json
from functools import cache
from pathlib import Path

import roomlens_jobs
import roomlens_models
from roomlens_jobs.lake import Lake
from roomlens_jobs.plan import Stage
from roomlens_jobs.settings import Settings
from roomlens_jobs.vocabulary import vocabulary_file


def fingerprint(stage: Stage, inputs: dict[str, int], settings: Settings, lake: Lake) -> str:
    parts = {
        "code": _code_hash(),
        "inputs": inputs,
        "settings": settings.model_dump(mode="json", include=set(stage.settings)),
        "vocabularies": [vocabulary_file(name, settings).read_bytes().hex() for name in stage.vocabularies],
        "decisions": [lake.paths(log)[-1:] for log in stage.decisions],
    }
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


@cache
def _code_hash() -> str:
    folders = (Path(package.__path__[0]) for package in (roomlens_jobs, roomlens_models))
    source = b"".join(file.read_bytes() for folder in folders for file in sorted(folder.rglob("*.py")))
    return hashlib.sha256(source).hexdigest()
