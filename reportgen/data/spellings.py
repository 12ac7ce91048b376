"""Whether a file spells its categories as the model's training data did. Most models score any other without a word."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from reportgen.core.features import Categories, Feature, Floats, Recognise, fold
from reportgen.core.problems import Problem, listing
from reportgen.data.numbers import readings

# A category that so many rows have would have been in the training data.
COMMON_SHARE, COMMON_ROWS = 0.05, 10
MOST_ASKED = 1000


def _as_whole_number(cell: str) -> int | str:
    return int(cell) if cell.isascii() and cell.isdigit() else cell


# How a cell may have reached the model. pandas keeps a space after the separator, and drops a number's leading zeros.
_WAYS: list[Callable[[str], Any]] = [str, " {}".format, _as_whole_number, str.strip]
# Tried last, since a and A may be different codes.
_CASES: list[Callable[[str], Any]] = [str.lower, str.upper, str.title]


def as_trained(counts: Mapping[Any, int], written: list[str], recognise: Recognise) -> list[Any]:
    """A text column's levels, in the way that the model recognises for most rows. Empty where any reading will do.

    `counts` has the cells, commonest first, and `written` the levels that they would otherwise make.
    """
    cells = list(counts)[:MOST_ASKED]
    for ways in (_WAYS, _CASES):
        are_known = recognise([str(way(cell)) for way in ways for cell in cells]).reshape(len(ways), len(cells))
        if are_known.any():
            break
    best = int((are_known @ [counts[cell] for cell in cells]).argmax())
    way = ways[best]
    known = [way(cell) for cell, is_known in zip(cells, are_known[best], strict=True) if is_known]
    if not known or (way is str and all(map(readings, written))):
        return []
    taken = set(map(fold, known))
    others = (way(level) for level in written if len(level) == 1 or fold(level) not in taken)
    return list(dict.fromkeys([*known, *others]))


def check_spellings(feature: Feature, cells: Floats, known: Categories | None) -> list[Problem]:
    """Most models score an unknown category without a word, so a file that writes Y for yes would go unnoticed."""
    if not known or not known.levels or known.has_rest or feature.options.unknown == "allow":
        return []
    counts, trained = Counter(feature.values(cells[~np.isnan(cells)])), set(known.levels)
    unknown = [value for value, _ in counts.most_common() if value not in trained]
    declared, common = set(map(fold, feature.options.levels)), max(COMMON_SHARE * counts.total(), COMMON_ROWS)
    are_most = 2 * sum(map(counts.__getitem__, unknown)) > counts.total()
    suspects = [value for value in unknown if are_most or (counts[value] >= common and fold(value) not in declared)]
    if not suspects:
        return []
    cause = f"The model was not trained on {listing(map(repr, suspects), 5)}, which many background rows have."
    remedy = (
        f"Spell categories as it knows them: {listing(map(repr, known.levels), 8)}. "
        f"If these are really new, {'set `unknown: allow`' if are_most else 'list them under `levels`'}."
    )
    return [Problem(cause, remedy, key=f"features.{feature.name}")]
