from dataclasses import replace

import pytest

from roomlens_jobs.records import Release, StageRecord
from roomlens_jobs.stages.second_look import narrow
from roomlens_jobs.tables import write_table
from roomlens_jobs.vision.looks import Looks

IDS = [digit * 32 for digit in "0369cf"]


@pytest.mark.parametrize(
    ("is_daily", "wanted", "share", "chosen_from"),
    [(False, 2, 0.5, "036"), (False, 4, 0.5, "0369cf"), (True, 2, 1.0, "cf"), (True, 3, 1.0, "0369cf")],
)
def test_looks_are_chosen_from_new_photos_or_a_fair_share_if_that_has_enough(
    job, table, is_daily, wanted, share, chosen_from
):
    photos = table("photos", *({"photo_id": id, "status": "ok"} for id in IDS))
    yesterday = {"photos": write_table(photos.where("photo_id < 'a'"), job.lake, "photos")}
    release = Release.model_construct(stages={"group_duplicates": StageRecord.model_construct(tables=yesterday)})
    looks = Looks(
        replace(job, release=release, follows_release=is_daily), photos, table("vectors"), table("second_looks")
    )

    narrow(looks, looks.photo_ids, wanted, share)

    assert "".join(sorted(row.photo_id[0] for row in looks.among(photos).collect())) == chosen_from
