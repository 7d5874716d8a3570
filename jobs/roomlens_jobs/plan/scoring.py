"""From vectors and mentions to room labels and collections."""

from roomlens_jobs.plan.declarations import FEED, LISTING_ID, PHOTO_ID, Column, Stage, Table

PHRASE = Column("phrase", "string", "The collection: a phrase, `style: NAME`, a taught feature, or `TASK: CLASS`")
SCORE = Column("score", "double", "The estimated chance that the photo shows it")
LOOKED = Column("second_look", "boolean", "The stronger model saw the photo")
SENTENCE = Column("sentence", "string", "The listing's sentence that asserts the phrase", optional=True)
THRESHOLD = (
    Column("threshold", "double", "The least score that counts; 1 where no photo does"),
    Column("golden_photos", "int", "Judged photos of the tuning half that helped to choose it"),
)

TABLES = (
    Table(
        "photo_rooms",
        "Each photo's best room, and any other likely one.",
        key=("photo_id", "room"),
        columns=(
            PHOTO_ID,
            Column("room", "string", "The room or scene"),
            SCORE,
            Column("is_room", "boolean", "The score reaches the room's threshold"),
            Column("model_version", "string", "The room model that was live"),
            LOOKED,
        ),
        references={"photos": ("photo_id",)},
    ),
    Table(
        "rooms",
        "The rooms and scenes.",
        key=("room",),
        columns=(Column("room", "string", "Its name"), Column("image_of", "string", "Its RESO `ImageOf`"), *THRESHOLD),
    ),
    Table(
        "photo_styles",
        "The three likeliest architectural styles of each photo of an exterior.",
        key=("photo_id", "rank"),
        columns=(PHOTO_ID, Column("rank", "int", "1, 2 or 3"), Column("style", "string", "The style"), SCORE, LOOKED),
        references={"photos": ("photo_id",)},
    ),
    Table(
        "taught_labels",
        "The features and classes of `roomlens teach`, wherever a photo has a 2% chance of one.",
        key=("photo_id", "task", "label"),
        columns=(
            PHOTO_ID,
            Column("task", "string", "The name that was taught"),
            Column("label", "string", "The class; for a feature, its name"),
            SCORE,
            LOOKED,
        ),
        references={"photos": ("photo_id",)},
    ),
    Table(
        "collections",
        "The photos that show each phrase, best first, without near-duplicates.",
        key=("phrase", "photo_id"),
        columns=(
            PHRASE,
            Column("rank", "int", "Place in the collection, from 1"),
            PHOTO_ID,
            FEED,
            LISTING_ID,
            SCORE,
            Column(
                "evidence", "string", "`image` with no mention, `both` with one, `text` if only it lets the photo in"
            ),
            SENTENCE,
        ),
        references={"photos": ("feed", "listing_id", "photo_id"), "phrase_thresholds": ("phrase",)},
    ),
    Table(
        "candidates",
        "Each photo that was weighed for a collection, with the evidence and the verdict.",
        key=("phrase", "photo_id"),
        columns=(
            PHRASE,
            PHOTO_ID,
            FEED,
            LISTING_ID,
            Column("image_score", "double", "The chance from the photo alone"),
            LOOKED,
            Column("room_fits", "boolean", "The photo's room is the sentence's own, or else one of the phrase's"),
            SENTENCE,
            SCORE,
            Column("verdict", "string", "`included`, or why the photo was left out"),
        ),
    ),
    Table("phrase_thresholds", "Where each collection ends.", key=("phrase",), columns=(PHRASE, *THRESHOLD)),
)

STAGES = (
    Stage(
        "score_rooms",
        "Label each photo with its rooms, from stored vectors.",
        reads=(
            "photos",
            "vectors",
            "backbone_vectors",
            "second_looks",
            "live_model",
            "caption_labels",
            "golden_labels",
        ),
        writes=("photo_rooms", "rooms"),
        settings=("second_look", "room_precision"),
        vocabularies=("rooms", "prompts"),
        follows=("photos", "vectors", "backbone_vectors", "second_looks", "caption_labels", "golden_labels"),
    ),
    Stage(
        "classify",
        "Give exteriors their styles, and apply what has been taught, from stored vectors.",
        reads=("photos", "vectors", "second_looks", "photo_rooms"),
        writes=("photo_styles", "taught_labels"),
        settings=("second_look",),
        vocabularies=("styles",),
        decisions=("lessons",),
        follows=("photos", "vectors", "second_looks", "photo_rooms"),
    ),
    Stage(
        "build_collections",
        "Weigh the photo, its room and the listing's text for each phrase.",
        reads=(
            "photos",
            "vectors",
            "second_looks",
            "photo_rooms",
            "photo_styles",
            "taught_labels",
            "phrases",
            "mentions",
            "golden_labels",
        ),
        writes=("collections", "candidates", "phrase_thresholds"),
        settings=("second_look", "collection_precision"),
        vocabularies=("rooms", "prompts"),
        follows=("photos", "vectors", "second_looks", "photo_rooms", "photo_styles", "taught_labels", "mentions"),
    ),
)
