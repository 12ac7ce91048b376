"""Where the shipped templates are: inside the package in a wheel, beside it in a checkout."""

from collections.abc import Mapping
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
TEMPLATES = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"

# The text of the lender's own templates, by path within their folder.
Overrides = Mapping[str, str]
