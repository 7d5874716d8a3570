"""Typed settings. Flags win over `ROOMLENS_*` variables, which win over `roomlens.toml`."""

import os
import tomllib
from pathlib import Path
from typing import Any

from pydantic import DirectoryPath, Field, NonNegativeInt, PositiveInt, SecretStr, ValidationError
from pydantic_settings import (
    BaseSettings,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
    TomlConfigSettingsSource,
)

from roomlens_jobs.errors import RoomlensError
from roomlens_jobs.settings.catalogue import FeedSettings, PhotoSettings
from roomlens_jobs.settings.operations import OperationSettings
from roomlens_jobs.settings.text import TextSettings
from roomlens_jobs.settings.training import TrainingSettings

CONFIG_VARIABLE = "ROOMLENS_CONFIG"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="ROOMLENS_", env_nested_delimiter="__", frozen=True, use_attribute_docstrings=True
    )

    lake: str = "lake"
    """The lake: a folder or an `s3://` prefix."""
    cache: Path = Path("~/.cache/roomlens")
    """Where exported networks, prompt vectors and logs are kept on each machine."""
    weights: DirectoryPath | None = None
    """A folder of model weights to use in place of the model hub, with a sub-folder for each hub repository."""
    vocabulary: DirectoryPath | None = None
    """A folder of edited vocabulary files. Each replaces the built-in file of the same name."""
    second_look: NonNegativeInt | None = None
    """How many photos get a second look. Unset, it is 2,000 or 1% of the photos, whichever is more."""
    room_precision: float = Field(0.95, gt=0, lt=1)
    """The share of room labels that should be right. Each room's threshold is set for it."""
    collection_precision: float = Field(0.9, gt=0, lt=1)
    """The share of a collection's photos that should show its phrase. Each collection ends accordingly."""
    photos_per_commit: PositiveInt = 200_000
    """Photos read or embedded between two commits: the most work that a crash can cost."""
    token: SecretStr | None = Field(None, min_length=16)
    """What visitors must give to see the web app. `serve` needs one to listen anywhere but on loopback."""
    spark: dict[str, str | int | bool] = {}
    """Spark properties, such as `"spark.master"`."""
    feeds: FeedSettings = FeedSettings()
    photos: PhotoSettings = PhotoSettings()
    text: TextSettings = TextSettings()
    training: TrainingSettings = TrainingSettings()
    operations: OperationSettings = OperationSettings()

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, TomlConfigSettingsSource(settings_cls, _config_file())


def load_settings(**flags: Any) -> Settings:
    """Settings with `flags` on top. A flag that is None was not given."""
    if CONFIG_VARIABLE in os.environ and not _config_file().is_file():
        raise RoomlensError(f"{CONFIG_VARIABLE} names {_config_file()}, which is not a file.")
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise RoomlensError(f"{_config_file()} is not valid TOML: {error}") from error
    except SettingsError as error:
        raise RoomlensError(f"Bad setting in the environment: {error}") from error
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors())
        raise RoomlensError(f"Bad setting. {'; '.join(problems)}") from error


def _config_file() -> Path:
    return Path(os.environ.get(CONFIG_VARIABLE, "roomlens.toml"))
