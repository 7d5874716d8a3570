import numpy as np

from roomlens_jobs.stages import build_index
from roomlens_models.encoders import FIRST_PASS
from roomlens_models.vectors import pack, unit


def test_a_full_shard_stands_while_photos_come_and_go_and_a_thin_one_is_made_again(job, table, monkeypatch):
    monkeypatch.setattr(build_index, "LEAST_PHOTOS", 10)
    packed = pack(unit(np.random.default_rng(0).normal(size=(30, FIRST_PASS.dimensions))))
    vectors = table(
        "vectors", *({"photo_id": str(at), "encoder": FIRST_PASS.name, "vector": one} for at, one in enumerate(packed))
    )

    def day(numbers, before):
        photos = table("photos", *({"photo_id": str(number), "status": "ok"} for number in numbers))
        result = build_index.run(job, photos, vectors, table("second_looks"), table("search_index", *before))
        rows = [row.asDict() for row in result.tables["search_index"].collect()]
        assert sorted(int(row["photo_id"]) for row in rows) == list(numbers)
        return rows, (result.reused, len({row["shard"] for row in rows}))

    monday, _ = day(range(20), [])
    tuesday, reused_and_shards = day(range(2, 25), monday)
    assert reused_and_shards == (18, 2)
    assert day(range(15, 30), tuesday)[1] == (0, 1)
