"""Training the room models: freeze the set, run the workers, and register what they make."""

from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.job import Job, Result
from roomlens_jobs.settings.training import TrainingSettings
from roomlens_jobs.tables import table_of
from roomlens_jobs.training import runs, starting_point
from roomlens_jobs.training.frozen_set import freeze, labels_of
from roomlens_jobs.training.gate import report
from roomlens_jobs.training.golden_scores import GoldenScores
from roomlens_jobs.training.launch import launch, require_horovod
from roomlens_jobs.vision.encoding import encode, vectors_of
from roomlens_jobs.vision.registry import Card, RoomModel, load_model, save_backbone, save_card, save_model
from roomlens_jobs.vocabulary import load_rooms
from roomlens_models.encoders import FIRST_PASS, SECOND_LOOK
from roomlens_models.heads import RoomHeads
from roomlens_models.training.course import Course, History
from roomlens_models.training.workspace import BACKBONE, COURSE, HEADS, HISTORY, Workspace

# Fewer would stop training by chance, so they are learned from instead. The heads' epochs differ least.
_FEWEST_TO_VALIDATE = {"heads": 500, "full": 50, "scratch": 50}


def run(
    job: Job,
    weak_labels: DataFrame,
    photos: DataFrame,
    vectors: DataFrame,
    second_looks: DataFrame,
    golden_labels: DataFrame,
    models: DataFrame,
) -> Result:
    asked = job.settings.training
    require_horovod(asked)
    starting_point.require_rooms(job.settings)
    earlier = _newest_first_pass_heads(job, models)
    resumed = runs.newest_unfinished(job.lake) if asked.resume else None
    folder = resumed or f"training/{job.started_at:%Y-%m-%dT%H%M%S.%f}-{asked.mode}"
    workspace = runs.workspace_of(job.lake, folder)
    if resumed:
        job.notify(f"Resuming {folder}.")
    else:
        job.lake.write(f"{folder}/start/{HEADS}", starting_point.starting_heads(job, earlier).to_bytes())
        _prepare(job, workspace, weak_labels, vectors, second_looks)

    # A run keeps the settings that it began with, but may change its workers.
    settings = TrainingSettings.model_validate_json(workspace.read(runs.SETTINGS))
    launch(workspace, asked, job.notify)
    model = _trained_model(job, workspace, settings, earlier)
    save_model(job.lake, model)
    job.lake.write(f"models/{model.version}/labels.parquet", labels_of(workspace))
    card = Card(
        version=model.version,
        trained_at=job.started_at,
        run=folder,
        settings=settings,
        course=workspace.course,
        epochs=History.model_validate_json(workspace.read(HISTORY)).epochs,
        report=list(report(GoldenScores(job, golden_labels, photos, vectors).of(model), job.settings.room_precision)),
    )
    save_card(job.lake, card)
    runs.finish(workspace)
    row = {"version": card.version, "trained_at": card.trained_at, "photos": card.course.train.rows}
    return Result({"models": table_of(job.spark, "models", [row])}, rows_in=card.course.train.rows)


def with_targets(weak_labels: DataFrame, outputs: Sequence[str], trained: Sequence[str]) -> DataFrame:
    """A target for each of the model's outputs: NaN where the label is unknown, or the room is not being trained."""
    known = F.map_filter("targets", lambda room, _: room.isin(*trained)) if trained else F.col("targets")
    in_order = F.transform(F.lit(list(outputs)), lambda room: F.coalesce(known[room], F.lit("NaN").cast("float")))
    return weak_labels.select("photo_id", "split", in_order.alias("targets"))


def _prepare(job: Job, workspace: Workspace, labels: DataFrame, vectors: DataFrame, second_looks: DataFrame) -> None:
    settings = job.settings.training
    count, held_out = labels.agg(F.count("*"), F.count_if(F.col("split") == "validation")).collect()[0]
    if held_out < _FEWEST_TO_VALIDATE[settings.mode]:
        labels = labels.withColumn("split", F.lit("train"))
    examples = with_targets(labels, RoomHeads.from_bytes(workspace.read(f"start/{HEADS}")).rooms, settings.rooms)

    teachers = vectors_of(second_looks, SECOND_LOOK).select("photo_id", F.col("vector").alias("second_look"))
    if settings.distil and teachers.isEmpty():
        raise RoomlensError("There are no second looks to distil. Run with `--second-look N` first.")
    examples = examples.join(teachers if settings.distil else teachers.limit(0), "photo_id", "left")
    if settings.mode != "heads":
        workspace.write(f"start/{BACKBONE}", starting_point.starting_backbone(job))
    elif settings.backbone == "clip":
        examples = examples.join(vectors_of(vectors, FIRST_PASS), "photo_id", "inner")
    else:
        examples = encode(job, examples, count, starting_point.frozen_imagenet(job))

    splits = freeze(job, examples.withColumnRenamed("vector", "content"), count, workspace)
    workspace.write(COURSE, Course(recipe=starting_point.recipe_for(settings), **splits).model_dump_json().encode())
    workspace.write(runs.SETTINGS, settings.model_dump_json().encode())


def _trained_model(job: Job, workspace: Workspace, settings: TrainingSettings, earlier: RoomHeads | None) -> RoomModel:
    heads = RoomHeads.from_bytes(workspace.read(f"trained/{HEADS}"))
    if settings.mode != "heads":
        archive = workspace.read(f"trained/{BACKBONE}")
        return RoomModel(heads, save_backbone(job.lake, f"rn50-{heads.version}", len(heads.hidden_kernel), archive))
    if settings.backbone == "imagenet":
        return RoomModel(heads, starting_point.frozen_imagenet(job))
    return RoomModel(earlier.taking(settings.rooms, heads) if earlier and settings.rooms else heads)


def _newest_first_pass_heads(job: Job, models: DataFrame) -> RoomHeads | None:
    found = (load_model(job.lake, row.version) for row in models.orderBy(F.desc("trained_at")).collect())
    rooms = tuple(load_rooms(job.settings))
    return next((model.heads for model in found if not model.backbone and model.heads.rooms == rooms), None)
