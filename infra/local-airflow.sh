#!/usr/bin/env bash
# Airflow with the DAGs loaded, for this machine alone. Not `airflow standalone`, which serves logs on every interface.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
port=${AIRFLOW_PORT:-8080}

export AIRFLOW_HOME=${AIRFLOW_HOME:-$root/.airflow}
export AIRFLOW__CORE__DAGS_FOLDER=$root/dags AIRFLOW__CORE__LOAD_EXAMPLES=false AIRFLOW__CORE__PARALLELISM=2
export AIRFLOW__API__BASE_URL=http://127.0.0.1:$port
export AIRFLOW_CONN_ROOMLENS_SPARK=${AIRFLOW_CONN_ROOMLENS_SPARK:-'{"conn_type": "spark", "host": "local[*]"}'}
export ROOMLENS_LAKE=${ROOMLENS_LAKE:-$PWD/lake}

mkdir -p "$AIRFLOW_HOME" && chmod 700 "$AIRFLOW_HOME"
echo '*' >"$AIRFLOW_HOME/.gitignore"
airflow db migrate >"$AIRFLOW_HOME/migrate.log"

trap 'kill $(jobs -p) 2>/dev/null; wait' EXIT
airflow api-server --host 127.0.0.1 --port "$port" >"$AIRFLOW_HOME/api-server.log" 2>&1 &
airflow dag-processor >"$AIRFLOW_HOME/dag-processor.log" 2>&1 &
{
    # A task that starts before the API listens fails, and waits minutes for its retry.
    until (: </dev/tcp/127.0.0.1/"$port") 2>/dev/null; do sleep 1; done
    exec airflow scheduler --skip-serve-logs
} >"$AIRFLOW_HOME/scheduler.log" 2>&1 &
echo "Airflow is starting at $AIRFLOW__API__BASE_URL (Ctrl+C stops it). The lake is $ROOMLENS_LAKE."
echo "Sign in as admin, with the password in $AIRFLOW_HOME/simple_auth_manager_passwords.json.generated"
wait -n
echo "Part of Airflow has stopped. Its log is in $AIRFLOW_HOME." >&2
exit 1
