"""What must hold of each table, beyond the schema, key and references that the plan declares."""

from great_expectations.expectations.expectation import Expectation

from roomlens_expectations.suites import catalogue, publishing, text, vision

SUITES: dict[str, list[Expectation]] = catalogue.SUITES | text.SUITES | vision.SUITES | publishing.SUITES
