"""What search, suggestions and home tours rest on."""

from roomlens_jobs.plan.declarations import FEED, LISTING_ID, PHOTO_ID, Column, Stage, Table
from roomlens_jobs.plan.vision import ENCODER

TABLES = (
    Table(
        "search_index",
        "Where each photo's vectors are in the approximate index.",
        key=("photo_id", "encoder"),
        columns=(
            PHOTO_ID,
            ENCODER,
            Column("shard", "string", "The FAISS file, under `indexes/` in the lake"),
            Column("slot", "int", "The vector's place in it, from 0"),
        ),
        references={"photos": ("photo_id",)},
    ),
    Table(
        "tours",
        "Each listing's photos in the order of a visit, without near-duplicates.",
        key=("feed", "listing_id", "position"),
        columns=(
            FEED,
            LISTING_ID,
            Column("position", "int", "Place in the tour. The cover photo is 1"),
            PHOTO_ID,
            Column("room", "string", "The photo's best room"),
            Column("is_room", "boolean", "That room reaches its threshold"),
        ),
        references={"photos": ("feed", "listing_id", "photo_id")},
    ),
    Table(
        "listing_audit",
        "What someone should check in a listing.",
        key=("feed", "listing_id", "finding", "subject"),
        columns=(
            FEED,
            LISTING_ID,
            Column("finding", "string", "`room_not_shown` or `shared_photo`"),
            Column("subject", "string", "The room, or the photo's source"),
            Column("detail", "string", "What states the room, or how many listings have the picture"),
            Column("photo_id", "string", "The shared photo", optional=True),
        ),
        references={"listings": ("feed", "listing_id")},
    ),
    Table(
        "suggesters",
        "The models that suggest a search term for a text. There are none until there are 200 examples.",
        key=("model",),
        columns=(
            Column("model", "string", "`cosine` or `network`"),
            Column("learned_from", "string", "`log` or `descriptions`"),
            Column("examples", "int", "Pairs of text and term that it learned from"),
            Column("held_out", "int", "Pairs, of other listings or texts, on which it was measured"),
            Column("top1", "double", "The share of those whose term it puts first"),
            Column("top5", "double", "The share whose term is among its first five"),
            Column("weights", "binary", "Kept for the better model, which `suggest` uses", optional=True),
        ),
    ),
)

STAGES = (
    Stage(
        "build_index",
        "Add new photos to the approximate index.",
        reads=("photos", "vectors", "second_looks", "search_index"),
        writes=("search_index",),
        settings=("second_look",),
    ),
    Stage(
        "build_tours",
        "Order each listing's photos by room, and flag missing rooms and shared photos.",
        reads=("listings", "photos", "photo_rooms"),
        writes=("tours", "listing_audit"),
        vocabularies=("language", "mentions", "tours"),
        follows=("listings", "photos", "photo_rooms"),
    ),
    Stage(
        "learn_suggestions",
        "Learn which search term suits a text, from a log or else from the descriptions.",
        reads=("phrases", "mentions"),
        writes=("suggesters",),
        vocabularies=("language",),
        decisions=("chosen_terms",),
        cadence="weekly",
    ),
)
