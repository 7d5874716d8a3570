"""What each mode starts from, and how fast it learns."""

from collections.abc import Sequence

import numpy as np

from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.job import Job
from roomlens_jobs.settings import Settings
from roomlens_jobs.settings.training import TrainingSettings
from roomlens_jobs.vision.encoding import network_cache
from roomlens_jobs.vision.prompts import ask_rooms
from roomlens_jobs.vision.registry import save_backbone
from roomlens_jobs.vocabulary import load_rooms
from roomlens_models.encoders import FIRST_PASS, Backbone
from roomlens_models.heads import RoomHeads
from roomlens_models.hub import IMAGENET
from roomlens_models.training.course import Recipe

_RESNET_DIMENSIONS = 2048


def require_rooms(settings: Settings) -> None:
    rooms = load_rooms(settings)
    if unknown := [room for room in settings.training.rooms if room not in rooms]:
        raise RoomlensError(f"There is no room called {unknown[0]}. The rooms are {', '.join(rooms)}.")


def recipe_for(settings: TrainingSettings) -> Recipe:
    rate = settings.learning_rate
    if settings.mode == "heads":
        usual = Recipe(epochs=25, batch=256, head_rate=rate or 2e-3)
    elif settings.mode == "scratch":
        usual = Recipe(epochs=30, batch=16, head_rate=5e-4, backbone_rate=rate or 5e-4)
    else:
        # A few photos a rank give poor BatchNorm statistics, which undo pretraining. CLIP's weights are the touchier.
        of_backbone, of_heads = {"clip": (2e-6, 1e-4), "imagenet": (5e-5, 1e-3)}[settings.backbone]
        usual = Recipe(
            epochs=3, batch=16, head_rate=of_heads, backbone_rate=rate or of_backbone, freeze_batch_norm=True
        )
    chosen = settings.model_dump(include=set(Recipe.model_fields), exclude_none=True)
    return usual.model_copy(update=chosen)


def starts_from_clip(settings: TrainingSettings) -> bool:
    return settings.backbone == "clip" and settings.mode != "scratch"


def starting_heads(job: Job, earlier: RoomHeads | None) -> RoomHeads:
    """`earlier` are heads on the first pass. Tuning CLIP goes on from them, since random heads would wrench it."""
    settings, rooms = job.settings.training, list(load_rooms(job.settings))
    if starts_from_clip(settings) and (settings.mode == "heads" or not settings.rooms):
        if earlier and settings.mode == "full":
            return earlier
        return RoomHeads.untrained(
            rooms, ask_rooms(FIRST_PASS, network_cache(job), job.settings).centres, settings.seed
        )
    dimensions = FIRST_PASS.dimensions if starts_from_clip(settings) else _RESNET_DIMENSIONS
    return _without_prompts(settings.rooms or rooms, dimensions, settings.seed)


def starting_backbone(job: Job) -> bytes:
    import keras

    from roomlens_models.networks import resnet
    from roomlens_models.networks.archive import to_bytes
    from roomlens_models.networks.weights import Weights

    settings = job.settings.training
    if starts_from_clip(settings):
        return network_cache(job).keras_file(FIRST_PASS).read_bytes()
    keras.utils.set_random_seed(settings.seed)
    weights = (
        None if settings.mode == "scratch" else Weights(IMAGENET.file(IMAGENET.weights_file, job.settings.weights))
    )
    return to_bytes(resnet.photo_network(weights, FIRST_PASS.height, FIRST_PASS.width))


def frozen_imagenet(job: Job) -> Backbone:
    name = f"imagenet-rn50-{FIRST_PASS.height}x{FIRST_PASS.width}"
    return save_backbone(job.lake, name, _RESNET_DIMENSIONS, starting_backbone(job))


def _without_prompts(rooms: Sequence[str], dimensions: int, seed: int) -> RoomHeads:
    return RoomHeads.untrained(rooms, np.zeros((len(rooms), dimensions), np.float32), seed)
