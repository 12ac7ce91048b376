from pydantic import Field

from reportgen.core.expressions import Condition
from reportgen.core.options import OneOrMore, Text
from reportgen.core.table_options import TableOptions


class BackgroundOptions(TableOptions):
    where: Condition | None = None
    """Use only the rows that meet this, as in year >= 2025."""
    sample: int | None = Field(None, ge=1)
    """Use this many rows, drawn with the spec's seed. Default: every row."""


class ApplicantsOptions(TableOptions):
    id: Text | None = None
    """The column that identifies an application. Default: its position, from 1."""
    name: OneOrMore = Field(default_factory=list)
    """The column, or columns, of the applicant's name."""
    address: OneOrMore = Field(default_factory=list)
    """The columns of the address, one for each line."""

    @property
    def columns(self) -> dict[str, list[str]]:
        """The columns that say who an applicant is, by the key that names them."""
        return {"id": [self.id] if self.id else [], "name": self.name, "address": self.address}
