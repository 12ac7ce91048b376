"""The bins of one scorecard feature, as scorecard tools and people write them."""

import re
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from reportgen.core.features import Floats, fold

MISSING = {"missing", "nan", "null", "na", "n/a"}
REST = {"else", "*"}

_NUMBER = r"([-+]?(?:inf|∞|\d*\.?\d+(?:e[-+]?\d+)?))"
_BRACKETS = re.compile(rf"([\[(\]]){_NUMBER}[,;]{_NUMBER}([\])\[])")
_BETWEEN = re.compile(rf"{_NUMBER}(<=?)[a-z_]+(<=?){_NUMBER}")
_SPAN = re.compile(rf"{_NUMBER}(?:to|-|–|\.\.){_NUMBER}")
_BEYOND = re.compile(rf"[a-z_]*([<>]=?){_NUMBER}")


@dataclass(frozen=True)
class Range:
    low: float
    high: float
    has_low: bool = True
    has_high: bool = True

    def holds(self, numbers: Any) -> Any:
        above = numbers >= self.low if self.has_low else numbers > self.low
        return above & (numbers <= self.high if self.has_high else numbers < self.high)

    def overlaps(self, other: "Range") -> bool:
        low, high = max(self.low, other.low), min(self.high, other.high)
        return low < high or (low == high and bool(self.holds(low) and other.holds(low)))


def parse_range(text: str) -> Range | None:
    text = "".join(text.lower().split()).replace("−", "-").replace("≤", "<=").replace("≥", ">=").replace("∞", "inf")
    if match := _BRACKETS.fullmatch(text):
        return Range(float(match[2]), float(match[3]), match[1] == "[", match[4] == "]")
    if match := _BETWEEN.fullmatch(text):
        return Range(float(match[1]), float(match[4]), match[2] == "<=", match[3] == "<=")
    if match := _SPAN.fullmatch(text):
        return Range(float(match[1]), float(match[2]))
    if match := _BEYOND.fullmatch(text):
        bound, has_bound = float(match[2]), "=" in match[1]
        return Range(-np.inf, bound, has_high=has_bound) if "<" in match[1] else Range(bound, np.inf, has_bound)
    if match := re.fullmatch(rf"{_NUMBER}(\+?)", text):
        return Range(float(match[1]), np.inf if match[2] else float(match[1]))
    return None


@dataclass
class Bins:
    name: str
    levels: dict[str, float] = field(default_factory=dict)
    missing: float = np.nan
    rest: float = np.nan

    def add(self, text: str, points: float) -> None:
        """Raises ValueError for a bin that is already there."""
        for part in (part.strip() for part in re.split(r"%,%|\|", text)):
            if fold(part) in MISSING | REST:
                which = "missing" if fold(part) in MISSING else "rest"
                is_taken = not np.isnan(getattr(self, which))
                setattr(self, which, points)
            else:
                is_taken = fold(part) in map(fold, self.levels)
                self.levels[part] = points
            if is_taken:
                raise ValueError(f"{self.name} has the bin {part!r} twice.")

    @property
    def ranges(self) -> dict[str, Range] | None:
        """None where any bin is a word."""
        parsed = {text: found for text in self.levels if (found := parse_range(text))}
        return parsed if len(parsed) == len(self.levels) else None

    def overlap(self) -> tuple[str, str] | None:
        # A single number inside a range is a special value, and takes precedence.
        spans = {text: span for text, span in (self.ranges or {}).items() if span.low != span.high}
        return next(((a, b) for a, b in combinations(spans, 2) if spans[a].overlaps(spans[b])), None)

    def points(self, column: "pd.Series[Any]") -> Floats:
        if (ranges := self.ranges) is not None and column.dtype.kind in "iuf":
            numbers, points = column.to_numpy(dtype=float), np.full(len(column), self.rest)
            for text in sorted(ranges, key=lambda text: ranges[text].low == ranges[text].high):
                points[ranges[text].holds(numbers)] = self.levels[text]
            points[np.isnan(numbers)] = self.missing
        else:
            codes, distinct = pd.factorize(column)
            by_spelling = {fold(text): own for text, own in self.levels.items()}
            points = np.array([*(by_spelling.get(fold(level), self.rest) for level in distinct), self.missing])[codes]
        if np.isnan(points).any():
            value = column.iloc[int(np.isnan(points).argmax())]
            raise ValueError(f"the scorecard has no bin for {self.name} = {'missing' if pd.isna(value) else value}")
        return points
