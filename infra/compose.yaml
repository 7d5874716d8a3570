# Airflow on PostgreSQL, a Spark master with two workers, and object storage.
#   infra/make-secrets.sh && FEEDS=/your/feeds docker compose -f infra/compose.yaml up --build
# Only Airflow, behind its login, is published, and only to this machine.
name: roomlens

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: ${S3_ACCESS_KEY:?run infra/make-secrets.sh}
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET_KEY:?run infra/make-secrets.sh}

x-lake: &lake
  <<: *s3-keys
  ROOMLENS_LAKE: s3://roomlens/lake
  AWS_ENDPOINT_URL: http://storage:8333
  AWS_ALLOW_HTTP: "true"
  AWS_REGION: us-east-1

x-roomlens: &roomlens
  image: roomlens
  pull_policy: never
  restart: unless-stopped
  environment: *lake
  volumes:
    - &feeds ${FEEDS:?name the folder of feeds}:/feeds:ro

x-airflow: &airflow
  <<: *roomlens
  environment:
    <<: *lake
    AIRFLOW__DATABASE__SQL_ALCHEMY_CONN: postgresql+psycopg://airflow:${POSTGRES_PASSWORD:?}@postgres/airflow
    AIRFLOW__CORE__EXECUTION_API_SERVER_URL: http://airflow:8080/execution/
    AIRFLOW__CORE__PARALLELISM: "4"
    AIRFLOW__API_AUTH__JWT_SECRET: ${AIRFLOW_JWT_SECRET:?run infra/make-secrets.sh}
    AIRFLOW__API__SECRET_KEY: ${AIRFLOW_API_SECRET:?run infra/make-secrets.sh}
    AIRFLOW_CONN_ROOMLENS_SPARK: '{"conn_type": "spark", "host": "spark://spark-master:7077"}'
    ROOMLENS_SPARK: '{"spark.driver.host": "scheduler", "spark.driver.memory": "4g", "spark.executor.memory": "4g"}'
  volumes:
    - *feeds
    - airflow:/opt/airflow
  depends_on:
    migrate: { condition: service_completed_successfully }
    bucket: { condition: service_completed_successfully }

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: airflow
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run infra/make-secrets.sh}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck: { test: [CMD, pg_isready, -U, airflow], interval: 5s, retries: 20 }

  storage:
    image: chrislusf/seaweedfs:4.00
    restart: unless-stopped
    command: server -s3 -dir=/data
    environment: *s3-keys
    volumes: [storage:/data]

  bucket:
    image: amazon/aws-cli:2.22.0
    restart: on-failure
    entrypoint: [sh, -c, aws s3api head-bucket --bucket roomlens || aws s3 mb s3://roomlens]
    environment: *lake
    depends_on: [storage]

  spark-master:
    <<: *roomlens
    build: { context: .., dockerfile: infra/Dockerfile }
    command: spark-class org.apache.spark.deploy.master.Master --host spark-master

  spark-worker:
    <<: *roomlens
    command: spark-class org.apache.spark.deploy.worker.Worker --cores 2 --memory 6g spark://spark-master:7077
    deploy: { replicas: 2 }
    depends_on: [spark-master]

  migrate:
    <<: *airflow
    restart: "no"
    command: airflow db migrate
    depends_on:
      postgres: { condition: service_healthy }

  airflow:
    <<: *airflow
    command: airflow api-server
    ports: ["127.0.0.1:8080:8080"]

  scheduler:
    <<: *airflow
    command: airflow scheduler

  dag-processor:
    <<: *airflow
    command: airflow dag-processor

volumes:
  airflow:
  postgres:
  storage:
