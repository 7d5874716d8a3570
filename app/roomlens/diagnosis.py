"""Whether this machine and the lake are fit for a run."""

import os
import re
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

from obstore.exceptions import AlreadyExistsError
from obstore.exceptions import BaseError as StorageError

from roomlens_jobs import jars
from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.lake import STAGING, TABLE_FILES, Lake
from roomlens_jobs.records import releases
from roomlens_jobs.settings import Settings, load_settings
from roomlens_models.encoders import FIRST_PASS, SECOND_LOOK, Encoder
from roomlens_models.errors import ModelError

_LEAST_FREE_BYTES = 2**30


@dataclass(frozen=True)
class Finding:
    subject: str
    ok: bool
    detail: str


def doctor(**settings: Any) -> list[Finding]:
    """Check Java, the jars, the models and the lake's storage. Nothing is downloaded."""
    loaded = load_settings(**settings)
    examinations: dict[str, Callable[[], str]] = {
        "java": _java,
        "S3 jars": partial(_jars, jars.S3),
        "Delta jars": partial(_jars, jars.DELTA),
        "first pass": partial(_model, FIRST_PASS, loaded),
        "second look": partial(_model, SECOND_LOOK, loaded),
    }
    if "://" in loaded.lake or Path(loaded.lake).expanduser().exists():
        examinations["storage"] = lambda: _storage(Lake.open(loaded.lake))
        examinations["live release"] = lambda: _live_release(Lake.open(loaded.lake))
    else:
        examinations["storage"] = partial(_place_for_a_lake, Path(Lake.at(loaded.lake).location))
    findings = []
    for subject, examine in examinations.items():
        try:
            findings.append(Finding(subject, True, examine()))
        except (RoomlensError, ModelError, OSError, StorageError) as error:
            findings.append(Finding(subject, False, str(error).splitlines()[0]))
    return findings


def _java() -> str:
    java = shutil.which(Path(home, "bin", "java") if (home := os.environ.get("JAVA_HOME")) else "java")
    banner = subprocess.run([java, "-version"], capture_output=True, text=True).stderr if java else ""
    version = re.search(r'version "((\d+)[^"]*)"', banner)
    if not version or version[2] not in ("17", "21"):
        raise RoomlensError(f"Spark needs Java 17 or 21, and found {version[1] if version else 'none'}.")
    return f"{version[1]} at {java}"


def _jars(package: jars.Package) -> str:
    is_here = package.is_installed or package.is_downloaded
    return f"{package.coordinates} {'is here' if is_here else 'will be fetched from Maven Central if it is needed'}"


def _model(encoder: Encoder, settings: Settings) -> str:
    checkpoint = encoder.checkpoint
    if len(list(settings.cache.expanduser().glob(f"networks/{encoder.name}-*.xml"))) > 1:
        return f"{checkpoint.repository} is exported and ready"
    if settings.weights:
        return f"{checkpoint.file(checkpoint.weights_file, settings.weights)} will be exported on first use"
    return f"{checkpoint.repository} will be fetched from the model hub and exported on first use"


def _place_for_a_lake(folder: Path) -> str:
    parent = next(parent for parent in folder.parents if parent.exists())
    if not (parent.is_dir() and os.access(parent, os.W_OK)):
        raise RoomlensError(f"No lake can be made at {folder}, since {parent} is not a writable folder.")
    return f"there is no lake at {folder} yet, and the first run can make one"


def _storage(lake: Lake) -> str:
    lake.store.put(probe := f"{STAGING}/{uuid4().hex}", b"first", mode="create")
    try:
        lake.store.put(probe, b"second", mode="create")
    except AlreadyExistsError:
        pass
    else:
        raise RoomlensError(f"{lake.location} ignores conditional writes, so two runs could overwrite a release.")
    finally:
        lake.delete([probe])
    if not lake.is_remote and (free := shutil.disk_usage(lake.location).free) < _LEAST_FREE_BYTES:
        raise RoomlensError(f"{lake.location} has only {free / 2**20:,.0f} MB free.")
    return f"{lake.location} is writable and honours conditional writes"


def _live_release(lake: Lake) -> str:
    number, release = releases(lake).latest()
    if not release:
        return "none yet"
    files = {file for table in release.tables.values() for file in table.files}
    if missing := sorted(files.difference(lake.paths(TABLE_FILES))):
        raise RoomlensError(f"Release {number} lacks {len(missing):,} of its files, such as {missing[0]}.")
    return f"release {number} has all its {len(files):,} files"
