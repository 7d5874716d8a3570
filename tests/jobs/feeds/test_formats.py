import csv
import gzip
import io
import json

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roomlens_jobs.errors import FeedError

HOMES = [
    {"listing_id": "007", "description": 'Café; "snug", warm\nand light', "price": 1250.5, "floor": 2},
    {"listing_id": "8", "description": "A barn", "price": 99.0, "floor": 0},
]


def as_csv(rows, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([list(rows[0]), *(row.values() for row in rows)])
    return file.getvalue()


def as_workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Exported on Monday"])
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in (["Our stock"], [], list(rows[0]), *(list(row.values()) for row in rows)):
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def as_parquet(rows):
    pq.write_table(pa.Table.from_pylist(rows), file := io.BytesIO())
    return file.getvalue()


SAVED = {
    "semicolons": ("listings.csv", "sep=;\n" + as_csv(HOMES, delimiter=";")),
    "tabs": ("listings.tsv", as_csv(HOMES, delimiter="\t")),
    "a BOM and quotes": ("Listings.CSV", "\ufeff" + as_csv(HOMES, quoting=csv.QUOTE_ALL)),
    "a title and empty rows": ("listings.csv", f"Homes, by price\n\n{as_csv(HOMES)},,,\n\n"),
    "another case": ("listings.csv", as_csv(HOMES).replace("listing_id,description", "Listing ID, DESCRIPTION ")),
    "two files joined": ("listings.csv", as_csv(HOMES[:1]) + as_csv(HOMES[1:])),
    "gzip": ("listings.csv.gz", gzip.compress(as_csv(HOMES).encode())),
    "any name": ("export (3).csv", as_csv(HOMES)),
    "a workbook": ("listings.xlsx", as_workbook(Homes=HOMES)),
    "Parquet": ("listings.parquet", as_parquet(HOMES)),
    "Parquet parts": ("listings.parquet/part-0.parquet", as_parquet(HOMES)),
    "JSON Lines": ("listings.jsonl", "\n\n".join(map(json.dumps, HOMES))),
    "JSON Lines as .json": ("listings.json", "\n".join(map(json.dumps, HOMES))),
    "a JSON list": ("listings.json", "\ufeff" + json.dumps(HOMES)),
    "a JSON page": ("page-1.json.gz", gzip.compress(json.dumps({"@odata.count": 2, "value": HOMES}).encode())),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_it_is_saved_reads_like_the_clean_one(read, way):
    found = read(dict([SAVED[way]]))
    assert {id: (row["description"], row["price"], row["extra"]) for id, row in found.listings.items()} == {
        "007": ('Café; "snug", warm\nand light', 1250.5, '{"floor": "2"}'),
        "8": ("A barn", 99, '{"floor": "0"}'),
    }
    assert not found.dropped


words = st.text("abé,;|\"'", min_size=1, max_size=8)
descriptions = st.lists(words, min_size=1, max_size=3).flatmap(lambda w: st.sampled_from([" ".join(w), "\n".join(w)]))


@settings(max_examples=40)
@given(
    st.dictionaries(st.text("0123456789", min_size=1, max_size=20), descriptions, min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\ufeff", "Report, March\n\n"]),
)
def test_any_dialect_gives_back_the_ids_and_descriptions(read, homes, separator, line_end, top):
    rows = [{"ID": id, "Remarks": description} for id, description in homes.items()]
    found = read({"listings.csv": top + as_csv(rows, delimiter=separator, lineterminator=line_end)})
    assert {id: row["description"] for id, row in found.listings.items()} == homes


@settings(max_examples=40)
@given(st.sampled_from(list(SAVED.values())), st.integers(0, 150), st.binary(max_size=6))
def test_a_damaged_file_is_read_or_named_in_an_error(read, saved, at, noise):
    name, content = saved
    content = content.encode() if isinstance(content, str) else content
    try:
        read({name: content[:at] + noise + content[at + 3 :]})
    except FeedError as error:
        assert "feed" in str(error)  # noqa: PT017 - the folder's name


def test_a_workbook_may_hold_listings_and_photos(read):
    photos = [{"listing_id": 8, "photo": "https://photos.example/a.jpg"}]
    found = read({"listings.xlsx": as_workbook(Homes=HOMES, Pictures=photos)})
    assert [(row["listing_id"], row["source"]) for row in found.photos] == [("8", "https://photos.example/a.jpg")]


def test_malformed_rows_are_counted_and_the_first_is_named(read):
    rows = [
        "id,description",
        "1,Fine",
        "2,One,too many",
        ",No id",
        '4,"Stray" quote',
        "1.2E+17,Rounded",
        "Total,",
        "6,Ok",
    ]
    found = read({"listings.csv": "\n".join(rows)})
    assert (set(found.listings), found.dropped) == ({"1", "6"}, {"malformed row": 5})
    assert "listings.csv line 3 has 3 cells under a header of 2 (and 4 more)" in found.told


def test_a_broken_json_line_costs_only_itself(read):
    found = read({"listings.jsonl": '{"id": 1, "text": "a"}\n{"id": 2, "te\n[3]\n'})
    assert (set(found.listings), found.dropped) == ({"1"}, {"malformed row": 2})


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("listings.csv", as_csv(HOMES).encode("cp1252"), r"listings.csv is not UTF-8 text.*feeds.encoding"),
        ("listings.csv", as_csv(HOMES).encode("utf-16"), r"listings.csv is not UTF-8 text"),
        ("listings.csv", 'id,description\n1,"Open\n2,Lost\n3,Lost', "listings.csv.* quote that opens in line 2"),
        ("listings.csv", "id,description,Description\n1,a,b", "two columns are called description"),
        ("listings.csv", "code,description\n1,a", "listings.csv has no column for listing_id among code, description"),
        ("listings.csv", "id,blurb\n1,a", r"no column for description.*\[feeds.columns\]"),
        ("listings.csv", "id,description\n", "has no listings"),
        ("photos.csv", "listing_id,snap\n1,a.jpg", "photos.csv has no column for photo"),
        ("page2.json", '{"value": [{"ListingKey": "1"', "page2.json is not valid"),
        ("listings.csv.gz", gzip.compress(as_csv(HOMES).encode())[:-12], "listings.csv.gz cannot be read"),
        ("listings.xlsx", "not a workbook", "listings.xlsx cannot be read"),
        ("listings.parquet", "not Parquet", "listings.parquet cannot be read"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_an_unusable_file_is_named_with_the_cause(read, name, content, cause):
    with pytest.raises(FeedError, match=cause):
        read({name: content})


def test_another_encoding_is_a_setting(read):
    found = read({"listings.csv": as_csv(HOMES).encode("cp1252")}, encoding="cp1252")
    assert found.listings["007"]["description"].startswith("Café")
