import great_expectations.expectations as gxe
from great_expectations.expectations.expectation import Expectation

SUITES: dict[str, list[Expectation]] = {
    "stage_runs": [
        gxe.ExpectTableRowCountToBeBetween(min_value=1, description="some stage has run"),
        gxe.ExpectColumnValuesToBeBetween(column="rows_reused", min_value=0, description="rows_reused is a count"),
    ],
    "checks": [gxe.ExpectTableRowCountToBeBetween(min_value=1, description="some check has run")],
}
