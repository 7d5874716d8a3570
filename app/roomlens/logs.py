"""Spark's and TensorFlow's chatter goes to a file, so that the terminal shows only what people need."""

import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from datetime import UTC, datetime
from pathlib import Path

from rich.console import Console

from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.settings import Settings
from roomlens_models.errors import ModelError

_STANDARD_ERROR = 2


@contextmanager
def quiet(settings: Settings) -> Iterator[Console]:
    """Send all output to a new log file, and yield a console that still reaches the terminal.

    The file descriptor itself is redirected, since the JVM and native libraries write straight to it.
    """
    file = _new_log(settings)
    sys.stderr.flush()
    with os.fdopen(os.dup(_STANDARD_ERROR), "w") as terminal, file.open("a", buffering=1) as log:
        os.dup2(log.fileno(), _STANDARD_ERROR)
        try:
            with redirect_stdout(log), redirect_stderr(log):
                yield Console(file=terminal, markup=False, highlight=False, emoji=False, soft_wrap=True)
        except (RoomlensError, ModelError):
            raise
        except Exception as error:
            traceback.print_exc(file=log)
            raise RoomlensError(f"{_root_cause(error)}\nThe whole log is in {file}") from error
        finally:
            os.dup2(terminal.fileno(), _STANDARD_ERROR)


def _new_log(settings: Settings) -> Path:
    folder = settings.cache.expanduser() / "logs"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{datetime.now(UTC):%Y-%m-%dT%H%M%S}-{os.getpid()}.log"


def _root_cause(error: Exception) -> str:
    """Spark wraps a failure in stack traces. The line that matters is the last that names an error."""
    lines = str(error).strip().splitlines() or [""]
    named = [line for line in lines if not line[:1].isspace() and ("Error: " in line or "Exception: " in line)]
    return (named[-1] if named else f"{type(error).__name__}: {lines[0]}")[:500]
