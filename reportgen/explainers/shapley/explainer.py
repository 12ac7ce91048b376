"""Chooses how to solve the game for each applicant."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from reportgen.core.factors import Factor, owners
from reportgen.core.features import Floats
from reportgen.core.model import Model
from reportgen.core.problems import InputError, Problem
from reportgen.core.results import Attribution
from reportgen.core.scales import Scale
from reportgen.explainers.shapley.estimate import Estimate
from reportgen.explainers.shapley.game import Applicants, Game, blocks
from reportgen.explainers.shapley.kernel import kernel_estimate
from reportgen.explainers.shapley.options import ShapOptions
from reportgen.explainers.shapley.permutation import BINS, PermutationSampler

ALWAYS_EXACT_ROWS = 250_000
MOST_EXACT_ROWS = 2**30
MOST_EXACT_PLAYERS = 20


class ShapleyExplainer:
    def __init__(
        self, model: Model, background: Floats, factors: Sequence[Factor], scale: Scale, options: ShapOptions, seed: int
    ) -> None:
        self.names = [factor.name for factor in factors]
        self.options = options
        self.seed = seed
        self.game = Game(model, background, owners(factors), scale)
        too_dear = len(factors) > MOST_EXACT_PLAYERS or 2 ** len(factors) * len(background) > MOST_EXACT_ROWS
        if options.estimator == "exact" and too_dear:
            cause = f"Exact values for {len(factors)} factors and {len(background):,} background rows are out of reach."
            raise InputError(Problem(cause, "Use auto, or group some features.", key="methods.shap.estimator"))

    @cached_property
    def tolerance(self) -> float:
        """By default about a tenth of a point: of 100, of a score, or of a prediction's range of four deviations."""
        scale = self.game.scale
        if self.options.tolerance:
            return self.options.tolerance
        if scale.name == "prediction":
            return 0.004 * float(self.game.background_worth.std()) or 0.001
        return {"probability": 0.001, "log_odds": 0.005, "score": 0.005 * scale.score.slope}[scale.name]

    @cached_property
    def sampler(self) -> PermutationSampler:
        return PermutationSampler(self.game, self.tolerance, self.options.budget, self.seed)

    def explain(self, rows: Floats) -> Attribution:
        game = self.game
        found = Estimate.empty(len(rows), game.players)
        for block in blocks(len(rows), game.players * BINS):
            found.update(block, self._solve(Applicants(np.ascontiguousarray(rows[block]), game.worth(rows[block]))))
        return Attribution(
            self.names, game.scale.name, game.baseline, found.values, found.stderr, found.exact, found.model_rows
        )

    def _solve(self, applicants: Applicants) -> Estimate:
        estimator = self.options.estimator
        if estimator == "kernel":
            return kernel_estimate(self.game, applicants, self.tolerance, self.options.budget, self.seed)
        if estimator == "permutation":
            return self.sampler.estimate(applicants, give_up_at=np.full(len(applicants), np.inf))

        found = Estimate.empty(len(applicants), self.game.players)
        cost = self.game.enumeration_cost(applicants)
        if estimator == "auto" and (sampled := np.flatnonzero(cost > ALWAYS_EXACT_ROWS)).size:
            found.update(sampled, self.sampler.estimate(applicants[sampled], give_up_at=cost[sampled]))
        rest = ~found.solved
        found.values[rest], found.stderr[rest], found.exact[rest] = self.game.enumerate(applicants[rest]), 0, True
        found.model_rows[rest] += cost[rest].astype(np.int64)
        return found
