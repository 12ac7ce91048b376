from typing import Annotated

from pydantic import AfterValidator, Field

from reportgen.core.assets import TEMPLATES
from reportgen.core.options import OneOrMore, Options, Text
from reportgen.core.problems import suggest

LANGUAGES = TEMPLATES / "languages"


def _is_shipped(code: str) -> str:
    shipped = sorted(path.stem for path in LANGUAGES.glob("*.yaml"))
    if code not in shipped:
        raise ValueError(f"There are no messages in {code!r}. {suggest(code, shipped)}")
    return code


LanguageCode = Annotated[str, AfterValidator(_is_shipped)]


class LenderOptions(Options):
    name: Text | None = None
    """Heads and signs each letter."""
    address: OneOrMore = Field(default_factory=list)
    """The lender's address, one entry for each line."""
    contact: Text | None = None
    """Whom to ask for a review, as it reads after "contact": our credit team on 555-0100."""
