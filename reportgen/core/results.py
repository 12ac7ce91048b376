"""The shapes that explainers return."""

from dataclasses import dataclass

from reportgen.core.features import Flags, Floats, Integers
from reportgen.core.scales import ScaleName


@dataclass(frozen=True)
class Attribution:
    """For each row, baseline + values.sum() is the model's output on the scale."""

    features: list[str]
    scale: ScaleName
    baseline: float
    values: Floats  # (rows, features)
    stderr: Floats  # (rows, features), zero where exact
    exact: Flags  # (rows,)
    model_rows: Integers  # (rows,) how many rows the model scored for each
