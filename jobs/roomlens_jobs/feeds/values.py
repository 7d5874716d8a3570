"""From cells, as people fill them, to values."""

import html
import math
import re
from decimal import Decimal
from unicodedata import normalize

_NO_VALUE = {"", "null", "NULL", "None", "nan", "NaN", "N/A", "n/a", "#N/A", "\\N"}
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")
_HIDDEN_HTML = re.compile(r"<!--[^>]*-->|<(script|style)\b[^<>]*>[^<]*</\1>", re.IGNORECASE)
_HTML_BREAK = re.compile(r"</?(?:br|p|div|li|ul|ol|h[1-6]|tr|table|hr|blockquote)(?:\s[^<>]*)?/?>", re.IGNORECASE)
# Only tags that HTML has, so that "<5 min to the beach" and "<see agent>" stay.
_HTML_TAG = re.compile(
    r"</?(?:a|b|i|u|s|em|strong|span|font|small|big|su[bp]|img|t[dh]|tbody|thead|html|body|center|o:p)(?:\s[^<>]*)?/?>",
    re.IGNORECASE,
)
# Only with the semicolon: left to itself, `unescape` finds a sign in "bed&notice".
_HTML_ENTITY = re.compile(r"&(?:amp;)*(#?\w+;)")
_CONTROL = re.compile("\x1b\\[[0-9;]*m|[\x01-\x08\x0e-\x1b\x7f\u200b\ufeff]|_x000D_")  # the last is Excel's
_MULTIPLE = {"": 1, "k": 10**3, "thousand": 10**3, "m": 10**6, "mn": 10**6, "mil": 10**6, "million": 10**6}
_NUMBER = re.compile(
    rf"(?P<before>[^\d#]*?)(?P<digits>\d(?:[\d.,'\u2019\s]*\d)?(?:e[+-]?\d\d?)?)"
    rf"\s*(?P<multiple>(?:{'|'.join(filter(None, _MULTIPLE))})\b|)\D*"
)
_LONGEST_NUMBER = 60  # characters
_WRITTEN_WITH = {
    point: re.compile(rf"(?:[1-9]\d{{0,2}}(?:[{group}]\d{{2,3}})*[{group}]\d{{3}}|\d+)(?:[{point}]\d+)?(?:e.+)?")
    for point, group in (".,", ",.")
}
_TRUTH = {
    **dict.fromkeys(("1", "1.0", "true", "t", "yes", "y"), True),
    **dict.fromkeys(("0", "0.0", "false", "f", "no", "n"), False),
}


def text(cell: object) -> str | None:
    """The same text whether the cell came from a CSV, a workbook (where 7 is 7.0) or JSON. None if it is empty."""
    if cell is None:
        return None
    if not isinstance(cell, str):
        if isinstance(cell, dict):
            return text(cell.get("value", cell.get("text")))
        if isinstance(cell, list):
            return ", ".join(filter(None, map(text, cell))) or None
        is_whole = isinstance(cell, float | Decimal) and abs(float(cell)) < 2**53 and cell == int(cell)
        cell = f"{cell:.0f}" if is_whole else str(cell)
    cell = writable(cell).strip()
    return None if cell in _NO_VALUE else cell


def writable(words: str) -> str:
    """Without what UTF-8 cannot hold, such as the half of an emoji that is left where a text was cut."""
    return words.replace("\0", "") if words.isascii() else _UNWRITABLE.sub("", words)


def plain_text(cell: object) -> str | None:
    """Without HTML, and with one line break between lines."""
    if (words := text(cell)) is None:
        return None
    if "&" in words:
        words = _HTML_ENTITY.sub(lambda entity: html.unescape(f"&{entity[1]}"), words)
    if "<" in words:
        words = _HTML_TAG.sub("", _HTML_BREAK.sub("\n", _HIDDEN_HTML.sub("", words)))
    lines = normalize("NFC", _CONTROL.sub("", words)).splitlines()
    return "\n".join(filter(None, (" ".join(line.split()) for line in lines))) or None


def snake_case(words: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", normalize("NFKC", words)))).lower()


def lower_case(name: str) -> str:
    """A phrase or a label as it is kept, however it was typed."""
    return " ".join(name.lower().split())


def squeezed(name: str) -> str:
    """What stays of a name however it is spelt: `MLS #`, `mls_#` and `Mls#` are one."""
    return re.sub(r"[^\w#]|_", "", name).casefold()


def natural_order(name: str) -> str:
    """A key by which `2.jpg` comes before `10.jpg`."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())


def number(cell: object, decimal_mark: str | None = None) -> float | None:
    """The one number in a cell such as `$1,250.00`, `1.250,00 €`, `450k` or `2 Bed`. Else a ValueError."""
    if isinstance(cell, int | float | Decimal) and 0 <= float(cell) < math.inf:
        return float(cell)
    if (words := text(cell)) is None:
        return None
    found = len(words) <= _LONGEST_NUMBER and _NUMBER.fullmatch(normalize("NFKC", words).lower())
    if not found or any(sign in found["before"] for sign in "-(\u2212"):
        raise ValueError("is not one positive number")
    digits = re.sub(r"['\u2019\s]", "", found["digits"])
    if found["before"] in _WRITTEN_WITH:
        digits = f"0{found['before']}{digits}"
    marks = [mark for mark, pattern in _WRITTEN_WITH.items() if pattern.fullmatch(digits)]
    if not marks:
        raise ValueError("is not one positive number")
    # Nobody gives a price to three decimals after a comma, but databases do print 2.000 for two.
    if len(marks) > 1 and "." in digits and not (decimal_mark or found["multiple"]):
        raise ValueError("is ambiguous until feeds.decimal_mark is set")
    mark = decimal_mark if decimal_mark in marks else marks[0]
    amount = Decimal(digits.replace("," if mark == "." else ".", "").replace(",", "."))
    return float(amount * _MULTIPLE[found["multiple"]])


def truth(cell: object) -> bool | None:
    return _TRUTH.get((text(cell) or "").lower())
