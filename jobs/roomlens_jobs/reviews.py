"""People's marks of right and wrong. They become golden labels, and a wrong photo leaves its collection."""

from typing import Literal

from pydantic import BaseModel

from roomlens_jobs.lake import Lake, Log


class Mark(BaseModel):
    feed: str
    source: str
    photo_id: str
    task: Literal["room", "feature"]
    label: str
    present: bool


class Reviews(BaseModel):
    marks: list[Mark] = []


def review_log(lake: Lake) -> Log[Reviews]:
    return lake.log("reviews", Reviews)


def current_marks(lake: Lake) -> list[Mark]:
    return (review_log(lake).latest()[1] or Reviews()).marks


def add_marks(lake: Lake, marks: list[Mark]) -> None:
    """A mark replaces any earlier one of the same photo and label."""

    def with_marks(latest: Reviews | None) -> Reviews:
        every = [*(latest.marks if latest else []), *marks]
        return Reviews(marks=list({(mark.feed, mark.source, mark.task, mark.label): mark for mark in every}.values()))

    review_log(lake).update(with_marks)
