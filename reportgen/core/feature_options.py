"""What the spec may say about a feature or a group of features."""

from typing import Literal

from pydantic import Field

from reportgen.core.options import Options, Text, Unit


class FactorOptions(Options):
    label: Text | None = None
    """What letters call it, as it reads after "Your". Default: its name, in words."""
    plural: bool | None = None
    """Whether the label takes "are". Default: inferred from the label."""
    code: Text | None = None
    """The reason code in records. Default: its name."""


class FeatureOptions(FactorOptions):
    kind: Literal["number", "category", "boolean"] | None = None
    """Default: inferred from the model and the background."""
    unit: Unit | None = None
    """A currency code such as USD, percent, or a word such as years."""
    full_scale: float | None = Field(None, gt=0)
    """With unit: percent, the value that means 100%: 100, or 1 for fractions."""
    levels: dict[Text, Text] = Field(default_factory=dict)
    """Words for each category or code. A category listed here is accepted even if the background lacks it."""
    unknown: Literal["hold", "allow"] = "hold"
    """What becomes of an applicant whose category is not a known one."""
    statements: dict[Text, Text] = Field(default_factory=dict)
    """A whole clause for a category, such as {true: You own a car}."""
    special: dict[float, Text] = Field(default_factory=dict)
    """Numbers that are no amounts, with their meaning, such as {-7: no default on record}."""


class GroupOptions(FactorOptions):
    features: list[Text] = Field(min_length=1)
    """The inputs that count as one reason, and as one player in the Shapley game."""
