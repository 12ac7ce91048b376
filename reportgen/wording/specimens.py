"""Every sentence that a spec can produce, for legal review."""

import math
from collections.abc import Iterator

from reportgen.core.comparison import Typical
from reportgen.core.features import Feature
from reportgen.wording.catalogue import flatten
from reportgen.wording.reasons import ReasonWriter

SPECIMEN_TICKS = 42


def reason_specimens(writer: ReasonWriter) -> Iterator[tuple[str, str]]:
    """Codes and sentences: each factor with each kind of value, both ways, against each group."""
    for at, factor in enumerate(writer.factors):
        column = factor.columns[0]
        for group, comparison in writer.comparisons.items():
            for cell in _cells(writer.features[column].feature, comparison.typical[column]):
                for sign in (-1, 1):
                    row = [cell] * (column + 1)
                    reason = writer.reason(at, sign * SPECIMEN_TICKS * writer.outcome.tick, row, group)
                    yield reason["code"], reason["text"]


def _cells(feature: Feature, typical: Typical) -> list[float]:
    amounts = [] if typical.mean is None else [*typical.usual_range, typical.mean]
    levels = [
        *typical.shares,
        *map(feature.cell, feature.levels),
        *([0.0, 1.0] if feature.storage == "boolean" else []),
    ]
    return [*(round(amount, 0 if feature.is_whole else 4) for amount in amounts), *levels, *feature.special, math.nan]


def fixed_sentences(writer: ReasonWriter) -> Iterator[tuple[str, str]]:
    """The rest of a letter, with its placeholders."""
    content = writer.language.for_applicants
    return flatten({key: content[key] for key in ("letter", "counterfactual")})
