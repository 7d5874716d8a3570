"""Outcomes as a Great Expectations Data Docs page, with a section for each table."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from html import escape

from great_expectations import __version__
from great_expectations.core import ExpectationSuiteValidationResult, ExpectationValidationResult, RunIdentifier
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration
from great_expectations.render.renderer import ValidationResultsPageRenderer
from great_expectations.render.view import DefaultJinjaPageView

from roomlens_expectations.audit import Outcome

# The stock page loads scripts, styles and a counted logo from other hosts. This one stands alone and calls nobody.
_HEAD = """<head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
html body { font: 15px/1.5 system-ui, sans-serif; max-width: 70rem; margin: 2rem auto; padding: 0 1rem }
nav, footer, img, .modal, .collapse, [data-toggle=collapse], .col-lg-2 { display: none !important }
a { color: inherit; text-decoration: none; pointer-events: none }
table { border-collapse: collapse; width: 100% } h5 { font-size: 1.2rem; margin: 1.5rem 0 .5rem }
td, th { border-top: 1px solid #ddd; padding: .3rem .6rem; text-align: left }
.fa-check-circle::before { content: "✓ "; color: green } .fa-times::before { content: "✗ "; color: red }
</style>"""


def render_page(title: str, at: datetime, outcomes: Mapping[str, Sequence[Outcome]]) -> str:
    results = [_result(table, outcome) for table, found in outcomes.items() for outcome in found]
    passed = sum(bool(result.success) for result in results)
    validation = ExpectationSuiteValidationResult(
        success=passed == len(results),
        results=results,
        suite_name=title,
        statistics={
            "evaluated_expectations": len(results),
            "successful_expectations": passed,
            "unsuccessful_expectations": len(results) - passed,
            "success_percent": 100 * passed / len(results),
        },
        meta={"run_id": RunIdentifier(title, at), "great_expectations_version": __version__},
    )
    page: str = DefaultJinjaPageView().render(ValidationResultsPageRenderer().render(validation))
    return page.replace("<head>", _HEAD, 1)


def _result(table: str, outcome: Outcome) -> ExpectationValidationResult:
    """The renderer groups by column and prints the description, so any type with an observed value carries a check."""
    configuration = ExpectationConfiguration(
        "expect_column_max_to_be_between", {"column": table, "min_value": 0}, description=_as_text(outcome.name)
    )
    observed = "<br>".join(map(_as_text, [outcome.observed or "", *outcome.sample]))
    return ExpectationValidationResult(outcome.passed, configuration, result={"observed_value": observed})


def _as_text(text: str) -> str:
    """The renderer escapes nothing, and reads `$` as the start of a placeholder."""
    return escape(text).replace("$", "&#36;")
