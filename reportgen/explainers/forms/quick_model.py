"""Scores any rows from a model's form, for methods that need thousands of predictions for each applicant."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from reportgen.core.features import Floats
from reportgen.core.forms import Linear, NoForm
from reportgen.core.model import Model

if TYPE_CHECKING:
    from reportgen.core.forms import Form


def quick_predict(model: Model) -> Callable[[Floats], Floats]:
    """The model's own `predict`, or a quicker one that agrees with it but for rounding."""
    form: Form | NoForm = model.form
    if isinstance(form, NoForm):
        return model.predict
    margins: Callable[[Floats], Floats] = form.margins
    if not isinstance(form.body, Linear):
        from reportgen.explainers.forms.tree_table import TreeTable

        table = TreeTable(form.body, form.intercepts, len(form.features))
        if not table.is_worthwhile:
            return model.predict
        margins = table.margins

    def predict(rows: Floats) -> Floats:
        if not len(rows) or not form.covers(encoded := form.encode(rows)).all():
            return model.predict(rows)
        # Half of a forest's trees make exactly one half, in whatever order they are added.
        outputs = np.round(form.link(margins(encoded)), 12)
        return outputs if np.isfinite(outputs).all() else model.predict(rows)

    return predict
