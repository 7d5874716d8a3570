# One image for Airflow, the Spark master, workers and executors. From the repository root:
#   docker build -f infra/Dockerfile -t roomlens .
FROM python:3.11-slim-bookworm

# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends openjdk-17-jre-headless procps tini \
    && rm -rf /var/lib/apt/lists/* \
    && pip install --no-cache-dir "uv==0.14.*" \
    && useradd --create-home --uid 1000 roomlens \
    && install -d -o roomlens /opt/roomlens /opt/airflow
USER 1000
WORKDIR /opt/roomlens
ENV PATH=/opt/roomlens/.venv/bin:$PATH \
    SPARK_HOME=/opt/roomlens/.venv/lib/python3.11/site-packages/pyspark \
    PYSPARK_PYTHON=/opt/roomlens/.venv/bin/python \
    ROOMLENS_CACHE=/opt/roomlens/cache \
    AIRFLOW_HOME=/opt/airflow \
    AIRFLOW__CORE__DAGS_FOLDER=/opt/roomlens/dags \
    AIRFLOW__CORE__LOAD_EXAMPLES=false

COPY --chown=1000 . .
RUN uv sync --locked --no-dev --no-cache --extra airflow && python infra/bake.py

ENTRYPOINT ["tini", "--", "/opt/roomlens/infra/entrypoint.sh"]
CMD ["roomlens", "doctor"]
