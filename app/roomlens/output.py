"""Rows as a table for people, or as CSV or JSON for programs."""

import csv
import json
import math
import re
import sys
from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from itertools import islice
from typing import TYPE_CHECKING, Any, TextIO

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

if TYPE_CHECKING:
    import pyarrow as pa

Row = Sequence[Any]

_TABLE_ROWS = 1000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]+")


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def print_arrow(rows: "pa.Table | pa.RecordBatchReader", format: Format) -> None:
    batches = rows.to_batches() if hasattr(rows, "to_batches") else rows
    values = (row for batch in batches for row in zip(*(column.to_pylist() for column in batch.columns), strict=True))
    print_rows(rows.schema.names, values, format)


def print_records(records: list[dict[str, Any]], format: Format) -> None:
    print_rows(list(records[0]) if records else [], (list(record.values()) for record in records), format)


def print_rows(columns: list[str], rows: Iterable[Row], format: Format) -> None:
    {Format.TABLE: _write_table, Format.CSV: write_csv, Format.JSON: _write_json}[format](columns, rows, sys.stdout)


def write_csv(columns: list[str], rows: Iterable[Row], file: TextIO) -> None:
    writer = csv.writer(file)
    writer.writerow(map(_csv_cell, columns))
    writer.writerows(map(_csv_cell, row) for row in rows)


def plain(text: str) -> str:
    """Text that cannot steer a terminal."""
    return _CONTROL_CHARACTERS.sub(" ", text)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        return f"'{value}"  # or a spreadsheet would run it
    if isinstance(value, list | dict | bool):
        return _json(value)
    return value.hex() if isinstance(value, bytes) else value


def _write_json(columns: list[str], rows: Iterable[Row], file: TextIO) -> None:
    file.write("[")
    for index, row in enumerate(rows):
        file.write(("," if index else "") + "\n" + _json(dict(zip(columns, row, strict=True))))
    file.write("\n]\n")


def _json(value: Any) -> str:
    return json.dumps(_jsonable(value), ensure_ascii=False, default=str)


def _jsonable(value: Any) -> Any:
    match value:
        case dict():
            return {key: _jsonable(item) for key, item in value.items()}
        case list() | tuple():
            return [_jsonable(item) for item in value]
        case float() if not math.isfinite(value):
            return None
        case Decimal():  # what DuckDB's sums are
            return int(value) if value == int(value) else float(value)
        case datetime():
            return value.isoformat()
        case bytes():
            return value.hex()
    return value


def _write_table(columns: list[str], rows: Iterable[Row], file: TextIO) -> None:
    shown = list(islice(rows, _TABLE_ROWS + 1))
    numeric = {i for row in shown for i, value in enumerate(row) if type(value) in (int, float, Decimal)}
    headers = (
        Column(Text(plain(name)), justify="right" if i in numeric else "left", overflow="fold")
        for i, name in enumerate(columns)
    )
    table = Table(*headers, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in shown[:_TABLE_ROWS]:
        table.add_row(*(Text(plain(_table_cell(value))) for value in row))
    Console(file=file, width=None if file.isatty() else 200).print(table)
    if len(shown) > _TABLE_ROWS:
        print(f"The first {_TABLE_ROWS:,} rows. --format csv or json gives them all.", file=sys.stderr)


def _table_cell(value: Any) -> str:
    match value:
        case None:
            return ""
        case float():
            return f"{value:.4g}" if abs(value) < 1000 else f"{value:.2f}"
        case datetime():
            return f"{value:%Y-%m-%d %H:%M:%S}"
        case list():
            return ", ".join(map(_table_cell, value))
        case tuple():  # one entry of a map
            return ": ".join(map(_table_cell, value))
        case bytes():
            return f"{len(value)} bytes"
    return str(value)
