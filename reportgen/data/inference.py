"""Works out each feature's storage, kind and levels from the spec, the model and the background."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from reportgen.core.feature_options import FeatureOptions
from reportgen.core.features import (
    MISSING_SPELLINGS,
    TRUTH_SPELLINGS,
    Categories,
    Feature,
    Floats,
    Kind,
    Storage,
    are_whole,
    fold,
)
from reportgen.core.problems import InputError, Problem, Problems, suggest
from reportgen.data.encoding import encode
from reportgen.data.numbers import is_blank, readings
from reportgen.data.spellings import as_trained, check_spellings
from reportgen.data.suspects import is_run_of_nines
from reportgen.data.table import Table

FEW_VALUES = 20
SAMPLED_CELLS = 500


def infer_features(
    table: Table,
    names: Sequence[str],
    options: Mapping[str, FeatureOptions],
    known: Mapping[str, Categories],
    text_needs_dtype: bool = False,
    fallback: Table | None = None,
) -> tuple[list[Feature], Floats]:
    """The features and the table's matrix. `known` are the categories that the model was trained on.

    A column that the table lacks takes its kind from the `fallback` table.
    """
    features = []
    for name in names:
        own, seen_in = options.get(name, FeatureOptions()), [t for t in (table, fallback) if t and t.positions(name)]
        absent = Feature(name, "number", own.kind or "number", special=dict(own.special), options=own)
        if own.is_media:
            features.append(_media(name, own, known.get(name)))
        else:
            features.append(_start(seen_in[0], name, own, known.get(name)) if seen_in else absent)
    for feature in features:
        if feature.storage == "text" and text_needs_dtype and not feature.is_media:
            feature.storage = "categorical"
    rows = encode(table, features, learn=True).whole()
    problems = Problems()
    for feature, cells in zip(features, rows.T, strict=True):
        if not feature.is_media:
            _refine(feature, cells, table.is_text)
            problems.extend(_check(feature, cells) or check_spellings(feature, cells, known.get(feature.name)))
    problems.raise_any()
    return features, rows


def _media(name: str, options: FeatureOptions, known: Categories | None) -> Feature:
    if known and known.levels:
        raise InputError(
            Problem("The model takes this column as categories.", "Remove `kind`.", key=f"features.{name}")
        )
    if options.folder and not options.folder.is_dir():
        remedy = "Paths are relative to the spec file."
        raise InputError(Problem(f"There is no folder {options.folder}.", remedy, key=f"features.{name}.folder"))
    return Feature(name, "text", options.kind or "text", options=options)


def _start(table: Table, name: str, options: FeatureOptions, known: Categories | None) -> Feature:
    column, change = table.column(name), options.change
    levels = [level for level in (known.levels if known else []) if not pd.isna(level)]
    if known and known.recognise and table.is_text:
        levels = as_trained(column.value_counts().to_dict(), _written_levels(column, options), known.recognise)
    storage = _text_storage(column, options, levels) if table.is_text else _typed_storage(column)
    feature = Feature(name, storage, special=dict(options.special), options=options)
    if storage == "boolean":
        feature.kind = "boolean"
    elif (
        feature.is_coded
        or (known and known.is_certain)
        or options.levels
        or (change and (change.order or change.to or change.moves))
    ):
        feature.kind = "category"
    feature.kind = options.kind or feature.kind
    if storage == "categorical":
        feature.levels = column.cat.categories.tolist()
    if storage != "boolean" and feature.kind != "number":
        feature.levels += [level for level in levels if level not in feature.levels]
    if storage == "text" and table.is_text:
        if levels:
            # pandas read "None" as a gap when the model was trained, or else the model would know it.
            feature.missing_spellings = frozenset({"none"})
        else:
            feature.levels = _written_levels(column, options)
    if known and known.needs_dtype:
        feature.storage = "categorical"
        feature.levels = levels + [level for level in feature.levels if level not in levels]
    feature.trained_levels = len(levels or feature.levels)
    return feature


def _typed_storage(column: "pd.Series[Any]") -> Storage:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "categorical"
    held = pd.api.types.infer_dtype(column)
    if held == "boolean":
        return "boolean"
    if held == "integer":
        return "integer"
    return "number" if held in ("floating", "mixed-integer-float", "decimal", "empty") else "text"


def _text_storage(column: "pd.Series[Any]", options: FeatureOptions, known: Sequence[Any]) -> Storage:
    if known:
        return _typed_storage(pd.Series(known))
    written = [cell.strip() for cell in column.unique()[:SAMPLED_CELLS] if not is_blank(cell)]
    if written and all(fold(cell) in ("true", "false") for cell in written):
        return "boolean"
    if options.kind == "number" or options.derived or options.unit or options.special:
        return "number"
    numbers = [cell for cell in written if readings(cell)]
    if any(re.fullmatch(r"0\d+", cell) for cell in numbers):
        return "text"
    # One mistyped amount must be reported, and not turn the whole column into categories.
    enough = len(written) if options.kind or options.levels else 0.8 * len(written)
    return "number" if len(numbers) >= enough else "text"


def _written_levels(column: "pd.Series[Any]", options: FeatureOptions) -> list[str]:
    # Of spellings that differ only in case, the commonest stands for all. Single letters may be different codes.
    spellings = column.str.strip().value_counts().index.tolist()[::-1]
    written = sorted({fold(cell) if len(cell) > 1 else cell: cell for cell in spellings}.values())
    levels = [cell for cell in written if fold(cell) not in MISSING_SPELLINGS]
    declared = {fold(level) for level in options.levels}
    # Among codes such as EU and APAC, NA is a place.
    if levels and all(re.fullmatch(r"[A-Z]{2,5}", level) for level in levels):
        declared.add("na")
    return levels + [cell for cell in written if cell and cell not in levels and fold(cell) in declared]


def _refine(feature: Feature, cells: Floats, is_text: bool) -> None:
    options = feature.options
    present = cells[~np.isnan(cells)]
    feature.is_whole = bool(present.size and are_whole(present).all())
    if is_text and feature.storage == "number" and are_whole(cells).all():
        feature.storage = "integer"
    if feature.kind == "number" and not feature.is_coded:
        if not options.special and not options.kind and (sentinel := _sentinel(present)) is not None:
            feature.special[sentinel] = None
        if not options.kind and not options.unit:
            feature.kind = _number_kind(present[~np.isin(present, list(feature.special))], options)
    elif feature.storage != "boolean":
        seen = {fold(level) for level in feature.levels}
        declared = [*options.levels, *(["0", "1"] if _is_flag(feature) else [])]
        feature.levels += [_as_level(feature, text) for text in declared if not _is_spelling_of(text, seen, feature)]
        if not options.kind and seen and seen <= {"yes", "no", "y", "n", "true", "false"}:
            feature.kind = "boolean"


def _is_flag(feature: Feature) -> bool:
    return feature.kind == "boolean" and not feature.is_coded


def _is_spelling_of(text: str, seen: set[str], feature: Feature) -> bool:
    """Whether the spec's key names a level that is already there, or can name none."""
    if fold(text) in TRUTH_SPELLINGS and not text.isdigit() and seen <= TRUTH_SPELLINGS.keys():
        return True
    return fold(text) in seen or (not feature.is_coded and "." not in readings(text))


