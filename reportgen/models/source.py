"""A model as its library has it, behind one small interface."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

import pandas as pd


class Source(ABC):
    description: str
    # The names of its inputs, or failing those their number, where it stores them.
    inputs: list[str] | None = None
    input_count: int | None = None
    # None for a model with one output.
    classes: list[Any] | None = None
    # None where only the spec can tell.
    is_regression: bool | None = False

    @abstractmethod
    def outputs(self, frame: pd.DataFrame) -> Any:
        """(rows, classes) probabilities, or one number for each row."""

    def known_levels(self, names: Sequence[str]) -> dict[str, list[Any]]:
        """The categories that it was trained on, for the inputs where that can be read."""
        return {}
