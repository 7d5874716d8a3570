import numpy as np
import pytest

import roomlens
from roomlens.evaluation.measures import Judged
from roomlens_jobs.plan.declarations import TUNING_HALF


def judged(scores, present, threshold=0.5):
    scores = np.array(scores, float)
    return Judged(scores, scores >= threshold, np.array(present, bool), np.arange(len(scores)).astype(str))


def test_precision_and_recall_as_published_and_in_hindsight():
    photos = judged([0.9, 0.8, 0.7, 0.6, 0.2, 0.1], [1, 1, 0, 1, 1, 0])
    assert (photos.precision, photos.recall) == (0.75, 0.75)
    assert photos.recall_at(0.95) == 0.5
    assert photos.recall_at(0.8) == 1


def test_a_photo_that_was_never_a_candidate_cannot_be_recalled():
    assert judged([0.9, 0, 0, 0], [1, 1, 1, 1]).recall_at(0.95) == 0.25


def test_the_interval_narrows_with_more_listings():
    (low, high), (narrow_low, narrow_high) = (judged([0.9, 0] * n, [1, 1] * n).recall_interval(0.95) for n in (10, 250))
    assert low < narrow_low < 0.5 < narrow_high < high
    assert narrow_high - narrow_low == pytest.approx(0.088, abs=0.02)


def test_thresholds_and_the_report_use_different_listings(sample_lake, tmp_path):
    figures = {row["label"]: row for row in roomlens.evaluate(tmp_path / "report.html", lake=sample_lake).to_pylist()}
    (tuning,) = roomlens.sql(
        f"""select (select golden_photos from rooms where room = 'kitchen') as photos,
                   count(distinct listing_id) as homes
            from golden_labels join photos using (feed, source) where {TUNING_HALF}""",
        lake=sample_lake,
    ).to_pylist()
    assert tuning == {"photos": 6, "homes": 1}
    assert [figures["kitchen"][name] for name in ("positives", "precision", "recall")] == [3, 1, 1]
    assert (tmp_path / "report.html").read_text().count("<polyline") == len(figures)
