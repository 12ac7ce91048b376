"""What the rest of the package may ask of a model."""

from typing import Protocol

from reportgen.core.features import Floats
from reportgen.core.forms import Form, NoForm


class Model(Protocol):
    def predict(self, rows: Floats) -> Floats:
        """P(favourable), or a regression's prediction, for each row. Raises ModelError rather than return NaN."""

    @property
    def form(self) -> Form | NoForm:
        """Its neutral form, checked against its own predictions."""
