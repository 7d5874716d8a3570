"""What must hold of each table, beyond the schema, key and references that the plan declares."""

from great_expectations.expectations.expectation import Expectation

from roomlens_expectations.suites import catalogue, exploring, publishing, scoring, text, training, vision

SUITES: dict[str, list[Expectation]] = {
    table: suite
    for branch in (catalogue, text, vision, training, scoring, exploring, publishing)
    for table, suite in branch.SUITES.items()
}
