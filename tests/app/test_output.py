import csv
import io
import json
from decimal import Decimal

from hypothesis import given
from hypothesis import strategies as st

from roomlens.output import Format, print_rows, write_csv


@given(st.text(st.characters(exclude_characters="\0", codec="utf-8")))
def test_text_in_a_csv_comes_back_whole_and_never_as_a_formula(text):
    file = io.StringIO(newline="")
    write_csv(["text", "number"], [(text, -1)], file)
    _, (cell, number) = csv.reader(io.StringIO(file.getvalue(), newline=""))
    assert cell in (text, f"'{text}")
    assert not cell.startswith(("=", "+", "-", "@"))
    assert number == "-1"


def test_json_is_exact_and_valid(capsys):
    print_rows(["text", "sum", "odd", "rooms"], [("=1+1", Decimal(7), float("nan"), ["a"])], Format.JSON)
    assert json.loads(capsys.readouterr().out) == [{"text": "=1+1", "sum": 7, "odd": None, "rooms": ["a"]}]


def test_a_table_shows_markup_as_text_and_drops_terminal_escapes(capsys):
    print_rows(["[b]name"], [("[red]x[/red]\x1b[2J",)], Format.TABLE)
    shown = capsys.readouterr().out
    assert "[b]name" in shown
    assert "[red]x[/red]" in shown
    assert "\x1b" not in shown
