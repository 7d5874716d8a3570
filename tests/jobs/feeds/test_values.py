import html

import pytest
from hypothesis import given
from hypothesis import strategies as st

from roomlens_jobs.feeds.values import number, plain_text, snake_case, text


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("$1,250.00", 1250),
        ("1.250,00 €", 1250),
        ("1\u202f250", 1250),
        ("CHF 1'250.50", 1250.5),
        ("1.250.000", 1_250_000),
        ("12,50,000", 1_250_000),
        ("2,5", 2.5),
        (".5", 0.5),
        ("£450k", 450_000),
        ("$1.25 million", 1_250_000),
        ("$900/mo", 900),
        ("1.5 baths", 1.5),
        ("4.5E+05", 450_000),
        ("N/A", None),
        (float("nan"), None),
    ],
)
def test_numbers_as_people_write_them(cell, value):
    assert number(cell) == value


@pytest.mark.parametrize("cell", ["POA", "2-3", "2 full, 1 half", "-5", -1, "#DIV/0!", "1,2,3"])
def test_what_is_not_one_number_is_not_guessed(cell):
    with pytest.raises(ValueError, match="not one positive number"):
        number(cell)


def test_a_setting_settles_an_ambiguous_number():
    with pytest.raises(ValueError, match="decimal_mark"):
        number("1.250")
    assert (number("1.250", ","), number("1.250", ".")) == (1250, 1.25)


@given(st.integers(0, 10**11), st.sampled_from(["{}", "${}", "{} EUR"]), st.sampled_from([",.", ".,", " ,"]))
def test_a_price_survives_its_formatting(cents, template, marks):
    written = f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))
    assert number(template.format(written)) == cents / 100


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("<b>The space</b><br />Hot&nbsp;tub &amp;amp; sauna", "The space\nHot tub & sauna"),
        ("<ul><li>Pool</li><li>Gym</li></ul><style>p {}</style>", "Pool\nGym"),
        ("<5 min to town, >2 acres <ask agent>", "<5 min to town, >2 acres <ask agent>"),
        ("bed&notice board", "bed&notice board"),
        ("One_x000D_\r\n\r\nTwo \ud83d", "One\nTwo"),
        ("<p> </p>", None),
    ],
)
def test_descriptions_become_plain_text(cell, words):
    assert plain_text(cell) == words


@given(st.lists(st.text("abcé&'\"", min_size=1), min_size=1))
def test_html_gives_back_its_paragraphs(paragraphs):
    assert plain_text("".join(f"<p>{html.escape(p)}</p>" for p in paragraphs)) == "\n".join(paragraphs)


def test_ids_keep_their_zeros_and_gain_no_decimals():
    assert [text(cell) for cell in ("007", 7.0, 10**18 + 1, {"value": 7})] == ["007", "7", "1000000000000000001", "7"]


def test_a_status_has_one_spelling():
    spellings = ("ActiveUnderContract", "Active Under Contract", "ACTIVE_UNDER_CONTRACT")
    assert set(map(snake_case, spellings)) == {"active_under_contract"}
