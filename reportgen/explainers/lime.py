"""LIME (Ribeiro et al. 2016): a sparse linear model of the neighbourhood, in each feature's own units.

Neighbours are drawn in proportion to their closeness, so they need no weights. They come from a scrambled Sobol
sequence in mirrored pairs, and more are drawn until the four strongest features are clear.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from reportgen.core.features import Flags, Floats, Integers
from reportgen.core.problems import InputError, Problem
from reportgen.core.record import LocalModel
from reportgen.core.setting import Setting
from reportgen.explainers.forms.quick_model import quick_predict
from reportgen.explainers.options import LimeOptions

FIRST_SAMPLES = 1024
STRONGEST = 4
CLEAR_ERRORS = 1.5
BATCHES = 8


class LimeExplainer:
    def __init__(self, setting: Setting, options: LimeOptions) -> None:
        self.setting, self.options = setting, options
        if options.scale and setting.scale.name == "prediction":
            raise InputError(Problem("A regression has one scale.", "Remove this key.", key="methods.lime.scale"))
        self.scale = replace(setting.scale, name=options.scale or setting.scale.name)
        self.predict = quick_predict(setting.model)
        amounts = np.ma.masked_invalid(setting.amounts[:, : setting.inputs])
        self.low, self.high = amounts.min(axis=0).filled(0), amounts.max(axis=0).filled(0)
        self.widths = options.width * amounts.std(axis=0).filled(0)
        self.is_whole = np.array([feature.is_whole for feature in setting.features[: setting.inputs]])
        rows = setting.background[:, : setting.inputs]
        outputs = self.predict(rows)
        # Categories in order of their mean output, so that even draws are even in their effect too.
        self.sorted = np.sort(rows, axis=0)
        for column in (at for at in range(setting.inputs) if not setting.features[at].is_amount):
            _, levels, counts = np.unique(rows[:, column], return_inverse=True, return_counts=True)
            self.sorted[:, column] = rows[np.lexsort([levels, (np.bincount(levels, outputs) / counts)[levels]]), column]

    @cached_property
    def draws(self) -> tuple[Floats, Floats]:
        """Uniform and normal, the same for every applicant."""
        from scipy.stats import qmc

        pairs = int(np.ceil(np.log2(self.options.samples))) - 1
        half = qmc.Sobol(self.setting.inputs, seed=self.setting.seed).random_base2(pairs).clip(1e-9, 1 - 1e-9)
        uniform = np.repeat(half, 2, axis=0)[: self.options.samples]
        # A pair shares its categories and mirrors its amounts, so that the effects of neither blur the other's.
        return uniform, ndtri(uniform) * np.resize([1, -1], len(uniform))[:, None]

    def explain(self, rows: Floats, outputs: Floats) -> list[LocalModel]:
        inputs = self.setting.inputs
        return list(map(self._explain, rows[:, :inputs], ~np.isnan(self.setting.only_amounts(rows))[:, :inputs]))

    def _explain(self, row: Floats, is_amount: Flags) -> LocalModel:
        count, most = len(row), self.options.samples
        moments, done, tables = np.zeros((count + 2, count + 2)), 0, []
        while done < most:
            size = min(max(2 * done, FIRST_SAMPLES, 16 * count), most)
            neighbours, terms = self._neighbours(row, is_amount, slice(done, size))
            table = np.column_stack([np.ones(size - done), terms, self.scale.of(self.predict(neighbours))])
            moments, done = moments + table.T @ table, size
            tables.append(table[:, 1:])
            means = moments[0, 1:] / done
            covariance = moments[1:, 1:] / done - np.outer(means, means)
            deviations = np.sqrt(np.maximum(np.diag(covariance), 0))
            varying = np.flatnonzero(deviations[:-1] > 1e-9 * (1 + np.abs(means[:-1])))
            strengths, fidelity = _fit(covariance, deviations, varying)
            if len(varying) <= STRONGEST or _are_clear(tables, means, deviations, varying, strengths):
                break
        order = np.argsort(-np.abs(strengths), kind="stable")[: self.options.features]
        chosen = varying[order[np.abs(strengths[order]) > 1e-7 * max(deviations[-1], abs(means[-1]))]]
        strengths, fidelity = _fit(covariance, deviations, chosen)
        weights, names = strengths / deviations[chosen], [self.setting.features[at].name for at in chosen]
        return LocalModel(
            scale=self.scale.name,
            at_applicant=float(means[-1] - weights @ means[chosen]),
            weights=dict(zip(names, weights.tolist(), strict=True)),
            strengths=dict(zip(names, strengths.tolist(), strict=True)),
            fidelity=fidelity,
            reliable=fidelity >= self.options.min_fidelity,
            samples=done,
        )

    def _neighbours(self, row: Floats, is_amount: Flags, part: slice) -> tuple[Floats, Floats]:
        """Rows, and their terms: an amount's distance from the applicant's, or else -1 where a value is not theirs."""
        uniform, normal = (draws[part] for draws in self.draws)
        rows = np.clip(row + self.widths * normal, np.fmin(self.low, row), np.fmax(self.high, row))
        rows = np.where(self.is_whole, np.rint(rows), rows)
        terms = rows - row
        for column in np.flatnonzero(~is_amount).tolist():
            cells = self.sorted[:, column]
            others = cells[~np.isnan(cells)] if np.isnan(row[column]) else cells[cells != row[column]]
            # Half keep the applicant's value, and half take another in the background's proportions.
            swaps = (uniform[:, column] < 0.5) & bool(others.size)
            rows[:, column], terms[:, column] = row[column], -1.0 * swaps
            rows[swaps, column] = others[(2 * uniform[swaps, column] * len(others)).astype(int)]
        return rows, terms


def _are_clear(tables: list[Floats], means: Floats, deviations: Floats, columns: Integers, strengths: Floats) -> bool:
    """Whether the last of the strongest leads the next by more than that lead varies among batches of the samples."""
    last, following = np.argsort(-np.abs(strengths))[STRONGEST - 1 : STRONGEST + 1]
    residual, lead = np.zeros((2, len(means)))
    residual[columns], residual[-1] = -strengths / deviations[columns], 1
    for at, sign in ((last, 1), (following, -1)):
        lead[columns[at]] = sign * np.sign(strengths[at]) / deviations[columns[at]]
    both = np.column_stack([residual, lead])
    influence = np.prod(np.concatenate([table @ both for table in tables]) - means @ both, axis=1)
    error = np.std([batch.mean() for batch in np.array_split(influence, BATCHES)], ddof=1) / np.sqrt(BATCHES)
    return bool(abs(strengths[last]) - abs(strengths[following]) >= CLEAR_ERRORS * error - 1e-12)


def _fit(covariance: Floats, deviations: Floats, columns: Integers) -> tuple[Floats, float]:
    """Each term's effect for one of its standard deviations, and the R². The last variable is the output."""
    if not columns.size or deviations[-1] < 1e-7:
        return np.zeros(len(columns)), float(deviations[-1] < 1e-7)
    correlations = covariance[np.ix_(columns, columns)] / np.outer(deviations[columns], deviations[columns])
    shared = covariance[columns, -1] / deviations[columns]
    strengths = np.linalg.lstsq(correlations, shared)[0]
    return strengths, float(np.clip(strengths @ shared / covariance[-1, -1], 0, 1))
