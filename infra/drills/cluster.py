"""Run on a Spark standalone cluster on loopback, with the lake and the feed on S3, and kill a worker midway."""

import json
import logging
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any
from urllib.request import urlopen

import boto3
import pyspark
from moto.server import ThreadedMotoServer
from rig import QUICK_JVM, Rig, kill, require, wait_for

from roomlens_jobs.lake import Lake

HOST = "127.0.0.1"


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def start_s3(stack: ExitStack, folders: dict[str, Path]) -> None:
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer(HOST, port := free_port(), verbose=False)
    server.start()
    stack.callback(server.stop)
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(AWS_ENDPOINT_URL=f"http://{HOST}:{port}", AWS_REGION="us-east-1", AWS_ALLOW_HTTP="true")
    os.environ.update(AWS_ACCESS_KEY_ID="drill", AWS_SECRET_ACCESS_KEY="drill", AWS_EC2_METADATA_DISABLED="true")
    boto3.client("s3", "us-east-1", endpoint_url=os.environ["AWS_ENDPOINT_URL"]).create_bucket(Bucket="drill")
    for prefix, folder in folders.items():
        for file in (file for file in folder.rglob("*") if file.is_file()):
            Lake("s3://drill").write(f"{prefix}/{file.relative_to(folder)}", file.read_bytes())


def start_daemon(stack: ExitStack, log: Path, role: str, *arguments: object) -> subprocess.Popen[bytes]:
    command = [Path(pyspark.__file__).parent / "bin" / "spark-class", f"org.apache.spark.deploy.{role}", "--host", HOST]
    output = stack.enter_context(log.open("w"))
    daemon = subprocess.Popen([*map(str, [*command, *arguments])], stdout=output, stderr=output, start_new_session=True)
    stack.callback(kill, daemon)
    return daemon


def master_status(port: int) -> dict[str, Any]:
    with suppress(OSError, ValueError), urlopen(f"http://{HOST}:{port}/json/") as response:
        return dict(json.load(response))
    return {}


def main(rig: Rig) -> None:
    os.environ.update(SPARK_LOCAL_IP=HOST, PYSPARK_PYTHON=sys.executable, SPARK_DAEMON_JAVA_OPTS=QUICK_JVM)
    os.environ["SPARK_MASTER_OPTS"] = "-Dspark.master.rest.enabled=false"
    with ExitStack() as stack:
        start_s3(stack, {"lake": rig.folder / "before", "sample": rig.feed})
        port, page = free_port(), free_port()
        address, lake = f"spark://{HOST}:{port}", Lake("s3://drill/lake")
        master = start_daemon(stack, rig.folder / "master.log", "master.Master", "--port", port, "--webui-port", page)
        wait_for(lambda: bool(master_status(page)), master)
        size = ("--cores", 1, "--memory", "2g", "--webui-port", 0, "--work-dir")
        workers = [
            start_daemon(stack, rig.folder / f"{name}.log", "worker.Worker", *size, rig.folder / name, address)
            for name in ("worker-1", "worker-2")
        ]
        wait_for(lambda: master_status(page).get("aliveworkers") == 2, master)

        spark = {
            "spark.master": address,
            "spark.driver.host": HOST,
            "spark.ui.enabled": False,
            "spark.executor.extraJavaOptions": QUICK_JVM,
        }
        known = set(lake.paths("tables/vectors"))
        run = rig.start(lake.location, "s3://drill/sample", spark=spark)
        stack.callback(kill, run)

        def is_embedding() -> bool:
            time.sleep(0.3)
            listed = boto3.client("s3", "us-east-1").list_objects_v2(Bucket="drill", Prefix="lake/tables/vectors/")
            return any(found["Key"].removeprefix("lake/") not in known for found in listed["Contents"])

        wait_for(is_embedding, run)
        require(master_status(page)["coresused"] == 2, "the run was not on both workers")
        kill(workers[0])
        print("Killed a worker and its executor while embed was writing.", flush=True)
        require(run.wait() == 0, "the run did not survive the loss of a worker")
        require(master_status(page)["aliveworkers"] == 1, "the master never missed the worker")
        # The photos' addresses differ, since the undisturbed run read them from a folder.
        require(rig.live_state(lake.location, ignoring="`uri`") == "after", "nothing was published")
    print("PASSED: the tables equal those of an undisturbed run on one machine.")


if __name__ == "__main__":
    main(Rig.from_arguments())
