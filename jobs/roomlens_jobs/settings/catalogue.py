import codecs
from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt, field_validator

from roomlens_jobs.settings.section import Section

FieldName = Literal[
    "listing_id", "description", "title", "status", "location", "price", "bedrooms", "bathrooms", "modified",
    "photo", "photos", "position", "caption", "room_tag",
]  # fmt: skip


class FeedSettings(Section):
    """How feeds are read."""

    columns: dict[FieldName, str] = Field(default_factory=dict)
    """Your name for a column, such as `description = "Blurb"`. An empty name says that there is no such column."""
    encoding: str = "utf-8-sig"
    """The encoding of CSV files, such as `cp1252` or `utf-16`. The default is UTF-8, with or without a BOM."""
    decimal_mark: Literal[".", ","] | None = None
    """Settles whether `1.250` is more than a thousand. Unset, such a number is reported and left empty."""
    off_market: tuple[str, ...] = (
        "sold", "closed", "recently sold", "withdrawn", "expired", "canceled", "cancelled", "terminated", "delete",
        "deleted", "hold", "incomplete", "inactive", "off market", "temporarily off market", "not for sale",
        "rented", "leased", "let", "unlisted", "removed",
    )  # fmt: skip
    """Statuses that keep a listing and its photos out, in any case and spacing."""
    allowed_roots: tuple[str, ...] = ()
    """Folders and `s3://` prefixes, besides its own folder, in which a feed may name photos."""
    max_description: PositiveInt = 50_000
    """Characters kept of a description, title or caption."""
    max_photos_per_listing: PositiveInt = 1_000
    """A listing's photos past this number are quarantined."""

    @field_validator("encoding")
    @classmethod
    def _is_known(cls, encoding: str) -> str:
        try:
            return codecs.lookup(encoding).name
        except LookupError as error:
            raise ValueError(error) from error


class PhotoSettings(Section):
    """How photos are fetched and decoded. After a change here, quarantined photos are read again."""

    allowed_hosts: tuple[str, ...] = ()
    """Hosts that may be at a private address. A feed's URLs reach no other private address."""
    connections_per_host: PositiveInt = 48
    """The most requests that one host has to serve at a time, over all Spark tasks."""
    deadline_seconds: PositiveFloat = 30
    """The time that one photo's download may take, with its redirects and retries."""
    max_bytes: PositiveInt = 100_000_000
    """A larger file is quarantined."""
    max_pixels: PositiveInt = 210_000_000
    """A larger JPEG is quarantined. Other formats take more memory to decode, and may have a third of this."""
