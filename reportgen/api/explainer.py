"""Explanations without a spec file or a run folder."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reportgen.api.shap_result import ShapResult
from reportgen.core.features import Floats
from reportgen.core.problems import InputError, Problem, Problems
from reportgen.core.table_options import TableOptions
from reportgen.data.encoding import encode
from reportgen.data.reading import read_table
from reportgen.data.table import Table
from reportgen.explainers.shapley.explainer import ShapleyExplainer
from reportgen.models.function import Function
from reportgen.models.loading import adopt
from reportgen.runner.model_files import open_model
from reportgen.runner.subject import Subject, check_names, input_names, read_features
from reportgen.spec.loading import salvage_spec
from reportgen.spec.schema import Spec


class Explainer:
    """Explains a model against a background of past applicants, every row of which is used.

    `model` is a fitted model, a model file, or a function that returns P(favourable) for each row.
    `features` and `groups` are as in a spec; a group may also be a plain list of names.
    Other keywords are those under the spec's `model`, such as `outcome`, `better` and `unit`.
    """

    def __init__(
        self,
        model: Any,
        background: Any,
        favourable: Any = None,
        *,
        features: Mapping[str, Any] | None = None,
        groups: Mapping[str, Any] | None = None,
        seed: int = 0,
        **model_options: Any,
    ) -> None:
        is_file = isinstance(model, str | Path)
        spec = _validated(
            model={"favourable": favourable, "path": model if is_file else None, **model_options},
            features=features or {},
            groups={name: _as_group(group) for name, group in (groups or {}).items()},
            seed=seed,
        )
        has_names = isinstance(background, pd.DataFrame | str | Path)
        source = open_model(spec.model) if is_file else adopt(model, takes_arrays=not has_names)
        table = _as_table(background, "background", source.inputs)
        # In Python the background's columns are in the model's order, as they are when the model is called.
        if isinstance(source, Function) and has_names:
            source.columns = table.frame.columns
        if not source.inputs:
            spec = spec.model_copy(update={"model": spec.model.model_copy(update={"features": table.columns})})
        self._names = input_names(spec, source, table)
        Problems(check_names(spec, self._names)).raise_any()
        self._subject = Subject.bind(spec, source, *read_features(spec, source, self._names, table))
        self._shapley: dict[str, ShapleyExplainer] = {}

    def shap(self, applicants: Any, scale: str | None = None, **options: Any) -> ShapResult:
        """Shapley values for a DataFrame, an array or a single row. The options are the spec's, under methods.shap."""
        subject, key = self._subject, repr((scale, options))
        if key not in self._shapley:
            chosen = _validated(methods={"shap": {"scale": scale, **options}}).methods.shap
            self._shapley[key] = ShapleyExplainer(
                subject.model, subject.background, subject.factors, subject.scale(chosen), chosen, subject.spec.seed
            )
        table = _as_table(applicants, "applicants", self._names)
        rows = self._rows(table)
        explainer = self._shapley[key]
        return ShapResult.of(explainer.explain(rows), table.frame.index, rows, subject, explainer.scale)

    def _rows(self, table: Table) -> Floats:
        Problems(table.check_columns(self._names, "the model needs")).raise_any()
        return encode(table, self._subject.features, learn=True).whole()


def _validated(**content: Any) -> Spec:
    spec, problems = salvage_spec(content)
    Problems(problems).raise_any()
    return spec


def _as_group(group: Any) -> Any:
    return {"features": list(group)} if isinstance(group, list | tuple) else group


def _as_table(data: Any, key: str, names: Sequence[str] | None) -> Table:
    if isinstance(data, str | Path):
        return read_table(TableOptions(path=Path(data)), key, names or ())
    if isinstance(data, pd.Series | Mapping):
        data = pd.DataFrame([data])
    elif not isinstance(data, pd.DataFrame):
        array = np.atleast_2d(data)
        if array.ndim != 2 or array.shape[1] != len(names or array[0]):
            cause = f"An array of shape {array.shape} does not have one column for each of the model's inputs."
            raise InputError(Problem(cause, key=key))
        data = pd.DataFrame(array, columns=list(names or (f"x{at}" for at in range(array.shape[1]))))
    if key == "background" and data.empty:
        raise InputError(Problem("The background is empty.", key=key))
    return Table.of(data, f"the {key}", key)
