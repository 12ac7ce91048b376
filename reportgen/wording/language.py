"""One language's messages."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

import yaml
from babel import Locale
from babel.lists import format_list

from reportgen.wording.options import LANGUAGES


class Language:
    def __init__(self, code: str) -> None:
        self.code = code
        self.locale = Locale.parse(code, sep="-")
        self.content = yaml.safe_load((LANGUAGES / f"{code}.yaml").read_text(encoding="utf-8"))
        self._messages = dict(_flatten(self.content))

    def say(self, key: str, **values: Any) -> str:
        # Values are never read as templates, so braces in a label or a name stay braces.
        return self._messages[key].format_map(values)

    def join(self, items: Sequence[str], style: Literal["standard", "or"] = "standard") -> str:
        return format_list(items, style, self.locale)

    def count(self, key: str, number: Any, **values: Any) -> str:
        """The message in the plural form that goes with the number."""
        form = f"{key}.{self.locale.plural_form(number)}"
        return self.say(form if form in self._messages else f"{key}.other", **values)


def _flatten(content: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in content.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        elif isinstance(value, str):
            yield prefix + key, value
