# Needs Python 3.11 or 3.12, a JDK and, for the tests, a C++ compiler. All else is installed inside this folder.
UV := $(or $(shell command -v uv),.tools/bin/uv)

.PHONY: demo test quick lint docs airflow java

demo: java | $(UV)
	@$(UV) sync --quiet --inexact
	@.venv/bin/roomlens demo

test: java | $(UV)
	$(UV) run --locked --all-extras pytest

quick: | $(UV)
	$(UV) run --locked --all-extras pytest -m "not slow"

lint: | $(UV)
	$(UV) run --locked --all-extras ruff check
	$(UV) run --locked --all-extras ruff format --check
	$(UV) run --locked --all-extras mypy
	$(UV) run --locked --all-extras lint-imports

docs: | $(UV)
	$(UV) run --locked --all-extras python docs/generate.py

airflow: java | $(UV)
	$(UV) run --locked --extra airflow infra/local-airflow.sh

java:
	@java -version >/dev/null 2>&1 || { echo 'Roomlens needs Java 17 or 21: `apt install openjdk-17-jdk` or `brew install openjdk@17`.' >&2; exit 1; }

.tools/bin/uv:
	python3 -m venv .tools && .tools/bin/pip install --quiet uv
