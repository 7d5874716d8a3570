"""Airflow runs in its own processes, since importing it rearranges logging and the environment."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from roomlens_jobs.lake import Lake
from roomlens_jobs.plan import STAGES, TABLES, WRITER
from roomlens_jobs.records import find_release

DAGS = Path(__file__).parents[2] / "dags"
DESCRIBE = """
import json, sys
import roomlens_dags as module
print(json.dumps({
    "imported": [name for name in ("pyspark", "tensorflow", "great_expectations") if name in sys.modules],
    "dags": {
        dag.dag_id: {
            "one at a time": dag.max_active_runs == 1 and not dag.catchup,
            "careless": [t.task_id for t in dag.tasks if not (t.retries and t.execution_timeout and t.doc_md)],
            "after": {t.task_id: sorted(t.get_flat_relative_ids(upstream=True)) for t in dag.tasks},
        }
        for dag in vars(module).values() if isinstance(dag, module.DAG)
    },
    "rescores": module.rescore.schedule == module.training.get_task("announce").outlets,
}))
"""

pytestmark = pytest.mark.slow


@pytest.fixture
def run(tmp_path, spark_for_tiny_tables):
    environment = os.environ | {
        "PATH": f"{os.environ['PATH']}{os.pathsep}{Path(sys.executable).parent}",
        "PYSPARK_PYTHON": sys.executable,
        "AIRFLOW_HOME": str(tmp_path / "airflow"),
        "AIRFLOW__CORE__DAGS_FOLDER": str(DAGS),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW_CONN_ROOMLENS_SPARK": json.dumps({"conn_type": "spark", "host": "local[*]"}),
        "ROOMLENS_LAKE": str(tmp_path / "lake"),
        "ROOMLENS_SPARK": json.dumps(spark_for_tiny_tables),
    }

    def python(*arguments):
        command = [sys.executable, *arguments]
        # A failed task would otherwise keep the test waiting through its retries.
        with subprocess.Popen(command, env=environment, cwd=DAGS, stdout=subprocess.PIPE, text=True) as process:
            for line in process.stdout:
                print(last := line, end="")
                if "up_for_retry" in line.lower():
                    process.kill()
        assert process.returncode == 0
        return last

    return python


@pytest.fixture
def spark_for_tiny_tables():
    options = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    return {"spark.sql.shuffle.partitions": 2, "spark.driver.extraJavaOptions": options}


def test_the_dags_follow_the_plan_and_our_policy(run):
    found = json.loads(run("-c", DESCRIBE))
    dags = {name.removeprefix("roomlens_"): dag for name, dag in found["dags"].items()}
    assert (found["imported"], found["rescores"]) == ([], True)
    assert list(dags) == ["daily", "training", "rescore", "cleanup"]
    assert all(dag["one at a time"] and not dag["careless"] for dag in dags.values())

    daily, training, rescore = (dags[name]["after"] for name in ("daily", "training", "rescore"))
    for stage in STAGES.values():
        assert {WRITER[table].name for table in stage.inputs} <= set(daily[stage.name])
        assert (stage.name in training["announce"]) == (stage.cadence == "weekly")
    assert set(daily["publish"]) == {*STAGES, "pin_catalogue"} - {"publish"}
    assert {"score_rooms", "find_mentions"} <= set(rescore["publish"])
    assert "embed" not in rescore


def test_the_dags_publish_what_roomlens_run_does(run, sample_feed, sample_lake, tmp_path):
    run("-m", "airflow", "db", "migrate")
    run("-m", "airflow", "dags", "test", "roomlens_daily", "--conf", json.dumps({"feeds": [str(sample_feed)]}))
    run("-m", "airflow", "dags", "test", "roomlens_training")
    run("-m", "airflow", "dags", "test", "roomlens_cleanup")

    (_, by_airflow), (_, by_run) = (find_release(Lake.open(str(lake))) for lake in (tmp_path / "lake", sample_lake))
    timeless = tuple(name for name in by_run.content if "timestamp" not in TABLES[name].schema)
    assert by_airflow.digests(timeless) == by_run.digests(timeless)
    assert by_airflow.tables["collections"].rows > 0
