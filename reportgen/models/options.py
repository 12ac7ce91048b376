import json
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from reportgen.core.options import OneOrMore, Options, SpecPath, Text, Unit
from reportgen.core.scales import ScoreOptions
from reportgen.core.table_options import TableOptions


def _as_written(value: Any) -> Any:
    """To scikit-learn, max_features=1.0 means all and 1 means one, so the spelling decides the type."""
    try:
        return json.loads(value.lower()) if isinstance(value, str) else value
    except ValueError:
        return value


Setting = Annotated[int | float | bool | str | None, BeforeValidator(_as_written)]


class FitOptions(Options):
    estimator: Literal["logistic", "tree", "random_forest", "gradient_boosting"]
    """The scikit-learn model to train. Gaps are imputed and categories encoded in front of it."""
    data: TableOptions
    """The training data."""
    target: Text
    """The column to predict."""
    params: dict[str, Setting] = Field(default_factory=dict)
    """Arguments for the estimator, such as {max_depth: 6}."""


class ModelOptions(Options):
    path: SpecPath | None = None
    """A saved model."""
    python: SpecPath | None = None
    """file.py:function. It gets a DataFrame and returns P(favourable), or a prediction, for each row."""
    fit: FitOptions | None = None
    """Train a model for this run, and save it there."""
    sha256: Text | None = Field(None, pattern=r"^[0-9a-fA-F]{64}$")
    """The hash that the file must have. A pickle or joblib file is loaded only with one."""
    trust: list[str] = Field(default_factory=list)
    """Further types that a skops file may hold, by their full names."""
    features: list[Text] | None = Field(None, min_length=1)
    """The model's inputs, in order, where it stores no names."""
    favourable: OneOrMore | None = None
    """The class, or classes, that mean approval. Never guessed."""
    outcome: Text | None = None
    """What letters call the output, such as "chance of repaying" or "premium". Default: approval score."""
    unit: Unit | None = None
    """A regression's unit: a currency code, percent, or a word."""
    better: Literal["lower", "higher"] | None = None
    """Which way a regression's prediction is favourable to the applicant."""
    score: ScoreOptions = Field(default_factory=ScoreOptions)
    """How odds become a score."""

    @property
    def direction(self) -> int:
        return -1 if self.better == "lower" else 1

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if [self.path, self.python, self.fit].count(None) < 2:
            raise ValueError("Give only one of path, python and fit.")
        return self