def _as_level(feature: Feature, text: str) -> Any:
    holds_numbers = not feature.is_coded or any(isinstance(level, int | float) for level in feature.levels)
    number = readings(text).get(".") if holds_numbers else None
    return text if number is None else int(number) if number.is_integer() else number


def _number_kind(amounts: Floats, options: FeatureOptions) -> Kind:
    distinct = np.unique(amounts)
    # In a small background even incomes are few, but they do not repeat and they are not small.
    repeats_or_small = 2 * len(distinct) <= len(amounts) or np.abs(distinct).max(initial=0) <= FEW_VALUES
    is_few = 0 < len(distinct) <= FEW_VALUES and are_whole(distinct).all() and repeats_or_small
    # What can be changed in steps is a count.
    return "code" if (is_few and not options.change) or options.statements else "number"


def _sentinel(amounts: Floats) -> float | None:
    """A run of nines that recurs far from every other value is a code, even if the spec does not say so."""
    distinct, counts = np.unique(amounts, return_counts=True)
    if len(distinct) < 2:
        return None
    by_size = np.argsort(np.abs(distinct))
    outermost, next_in = distinct[by_size[-1]], distinct[by_size[-2]]
    is_nines = is_run_of_nines(outermost) and abs(outermost) > 2 * abs(next_in)
    return float(outermost) if is_nines and counts[by_size[-1]] >= 3 else None


def _check(feature: Feature, cells: Floats) -> list[Problem]:
    options, key = feature.options, f"features.{feature.name}"
    amounts = cells[feature.are_ordinary(cells)]
    if feature.is_coded and (feature.kind == "number" or options.special):
        return [Problem("The model takes this column as categories.", "Remove `kind` and `special`.", key=key)]
    if feature.kind == "boolean":
        values = feature.levels if feature.is_coded else map(feature.value, np.unique(amounts).tolist())
        if odd := [value for value in values if fold(value) not in TRUTH_SPELLINGS]:
            return [Problem(f"The column holds {odd[0]!r}, which is neither true nor false.", key=f"{key}.kind")]
    if options.statements and feature.kind != "boolean":
        spellings = [fold(level) for level in feature.levels or np.unique(amounts).tolist()]
        if odd := [level for level in options.statements if fold(level) not in spellings]:
            remedy = f"{suggest(odd[0], spellings)} A category that the background lacks goes under `levels` too."
            return [Problem("The column has no such value.", remedy, key=f"{key}.statements.{odd[0]}")]
    elif odd := [level for level in options.statements if fold(level) not in TRUTH_SPELLINGS]:
        return [Problem("The column has no such value.", "Write true or false.", key=f"{key}.statements.{odd[0]}")]
    if options.unit == "percent" and not options.full_scale and amounts.any():
        usual = float(np.median(np.abs(amounts[amounts != 0])))
        if usual < 1:
            cause = f"A usual value, {usual:.2g}, could mean {usual:.2g}% or {100 * usual:.2g}%."
            return [
                Problem(cause, "Add `full_scale: 1` if 1 means 100%, or else `full_scale: 100`.", key=f"{key}.unit")
            ]
    return []
