"""Anything with scikit-learn's interface."""

from collections.abc import Iterator, Sequence
from typing import Any

import joblib
import numpy as np
import pandas as pd
from sklearn.base import is_regressor
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from reportgen.core.problems import InputError, Problem
from reportgen.models.source import Source


class Estimator(Source):
    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator
        final = estimator[-1] if isinstance(estimator, Pipeline) else estimator
        self.description = type(final).__name__ + (" in a Pipeline" if final is not estimator else "")
        follows_protocol = hasattr(estimator, "__sklearn_tags__")
        try:
            if follows_protocol:
                check_is_fitted(estimator)
        except NotFittedError:
            raise InputError(Problem(f"The {self.description} has not been fitted.", key="model")) from None
        self.is_regression = follows_protocol and is_regressor(estimator)
        if not self.is_regression:
            if not hasattr(estimator, "predict_proba") or not hasattr(estimator, "classes_"):
                remedy = "Wrap a classifier in CalibratedClassifierCV, or name a function with model.python."
                raise InputError(Problem(f"A {self.description} gives no probabilities.", remedy, key="model"))
            self.classes = np.asarray(estimator.classes_).tolist()
        names = getattr(estimator, "feature_names_in_", None)
        self.inputs = None if names is None else [str(name) for name in names]
        self.input_count = getattr(estimator, "n_features_in_", None)

    def outputs(self, frame: pd.DataFrame) -> Any:
        predict = self.estimator.predict if self.is_regression else self.estimator.predict_proba
        # Threads would add up a forest's trees in an order that changes from run to run.
        with joblib.parallel_config(backend="sequential"):
            return predict(frame if self.inputs else frame.to_numpy())

    def known_levels(self, names: Sequence[str]) -> dict[str, list[Any]]:
        known: dict[str, list[Any]] = {}
        for name, levels in _encoded_levels(self.estimator, list(names)):
            known[name] = list(dict.fromkeys([*known.get(name, []), *levels]))
        return known


def _encoded_levels(step: Any, names: list[str]) -> Iterator[tuple[str, list[Any]]]:
    """The categories of each encoder that sees the applicant's own values."""
    if isinstance(step, Pipeline):
        steps = [inner for _, inner in step.steps if inner not in (None, "passthrough")]
        yield from _encoded_levels(next((s for s in steps if not isinstance(s, SimpleImputer)), None), names)
    elif isinstance(step, ColumnTransformer):
        for label, transformer, _ in step.transformers_:
            yield from _encoded_levels(transformer, [names[at] for at in step._transformer_to_input_indices[label]])
    elif len(getattr(step, "categories_", [])) == len(names):
        yield from zip(names, (levels.tolist() for levels in getattr(step, "categories_", [])), strict=True)
    else:
        for inner in _wrapped(step):
            yield from _encoded_levels(inner, names)


def _wrapped(step: Any) -> list[Any]:
    """The fitted models that get the same columns as this one."""
    if hasattr(step, "calibrated_classifiers_"):
        return [member.estimator for member in step.calibrated_classifiers_]
    if type(step).__name__ in ("VotingClassifier", "StackingClassifier", "VotingRegressor", "StackingRegressor"):
        return list(step.estimators_)
    if type(step).__name__ == "FrozenEstimator":
        return [step.estimator]
    return [inner for name in ("best_estimator_", "_preprocessor") if (inner := getattr(step, name, None)) is not None]
