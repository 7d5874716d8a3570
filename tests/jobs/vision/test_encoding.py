import pyarrow.parquet as pq

from roomlens_jobs.tables import read_table, write_table
from roomlens_jobs.vision.encoding import vectors_of, vectors_of_few
from roomlens_models.encoders import FIRST_PASS


def test_a_few_photos_vectors_are_read_from_the_files_that_hold_them(spark, lake, table):
    rows = ({"photo_id": f"{number:02}", "encoder": FIRST_PASS.name, "vector": bytes([number])} for number in range(40))
    files = write_table(table("vectors", *rows).repartitionByRange(20, "photo_id"), lake, "vectors")
    stored = vectors_of(read_table(spark, lake, "vectors", files), FIRST_PASS)

    assert vectors_of_few(stored, table("photos")).count() == 0
    found = vectors_of_few(stored, table("photos", {"photo_id": "07"}, {"photo_id": "31"}, {"photo_id": "gone"}))
    for file in files.files:
        if not {"07", "31"} & set(pq.read_table(lake.url(file))["photo_id"].to_pylist()):
            lake.write(file, b"not to be opened")
    assert sorted(map(tuple, found.collect())) == [("07", bytes([7])), ("31", bytes([31]))]
