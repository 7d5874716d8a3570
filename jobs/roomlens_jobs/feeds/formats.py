"""From a file to records, one at a time, whatever its format."""

import codecs
import csv
import gzip
import io
import json
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice, zip_longest
from pathlib import PurePath
from typing import IO, Any, NamedTuple, cast

import ijson  # type: ignore[import-untyped]
import pyarrow as pa
import pyarrow.parquet as pq
from python_calamine import CalamineError, CalamineWorkbook

from roomlens_jobs.errors import FeedError
from roomlens_jobs.feeds.columns import Columns
from roomlens_jobs.feeds.storage import open_file
from roomlens_jobs.feeds.values import squeezed, text

_CSV, _JSON, _JSON_LINES = (".csv", ".tsv", ".psv", ".tab", ".txt"), (".json",), (".jsonl", ".ndjson")
_PARQUET, _WORKBOOK = (".parquet",), (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_SEPARATORS = ",;\t|"
_HEADER_WITHIN = 50  # rows
# The keys under which APIs put a page's records.
_PAGE_KEYS = ("value", "bundle", "listings", "properties", "results", "data", "items", "homes", "records")

csv.field_size_limit(16 * 2**20)


class Record(NamedTuple):
    place: str  # such as "line 7"
    cells: dict[str, Any]
    fault: str | None = None  # why there are no cells


@dataclass(frozen=True)
class Sheet:
    name: str  # the file's, and the sheet's if it is one of several
    records: Iterator[Record]
    is_json: bool = False  # so a record leaves out what it does not have


def split_extension(name: str) -> tuple[str, str]:
    path = PurePath(name[:-3] if name.lower().endswith(".gz") else name)
    return path.stem, path.suffix.lower()


def is_table(name: str) -> bool:
    return split_extension(name)[1] in _CSV + _JSON + _JSON_LINES + _PARQUET + _WORKBOOK


@contextmanager
def open_sheets(address: str, name: str, columns: Columns, encoding: str) -> Iterator[list[Sheet]]:
    """A file's tables. Whatever goes wrong in reading them becomes a FeedError that names the file."""
    extension = split_extension(name)[1]
    try:
        with open_file(address) as stored:
            file = cast(IO[bytes], gzip.GzipFile(fileobj=stored)) if name.lower().endswith(".gz") else stored
            if extension in _WORKBOOK:
                yield _workbook(file, name, columns)
            elif extension in _PARQUET:
                yield [Sheet(name, _parquet(file))]
            elif extension in _JSON + _JSON_LINES:
                yield [Sheet(name, _json(file) if extension in _JSON else _json_lines(file), is_json=True)]
            else:
                yield [Sheet(name, _csv(io.TextIOWrapper(file, encoding, newline=""), columns))]
    except UnicodeError as error:
        advice = ", or set feeds.encoding to its encoding, such as cp1252 or utf-16" if extension in _CSV else ""
        expected = encoding.removesuffix("-sig").upper() if extension in _CSV else "UTF-8"
        raise FeedError(f"{address} is not {expected} text. Save it as UTF-8{advice}.") from error
    except ijson.JSONError as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else str(error)
        raise FeedError(f"{address} is not valid UTF-8 JSON: {' '.join(cause.split()[:30])}") from error
    except (OSError, EOFError, zlib.error, csv.Error, CalamineError, pa.ArrowInvalid) as error:
        raise FeedError(f"{address} cannot be read: {error}") from error


def _csv(file: Iterator[str], columns: Columns) -> Iterator[Record]:
    """The header is the line, and the separator the one, that gives the most names of columns."""
    top = list(islice(file, _HEADER_WITHIN))
    if any("\0" in line for line in top[:1]):
        raise UnicodeError
    trials = [(at, separator) for at, line in enumerate(top) if line.strip() for separator in _SEPARATORS]

    def merit(trial: tuple[int, str]) -> tuple[int, int, int]:
        cells = next(csv.reader([top[trial[0]]], delimiter=trial[1], skipinitialspace=True))
        return len(columns.known(cells)), -trial[0], len(cells)

    above, separator = max(trials, key=merit, default=(0, ","))
    return _under_header(_csv_rows(chain(top[above:], file), separator, above), columns)


def _csv_rows(lines: Iterator[str], separator: str, above: int) -> Iterator[tuple[str, Sequence[object] | None]]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        line = above + reader.line_num + 1
        try:
            yield f"line {line}", next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if above + reader.line_num > line:  # nobody can tell how many rows the quote has swallowed
                raise csv.Error(f"a quote that opens in line {line} is not properly closed ({error})") from error
            yield f"line {line}", None


def _workbook(file: IO[bytes], name: str, columns: Columns) -> list[Sheet]:
    book = CalamineWorkbook.from_filelike(file)

    def records(title: str) -> Iterator[Record]:
        rows = book.get_sheet_by_name(title, load_merged_cells=False).to_python(skip_empty_area=False)
        above = max(range(len(rows[:_HEADER_WITHIN])), key=lambda at: len(columns.known(rows[at])), default=0)
        yield from _under_header(((f"row {at}", row) for at, row in enumerate(rows[above:], above + 1)), columns)

    return [Sheet(f"{name} [{title}]" if book.sheet_names[1:] else name, records(title)) for title in book.sheet_names]


def _under_header(rows: Iterator[tuple[str, Sequence[object] | None]], columns: Columns) -> Iterator[Record]:
    titles = next(rows, ("", None))[1] or []
    header = [text(title) or f"column {at}" for at, title in enumerate(titles, 1)]
    if twice := [name for name, count in Counter(map(squeezed, columns.known(header))).items() if count > 1]:
        raise csv.Error(f"two columns are called {twice[0]}. Rename or remove one.")
    for place, row in rows:
        if row is None:
            yield Record(place, {}, "has a stray quote")
        elif row == titles or not any(str(cell).strip() for cell in row):
            continue  # files that were joined repeat the header
        elif any(row[len(header) :]) or len(row) == 1 < len(header):
            yield Record(place, {}, f"has {len(row)} cells under a header of {len(header)}")
        else:
            yield Record(place, dict(zip_longest(header, row[: len(header)])))


def _parquet(file: IO[bytes]) -> Iterator[Record]:
    rows = chain.from_iterable(batch.to_pylist() for batch in pq.ParquetFile(file).iter_batches(2048))
    return (Record(f"row {at}", row) for at, row in enumerate(rows, 1))


def _json(file: IO[bytes]) -> Iterator[Record]:
    """A list of records, a page that holds one, or one record after another."""
    start = len(codecs.BOM_UTF8) if file.read(3) == codecs.BOM_UTF8 else 0
    file.seek(start)
    lists = (path for path, event, _ in islice(ijson.parse(file, multiple_values=True), 1000) if event == "start_array")
    path = next((path for path in lists if not path or path.lower() in _PAGE_KEYS), None)
    file.seek(start)
    items = ijson.items(file, "" if path is None else f"{path}.item".lstrip("."), multiple_values=True)
    for at, item in enumerate(items, 1):
        yield from _json_records(f"record {at}", item)


def _json_lines(file: IO[bytes]) -> Iterator[Record]:
    for at, line in enumerate(io.TextIOWrapper(file, "utf-8-sig"), 1):
        try:
            yield from _json_records(f"line {at}", json.loads(line)) if line.strip() else ()
        except json.JSONDecodeError:
            yield Record(f"line {at}", {}, "is not valid JSON")


def _json_records(place: str, item: object) -> Iterable[Record]:
    if not isinstance(item, dict):
        return [Record(place, {}, "is not a JSON object")]
    if isinstance(page := item.get("value"), list):
        return [record for inner in page for record in _json_records(place, inner)]
    return [Record(place, {key: value for key, value in item.items() if value is not None})]
