"""Binds a model to the features, and reduces its outputs to the one that is explained."""

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from typing import Any

import numpy as np
import pandas as pd

from reportgen.core.features import Feature, Floats, are_whole, fold, to_frame
from reportgen.core.forms import Form, NoForm
from reportgen.core.problems import InputError, ModelError, Problem, listing, suggest, summarise
from reportgen.models.options import ModelOptions
from reportgen.models.source import Source
from reportgen.models.structure.base import UnreadableError
from reportgen.models.structure.forms import build_form

# Single-precision probabilities of several classes can add up to a little more than 1.
_SLACK = 1e-6


def is_regression(source: Source, options: ModelOptions) -> bool:
    if source.is_regression and options.better is None:
        remedy = "Add `better: lower` or `better: higher` under model."
        raise InputError(Problem("Only you know which way this regression favours the applicant.", remedy, key="model"))
    if source.is_regression is False and (options.better or options.unit):
        key = "model.better" if options.better else "model.unit"
        raise InputError(Problem("This key is for regression models, and this is a classifier.", "Remove it.", key=key))
    return options.better is not None


def favourable_columns(source: Source, favourable: Sequence[str] | None) -> list[int] | None:
    """None for a model with one output."""
    if source.classes is None:
        if any(fold(name) in ("0", "false") for name in favourable or []):
            cause = "This model has one output, which is always taken as P(favourable)."
            remedy = "If it returns the chance of the other class, return 1 minus that. Then remove this key."
            raise InputError(Problem(cause, remedy, key="model.favourable"))
        return None
    key, names = "model.favourable", [str(name) for name in source.classes]
    if not favourable:
        remedy = f"Set it to the class that means approval: {listing(names)}."
        raise InputError(Problem("The favourable class is never guessed.", remedy, key=key))
    columns = set()
    for wanted in favourable:
        alike = [at for at, name in enumerate(source.classes) if fold(wanted) in (fold(name), fold(names[at]))]
        matches = [at for at in alike if names[at] == wanted] or alike
        if len(matches) != 1:
            cause = f"The model has no class {wanted!r}; its classes are {listing(names)}."
            raise InputError(Problem(cause, suggest(wanted, names) if len(names) > 2 else "", key=key))
        columns.add(matches[0])
    if len(columns) == len(names):
        raise InputError(Problem("Every class is favourable, so nobody could be declined.", key=key))
    return sorted(columns)


class Scorer:
    def __init__(self, source: Source, features: Sequence[Feature], options: ModelOptions, background: Floats) -> None:
        self.source = source
        self.features = features
        self.background = background
        self.columns = pd.Index(source.inputs or [feature.name for feature in features], dtype=object)
        as_floats = ("number",) if source.minds_integers else ("number", "integer", "boolean")
        self.takes_floats = all(feature.storage in as_floats for feature in features)
        self.is_regression = is_regression(source, options)
        self.favourable = favourable_columns(source, options.favourable)

    @cached_property
    def form(self) -> Form | NoForm:
        try:
            structure = self.source.structure(self._frame(self.background[:1]))
            return build_form(
                structure,
                prepare=lambda rows: self._call(structure.prepare, rows),
                link=lambda margins: self._explained(structure.link(margins), len(margins)),
                predict=self.predict,
                features=self.features,
                background=self.background,
            )
        except UnreadableError as error:
            return NoForm(str(error))
        # Readers rely on libraries' insides, which a new release may change. Predictions alone always serve.
        except Exception as error:
            return NoForm(f"reading it failed with {summarise(error).rstrip('.')}")

    def predict(self, rows: Floats) -> Floats:
        outputs = self._explained(self._call(self.source.outputs, rows), len(rows)) if len(rows) else np.empty(0)
        if not np.isfinite(outputs).all():
            raise ModelError(Problem(f"The model returned {outputs[~np.isfinite(outputs)][0]} instead of a number."))
        if self.is_regression:
            return outputs
        if (wild := outputs[(outputs < 0) | (outputs > 1 + _SLACK)]).size:
            remedy = "If it predicts an amount, set model.better."
            raise ModelError(Problem(f"The model returned {wild[0]:g}, which is no probability.", remedy))
        return np.minimum(outputs, 1)

    def _call(self, function: Callable[[pd.DataFrame], Any], rows: Floats) -> Floats:
        groups = self._typed_alike(rows)
        try:
            answers = [np.asarray(function(self._frame(rows[group])), dtype=np.float64) for group in groups]
            return answers[0] if len(groups) == 1 else np.concatenate(answers)[np.argsort(np.concatenate(groups))]
        except (Exception, SystemExit) as error:
            raise ModelError(Problem(f"The model raised {summarise(error)}")) from error

    def _frame(self, rows: Floats) -> pd.DataFrame:
        if self.takes_floats:
            return pd.DataFrame(rows, columns=self.columns, copy=False)
        return to_frame(self.features, rows).set_axis(self.columns, axis=1)

    def _typed_alike(self, rows: Floats) -> list[Any]:
        """One row's gap turns a column of integers into floats, and must not change what its neighbours get."""
        narrow = [at for at, feature in enumerate(self.features) if feature.storage in ("integer", "boolean")]
        if not self.source.minds_integers or (fits := are_whole(rows[:, narrow])).all():
            return [slice(None)]
        patterns = np.ascontiguousarray(np.packbits(fits, axis=1))
        kinds = np.unique(patterns.view(f"V{patterns.shape[1]}"), return_inverse=True)[1].ravel()
        return [np.flatnonzero(kinds == kind) for kind in range(kinds.max() + 1)]

    def _explained(self, outputs: Floats, rows: int) -> Floats:
        """The one output that is explained, out of what the model returns."""
        expected = (rows,) if self.source.classes is None else (rows, len(self.source.classes))
        if outputs.shape not in (expected, (*expected, 1)):
            cause = f"The model returned an array of shape {outputs.shape} where {expected} was expected."
            raise ModelError(Problem(cause, "A function returns one number for each row."))
        outputs = outputs.reshape(expected)
        return outputs if self.favourable is None else reduce(np.add, (outputs[:, at] for at in self.favourable))
