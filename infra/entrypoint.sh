#!/usr/bin/env bash
# Kubernetes starts an executor with the argument `executor`, and describes it in variables. All else is a command.
set -euo pipefail
[[ ${1-} == executor ]] || exec "$@"

java_options=()
for name in $(compgen -v SPARK_JAVA_OPT_ | sort -V); do
    java_options+=("${!name}")
done
exec java "${java_options[@]}" "-Xms$SPARK_EXECUTOR_MEMORY" "-Xmx$SPARK_EXECUTOR_MEMORY" -cp "$SPARK_HOME/jars/*" \
    org.apache.spark.scheduler.cluster.k8s.KubernetesExecutorBackend \
    --driver-url "$SPARK_DRIVER_URL" --executor-id "$SPARK_EXECUTOR_ID" --cores "$SPARK_EXECUTOR_CORES" \
    --app-id "$SPARK_APPLICATION_ID" --hostname "$SPARK_EXECUTOR_POD_IP" \
    --resourceProfileId "$SPARK_RESOURCE_PROFILE_ID" --podName "$SPARK_EXECUTOR_POD_NAME"
