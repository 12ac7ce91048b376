from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from reportgen.core.options import OneOrMore, Options, as_list
from reportgen.core.record import Record

Format = Literal["html", "pdf"]


class DocumentOptions(Options):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    formats: Annotated[list[Format], as_list] = Field(["html", "pdf"], min_length=1)
    """The files to write for each applicant."""
    recipients: Literal["all", "declined", "approved"] = Field("all", alias="for")
    """Who gets one. Everyone gets a record."""
    ids: OneOrMore | None = None
    """Only these applicants."""
    paper: Literal["a4", "letter"] | None = None
    """Default: what is usual for the language."""

    def is_for(self, record: Record) -> bool:
        is_chosen = self.ids is None or record["id"] in self.ids
        return is_chosen and record["status"] == "ok" and self.recipients in ("all", record["decision"])


class LetterOptions(DocumentOptions):
    max_reasons: int = Field(4, ge=1, le=8)
    """The most reasons to give. They are never padded."""
