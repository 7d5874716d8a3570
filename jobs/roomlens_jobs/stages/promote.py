"""Choosing the live room model."""

from pyspark.sql import DataFrame

from roomlens_jobs.job import Job, Result
from roomlens_jobs.tables import table_of
from roomlens_jobs.training.gate import comparable, worse_rooms
from roomlens_jobs.training.golden_scores import GoldenScores
from roomlens_jobs.vision.registry import Request, RoomModel, Verdict, load_model, promotions, verdicts
from roomlens_jobs.vocabulary import load_rooms


def run(
    job: Job, models: DataFrame, photos: DataFrame, vectors: DataFrame, golden_labels: DataFrame, live_model: DataFrame
) -> Result:
    """Judge the model that someone has asked for, or else one that is new. A refusal is a verdict, not a failure."""
    versions = [model.version for model in models.orderBy("trained_at").collect()]
    live = next((row.version for row in live_model.collect()), None)
    (requests, request), (number, verdict) = promotions(job.lake).latest(), verdicts(job.lake).latest()
    if verdict and verdict.requests_seen == requests:
        request = None

    if request or not live or not verdict or verdict.models_seen != len(versions):
        candidate = request.version if request else versions[-1]
        verdict = Verdict(
            candidate=candidate, against=live, at=job.started_at, models_seen=len(versions), requests_seen=requests
        )
        if live and live != candidate:
            golden = GoldenScores(job, golden_labels, photos, vectors)
            outcome = judged(job, load_model(job.lake, candidate), load_model(job.lake, live), request, golden)
            verdict = verdict.model_copy(update=outcome)
        if verdict.refusal and not request:
            job.notify(verdict.refusal)
        verdicts(job.lake).append(verdict, after=number)

    # A verdict outlasts a crash. Once a release has followed it, it is spent, and so a rollback holds.
    is_spent = live and job.release and job.release.published_at > verdict.at
    chosen = live if verdict.refusal or is_spent else verdict.candidate
    return Result({"live_model": table_of(job.spark, "live_model", [{"version": chosen}])}, rows_in=len(versions))


def judged(
    job: Job, candidate: RoomModel, live: RoomModel, request: Request | None, golden: GoldenScores
) -> dict[str, str]:
    """A refusal, an override, or neither."""

    def refused(why: str) -> dict[str, str]:
        return {"refusal": f"Model {live.version} stays live, since {candidate.version} {why}"}

    rooms = load_rooms(job.settings)
    if missing := [room for room in rooms if room not in candidate.heads.rooms]:
        return refused(f"has no head for {len(missing)} rooms, such as {missing[0]}. Train one for every room.")
    if not set(rooms) <= set(live.heads.rooms):
        return {}  # the live model lacks a new room, so it cannot score at all
    if not request and bool(candidate.backbone) != bool(live.backbone):
        return refused(f"is of another kind. `roomlens promote {candidate.version}` puts it to the gate.")

    scores = golden.of(candidate)
    if not comparable(scores):
        job.notify("No room has enough golden labels, so the new model goes live unchecked.")
    elif worse := ", ".join(worse_rooms(scores, golden.of(live), job.settings.training.tolerance)):
        if request and request.override:
            return {"override": f"Overridden by {request.by} ({request.override}), though worse for {worse}."}
        return refused(f"is worse on the golden set for {worse}.")
    return {}
