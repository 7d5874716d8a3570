#!/usr/bin/env bash
# Writes infra/.env, with a random value for each secret that compose.yaml asks for. An existing file is left alone.
set -euo pipefail -o noclobber
umask 077
for name in POSTGRES_PASSWORD S3_ACCESS_KEY S3_SECRET_KEY AIRFLOW_JWT_SECRET AIRFLOW_API_SECRET; do
    echo "$name=$(openssl rand -hex 32)"
done >"$(dirname "$0")/.env"
