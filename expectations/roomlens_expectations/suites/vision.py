import great_expectations.expectations as gxe
from great_expectations.expectations.expectation import Expectation

SUITES: dict[str, list[Expectation]] = {
    "vectors": [
        gxe.ExpectColumnValueLengthsToEqual(column="vector", value=2048, description="a vector has 1,024 values")
    ],
}
