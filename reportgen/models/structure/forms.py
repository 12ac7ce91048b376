"""Turns a model's structure into a form on the applicant's own columns, and holds it against the real model."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from reportgen.core.features import Feature, Floats, Integers
from reportgen.core.forms import Form, are_same
from reportgen.core.problems import ModelError
from reportgen.models.structure.base import Link, Structure, UnreadableError
from reportgen.models.structure.probes import Probes

Encode = Callable[[Floats], Floats]

BACKGROUND_ROWS_CHECKED = 100


def build_form(
    structure: Structure, prepare: Encode, link: Link, predict: Encode, features: Sequence[Feature], background: Floats
) -> Form:
    """`prepare`, `link` and `predict` are the structure's and the model's, for matrices and the explained output."""
    used = structure.body.used_columns()

    def encode(rows: Floats) -> Floats:
        return prepare(rows)[:, used]

    probes = Probes(features, background)
    usual = background[:: max(1, len(background) // BACKGROUND_ROWS_CHECKED)]
    rows, outputs = _scored(predict, [usual, probes.mixed(), *probes.unusual()])
    encoded = encode(rows)
    form = Form(
        encode=encode,
        features=_trace(encode, rows, encoded, features) if structure.sources is None else structure.sources[used],
        resting=encoded[0],
        body=structure.body.on_columns(used),
        intercepts=structure.intercepts,
        link=link,
        size=float(np.abs(outputs[: len(usual)]).max()),
    )
    _check(form, encoded, outputs)
    rows, outputs = _scored(predict, [usual[:1], probes.at_thresholds(form, rows, encoded)])
    _check(form, encode(rows), outputs)
    return form


def _scored(predict: Encode, families: list[Floats]) -> tuple[Floats, Floats]:
    """The rows of the families that the model accepts, and its outputs."""
    with warnings.catch_warnings():
        # Nobody asked for these rows, so nobody needs the model's remarks on them.
        warnings.simplefilter("ignore")
        with suppress(ModelError):
            return np.concatenate(families), predict(np.concatenate(families))
        accepted = []
        for family in families:
            with suppress(ModelError):
                accepted.append((family, predict(family)))
    return np.concatenate([rows for rows, _ in accepted]), np.concatenate([outputs for _, outputs in accepted])


def _check(form: Form, encoded: Floats, outputs: Floats) -> None:
    agreeing = form.agrees(form.margins(encoded), outputs)
    if not agreeing.all():
        raise UnreadableError(f"as read, it differs from its own predictions on {(~agreeing).sum()} test rows")


def _trace(encode: Encode, rows: Floats, encoded: Floats, features: Sequence[Feature]) -> Integers:
    """The feature behind each encoded column, found by changing features and seeing which columns move.

    Features are changed in halves, by the bits of their index: a column that follows one feature moves with exactly one
    half of each split, and that spells the index. So any column-by-column step is seen through, whoever wrote it.
    """
    # Each column is shifted by its own amount, so that a value which occurs once always leaves its row.
    shifts = np.random.default_rng(0).integers(1, len(rows), size=len(features))
    others = np.take_along_axis(rows, (np.arange(len(rows))[:, None] + shifts) % len(rows), axis=0)
    index, traced = np.arange(len(features)), np.zeros(encoded.shape[1], dtype=np.int64)
    ever_moves = np.zeros(encoded.shape[1], dtype=bool)
    for bit in range(max(1, (len(features) - 1).bit_length())):
        is_set = index >> bit & 1 == 1
        with_set, with_clear = (
            ~are_same(encode(np.where(half, others, rows)), encoded).all(axis=0) for half in (is_set, ~is_set)
        )
        if (with_set & with_clear).any():
            raise UnreadableError("its preprocessing combines columns")
        traced |= with_set.astype(np.int64) << bit
        ever_moves |= with_set | with_clear
    return np.where(ever_moves, traced, -1)
