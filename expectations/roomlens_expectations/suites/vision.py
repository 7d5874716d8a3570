import great_expectations.expectations as gxe
from great_expectations.expectations.expectation import Expectation


def _has_values(count: int) -> Expectation:
    return gxe.ExpectColumnValueLengthsToEqual(
        column="vector", value=2 * count, description=f"a vector has {count} values"
    )


SUITES: dict[str, list[Expectation]] = {"vectors": [_has_values(1024)], "second_looks": [_has_values(768)]}
