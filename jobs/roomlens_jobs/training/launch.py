"""Starting the workers: in this process, on this machine, over SSH, or as Spark tasks."""

import ctypes
import os
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from typing import IO

from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.settings.training import TrainingSettings
from roomlens_models.training import rank
from roomlens_models.training.workspace import CHECKPOINT, PROGRESS, Workspace

_PR_SET_PDEATHSIG = 1


class WorkerError(RoomlensError):
    """A worker failed, and the others were stopped."""


def require_horovod(settings: TrainingSettings) -> None:
    if settings.needs_horovod and not (find_spec("horovod") and find_spec("petastorm")):
        raise RoomlensError(
            "Several workers need Horovod and Petastorm. In a checkout of Roomlens, `uv sync --extra horovod` "
            "builds them; it takes a C++ compiler and some minutes. One worker needs neither."
        )


def launch(workspace: Workspace, settings: TrainingSettings, notify: Callable[[str], None]) -> None:
    """Train until the workspace holds a trained model."""
    command = [sys.executable, "-m", rank.__name__, workspace.location]
    try:
        with _relaying_progress(workspace, notify):
            if settings.on_spark:
                _on_spark(workspace, settings.ranks)
            elif settings.hosts:
                _on_hosts(command, settings.ranks, settings.hosts)
            elif settings.ranks > 1:
                on_this_machine(command, settings.ranks)
            else:
                _in_this_process(workspace)
    except WorkerError as error:
        carries_on = "carries on from the last checkpoint" if workspace.exists(CHECKPOINT) else "starts it again"
        raise WorkerError(f"{error}\nTraining has stopped. `roomlens train --resume` {carries_on}.") from error


def on_this_machine(command: Sequence[str], workers: int) -> None:
    """What `horovodrun` does, but on the loopback interface: its own rendezvous is open to the whole network."""
    from horovod.runner.common.util.hosts import get_host_assignments, parse_hosts
    from horovod.runner.gloo_run import create_run_env_vars, create_slot_env_vars
    from horovod.runner.http.http_server import RendezvousHandler, RendezvousHTTPServer

    slots = get_host_assignments(parse_hosts(f"localhost:{workers}"), workers)
    with ExitStack() as stack:
        rendezvous = stack.enter_context(RendezvousHTTPServer(("127.0.0.1", 0), RendezvousHandler, verbose=0))
        rendezvous.init(slots)
        threading.Thread(target=rendezvous.serve_forever, daemon=True).start()
        stack.callback(rendezvous.shutdown)
        shared = create_run_env_vars("127.0.0.1", ["lo"], str(rendezvous.server_port)) | {"OPENBLAS_NUM_THREADS": "1"}
        processes = [stack.enter_context(_started(command, shared | create_slot_env_vars(slot))) for slot in slots]
        _wait({f"Worker {number}": process for number, process in enumerate(processes)})


def _on_hosts(command: Sequence[str], workers: int, hosts: str) -> None:
    horovodrun = [sys.executable, "-m", "horovod.runner.launch", "--gloo", "-np", str(workers), "-H", hosts]
    with _started([*horovodrun, *command], {}) as process:
        _wait({"horovodrun": process})


def _on_spark(workspace: Workspace, workers: int) -> None:
    import horovod.spark

    try:
        horovod.spark.run(rank.train_as_rank, (workspace.location,), num_proc=workers, use_gloo=True)
    except Exception as error:  # Horovod raises the base class
        raise WorkerError(" ".join(str(error).split())) from error


def _in_this_process(workspace: Workspace) -> None:
    from roomlens_models.training.loop import Trainer
    from roomlens_models.training.team import Team

    Trainer(workspace, Team()).fit()


Started = tuple["subprocess.Popen[bytes]", IO[str]]  # a process, and the file that takes its output


@contextmanager
def _started(command: Sequence[str], variables: dict[str, str]) -> Iterator[Started]:
    """A process that outlives neither the block nor, should it be killed, this process."""
    prctl = ctypes.CDLL(None).prctl
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        process = subprocess.Popen(
            command,
            env=os.environ | variables,
            stdout=output,
            stderr=output,
            preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
        )
        try:
            yield process, output
        finally:
            process.kill()
            process.wait()
            output.seek(0)
            sys.stderr.write(output.read())


def _wait(started: dict[str, Started]) -> None:
    """Until all have ended well, or one has not."""
    while True:
        codes = {name: code for name, (process, _) in started.items() if (code := process.poll()) is not None}
        # The others fail too once one is gone, so a signal is the likeliest cause.
        if failed := sorted((code, name) for name, code in codes.items() if code):
            code, name = failed[0]
            if code < 0:
                hint = ", as when memory runs out" if code == -signal.SIGKILL else ""
                raise WorkerError(f"{name} was killed by {signal.Signals(-code).name}{hint}.")
            output = started[name][1]
            output.seek(0)
            errors = [line.strip() for line in output if "Error: " in line] or [f"exit code {code}"]
            raise WorkerError(f"{name} failed: {errors[-1][:500]}")
        if len(codes) == len(started):
            return
        time.sleep(0.2)


@contextmanager
def _relaying_progress(workspace: Workspace, notify: Callable[[str], None]) -> Iterator[None]:
    ended = threading.Event()

    def relay() -> None:
        shown = None
        while not ended.wait(2):
            if workspace.exists(PROGRESS) and (line := workspace.read(PROGRESS).decode()) != shown:
                notify(shown := line)

    workspace.delete(PROGRESS)
    thread = threading.Thread(target=relay, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
