"""What a chart in the audit pack is made of, apart from how it is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

Tone = Literal["main", "second", "faint", "guide", "alert"]


@dataclass(frozen=True)
class Line:
    x: Any
    y: Any  # one value for each x, or (curves, x)
    tone: Tone = "main"
    label: str = ""


@dataclass(frozen=True)
class Dots:
    x: Any
    y: Any
    tone: Tone = "main"
    label: str = ""
    # From 0 for a low value to 1 for a high one, and NaN for neither.
    shades: Any = None
    # The ends of each dot's interval, along x in a panel with rows and otherwise along y.
    ends: Any = None


@dataclass(frozen=True)
class Bars:
    """One for each of the panel's rows."""

    lengths: Any
    tone: Tone = "main"
    label: str = ""


@dataclass(frozen=True)
class Limit:
    at: float
    label: str = ""
    is_upright: bool = True


@dataclass(frozen=True)
class Panel:
    marks: Sequence[Line | Dots | Bars | Limit]
    x_label: str = ""
    y_label: str = ""
    title: str = ""
    # Names for y = 0, 1, … from the top, and for x = 0, 1, … from the left.
    rows: Sequence[str] = ()
    columns: Sequence[str] = ()
