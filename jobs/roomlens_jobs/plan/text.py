"""From captions to weak labels, and from descriptions to phrases and mentions."""

from roomlens_jobs.plan.declarations import FEED, LISTING_ID, SOURCE, Column, Stage, Table

TABLES = (
    Table(
        "caption_labels",
        "Weak room labels from captions and the feed's own tags. There is no row where the rules abstain.",
        key=("feed", "listing_id", "source", "room"),
        columns=(
            FEED,
            LISTING_ID,
            SOURCE,
            Column("room", "string", "The room that the photo is said to show"),
            Column("rule", "string", "The rule that gave the label"),
        ),
        references={"photo_refs": ("feed", "listing_id", "source")},
    ),
    Table(
        "phrases",
        "Key phrases of the descriptions, with their variants folded in.",
        key=("phrase",),
        columns=(
            Column("phrase", "string", "The phrase's name"),
            Column("rank", "int", "Place by phraseness plus informativeness, from 1"),
            Column("synonyms", "array<string>", "Other ways in which it is written"),
            Column("rooms", "array<string>", "The rooms that it belongs in, best first"),
            Column("phraseness", "double", "How strongly its words hold together (pointwise KL divergence)"),
            Column("informativeness", "double", "How much more usual it is here than in general English (likewise)"),
            Column("listings", "bigint", "Listings that use it"),
            Column("origin", "string", "`mined`, `built_in`, `golden` or `pinned`"),
            Column("is_collection", "boolean", "It can be seen in a photo and is not blocked, so it gets a collection"),
        ),
    ),
    Table(
        "mentions",
        "Each sentence that uses a collection's phrase.",
        key=("feed", "listing_id", "phrase", "sentence"),
        columns=(
            FEED,
            LISTING_ID,
            Column("phrase", "string", "The phrase, under its name in `phrases`"),
            Column("sentence", "string", "The sentence, as written"),
            Column("asserted", "boolean", "The sentence says that this home has it"),
            Column(
                "doubt",
                "string",
                "If not, why: `negated`, `hypothetical`, `shared`, `nearby` or `another_thing`",
                optional=True,
            ),
            Column("rooms", "array<string>", "The rooms that the sentence names, likeliest first"),
        ),
        references={"listings": ("feed", "listing_id"), "phrases": ("phrase",)},
    ),
)

STAGES = (
    Stage(
        "mine_captions",
        "Turn captions and room tags into weak room labels.",
        reads=("photo_refs",),
        writes=("caption_labels",),
        vocabularies=("language", "rooms", "room_names", "captions"),
        follows=("photo_refs",),
    ),
    Stage(
        "mine_phrases",
        "Find the key phrases of the descriptions, and learn which room each belongs in.",
        reads=("listings", "golden_labels"),
        writes=("phrases",),
        settings=("text",),
        vocabularies=("language", "rooms", "room_names", "mentions", "features", "visible", "fair_housing"),
        decisions=("curation",),
        cadence="weekly",
    ),
    Stage(
        "find_mentions",
        "Find each phrase in each description, and judge whether the home is said to have it.",
        reads=("listings", "phrases"),
        writes=("mentions",),
        vocabularies=("language", "rooms", "room_names", "mentions"),
        follows=("listings",),
    ),
)
