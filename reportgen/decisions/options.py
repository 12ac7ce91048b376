from typing import Self

from pydantic import Field, model_validator

from reportgen.core.expressions import Condition
from reportgen.core.options import Options, Text


class RuleOptions(Options):
    when: Condition
    """Declines an application whatever the model says, as in bankruptcies > 0."""
    code: Text
    """The reason code in records."""
    text: Text
    """The reason, as the letter gives it."""


class DecisionOptions(Options):
    approve_at: float | None = None
    """Approved when P(favourable) is at least this. For a regression: when the prediction is this or better."""
    max_risk: float | None = Field(None, gt=0, lt=1)
    """Approved when 1 - P(favourable) is at most this."""
    min_score: float | None = None
    """Approved when the score, as model.score defines it, is at least this."""
    rules: list[RuleOptions] = Field(default_factory=list)
    """Knock-outs. One that fires is the first reason."""

    @model_validator(mode="after")
    def _has_one_cutoff(self) -> Self:
        if [self.approve_at, self.max_risk, self.min_score].count(None) != 2:
            raise ValueError("Give exactly one cut-off: approve_at, max_risk or min_score.")
        return self
