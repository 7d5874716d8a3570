from pydantic import BaseModel, ConfigDict


class Section(BaseModel):
    """A table of the settings file. A misspelt key is an error, and each field's docstring is its manual."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)
