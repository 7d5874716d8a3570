"""From feeds to listings and readable photos."""

from dataclasses import replace

from roomlens_jobs.plan.declarations import FEED, LISTING_ID, PHOTO_ID, SOURCE, Column, Stage, Table

POSITION = Column("position", "int", "Place among the listing's photos, from 1")
CAPTION = Column("caption", "string", "The feed's caption", optional=True)
URI = Column("uri", "string", "Where the bytes are: an absolute path or a URL")
STAMP = Column("stamp", "string", "Changes when the file does; empty for a URL, which is fetched once")
PICTURE = (
    replace(PHOTO_ID, optional=True),
    Column("status", "string", "`ok` or `quarantined`"),
    Column("error", "string", "Why the photo is quarantined", optional=True),
    Column("width", "int", "Pixels across, upright", optional=True),
    Column("height", "int", "Pixels down, upright", optional=True),
    Column("flaw", "string", "`blank`, `tiny` or `blurred`: kept out of collections", optional=True),
)

TABLES = (
    Table(
        "listings",
        "Every listing on the market.",
        key=("feed", "listing_id"),
        columns=(
            FEED,
            LISTING_ID,
            Column("status", "string", "The feed's status in snake case, such as `for_sale`", optional=True),
            Column("title", "string", "The headline", optional=True),
            Column("description", "string", "The description, as plain text", optional=True),
            Column("location", "string", "Where the home is, as the feed gives it", optional=True),
            Column("price", "double", "In the feed's currency", optional=True),
            Column("bedrooms", "double", "Stated number of bedrooms", optional=True),
            Column("bathrooms", "double", "Stated number of bathrooms", optional=True),
            Column("extra", "string", "The feed's other columns, as a JSON object", optional=True),
        ),
    ),
    Table(
        "photo_refs",
        "Every photo that a feed names, before it is read.",
        key=("feed", "listing_id", "source"),
        columns=(
            FEED,
            LISTING_ID,
            SOURCE,
            POSITION,
            CAPTION,
            Column("room_tag", "string", "The feed's own room tag, such as RESO's `ImageOf`", optional=True),
            URI,
            STAMP,
            Column("refusal", "string", "Why the photo is quarantined without being read", optional=True),
        ),
        references={"listings": ("feed", "listing_id")},
    ),
    Table(
        "golden_labels",
        "Trusted judgements. They choose thresholds and measure quality, and are never trained on.",
        key=("feed", "source", "task", "label"),
        columns=(
            FEED,
            SOURCE,
            Column("task", "string", "`room` or `feature`"),
            Column("label", "string", "The room or the phrase"),
            Column("present", "boolean", "Whether the photo shows it"),
            Column("reviewed", "boolean", "It is a mark from a review, not a row of a golden file"),
        ),
        references={"photo_refs": ("feed", "source")},
    ),
    Table(
        "photo_files",
        "What each reading of a file or URL found, so that it is read once.",
        key=("uri", "stamp", "read_at"),
        columns=(
            URI,
            STAMP,
            Column("read_at", "timestamp", "When the run that read it began"),
            *PICTURE,
            Column("retry", "boolean", "The failure may pass, so the next run tries again"),
            Column("settings", "string", "Digest of the photo settings; under others, a failure is tried again"),
            Column("perceptual_hash", "binary", "Alike for pictures that look alike", optional=True),
        ),
        grows=True,
    ),
    Table(
        "photos",
        "Every photo of every listing, readable or not.",
        key=("feed", "listing_id", "source"),
        columns=(
            FEED,
            LISTING_ID,
            SOURCE,
            POSITION,
            CAPTION,
            *PICTURE,
            Column("duplicate_group", "string", "The least `photo_id` among copies of the picture", optional=True),
        ),
        references={"listings": ("feed", "listing_id")},
    ),
)

STAGES = (
    Stage(
        "ingest",
        "Read the named feeds. Feeds that are not named stay as the live release has them.",
        reads=(),
        writes=("listings", "photo_refs", "golden_labels"),
        settings=("feeds",),
        vocabularies=("columns",),
        reads_feeds=True,
        conserves_rows=True,
    ),
    Stage(
        "read_photos",
        "Fetch, hash and decode each new or changed photo, and keep a thumbnail.",
        reads=("photo_refs", "photo_files"),
        writes=("photo_files",),
        settings=("photos",),
        conserves_rows=True,
    ),
    Stage(
        "group_duplicates",
        "Give each listing's photos their content, and group copies of one picture.",
        reads=("listings", "photo_refs", "photo_files"),
        writes=("photos",),
        conserves_rows=True,
    ),
)
