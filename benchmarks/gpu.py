"""Photos a second of scoring in Keras, from thumbnails to vectors, as several tasks share one GPU.

    KERAS_BACKEND=jax python benchmarks/gpu.py NETWORK.npz FOLDER_OF_THUMBNAILS TASKS...

The network is one that `score_with = "keras"` has left in the cache. Each task is a process, as in Spark.
"""

import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from threading import Barrier

from roomlens_models.inference import photo_vectors

SECONDS = 8


def task(network: Path, thumbnails: list[bytes], everyone: Barrier) -> float:
    photo_vectors(network, thumbnails)
    everyone.wait(timeout=300)
    began, done = time.perf_counter(), 0
    while time.perf_counter() - began < SECONDS:
        done += len(photo_vectors(network, thumbnails))
    return done / (time.perf_counter() - began)


def main(network: Path, folder: Path, task_counts: list[int]) -> None:
    thumbnails, context = [file.read_bytes() for file in sorted(folder.rglob("*.*"))[:64]], get_context("spawn")
    for tasks in task_counts:
        with context.Manager() as manager, ProcessPoolExecutor(tasks, context) as pool:
            everyone = manager.Barrier(tasks)
            rates = [pool.submit(task, network, thumbnails, everyone) for _ in range(tasks)]
            print(f"{tasks} tasks: {sum(rate.result() for rate in rates):.0f} photos/s", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), [int(tasks) for tasks in sys.argv[3:]])
