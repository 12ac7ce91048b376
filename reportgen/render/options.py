from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from reportgen.core.options import Options, as_list

Format = Literal["html", "pdf"]


class LetterOptions(Options):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    formats: Annotated[list[Format], as_list] = Field(["html", "pdf"], min_length=1)
    """The files to write for each letter."""
    recipients: Literal["all", "declined", "approved"] = Field("all", alias="for")
    """Who gets a letter. Everyone gets a record."""
    max_reasons: int = Field(4, ge=1, le=8)
    """The most reasons to give. They are never padded."""
    paper: Literal["a4", "letter"] | None = None
    """Default: what is usual for the language."""
