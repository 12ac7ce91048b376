"""The model-agnostic sampler against KernelExplainer, both judged by the exact values over the whole background."""

from collections.abc import Iterator

import numpy as np
import shap

import reportgen
from benchmarks.common import Row, booster, credit, points_off

APPLICANTS = 20
SEEDS = 3


class Counted:
    """The booster as a black box that counts the rows it scores."""

    def __init__(self) -> None:
        self.rows = 0

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        self.rows += len(rows)
        return booster().predict_proba(rows)[:, 1]


def measure() -> Iterator[Row]:
    background = credit()[0].to_numpy()
    applicants = background[np.random.default_rng(0).choice(len(background), APPLICANTS, replace=False)]
    truth = reportgen.Explainer(booster(), background, 1).shap(applicants, estimator="exact").values

    def kernel(seed: int) -> tuple[np.ndarray, float]:
        model = Counted()
        explainer = shap.KernelExplainer(model, shap.sample(background, 100, random_state=seed))
        return explainer.shap_values(applicants, silent=True, l1_reg=False), model.rows / APPLICANTS

    def sampler(seed: int, budget: float) -> tuple[np.ndarray, float]:
        model = Counted()
        explainer = reportgen.Explainer(model, background, seed=seed)
        values = explainer.shap(applicants, estimator="permutation", budget=int(budget), tolerance=1e-9).values
        return values, model.rows / APPLICANTS

    def average(runs: list[tuple[np.ndarray, float]]) -> tuple[float, float]:
        return points_off(np.array([values for values, _ in runs]), truth), float(np.mean([rows for _, rows in runs]))

    peer_error, peer_rows = average([kernel(seed) for seed in range(SEEDS)])
    peer = f"KernelExplainer {peer_error:.2f} point, {peer_rows:,.0f} rows"
    error, rows = average([sampler(seed, peer_rows) for seed in range(SEEDS)])
    yield Row(
        "Sampler's error at no more model rows", f"{error:.3f} point, {rows:,.0f} rows", peer, peer_error / error, 10
    )

    # Our count includes scoring the whole background once, shared among these few applicants.
    budget = 200.0
    while (found := average([sampler(seed, budget) for seed in range(SEEDS)]))[0] > peer_error:
        budget *= 1.25
    ours = f"{found[0]:.2f} point, {found[1]:,.0f} rows"
    yield Row("Sampler's model rows at no more error", ours, peer, peer_rows / found[1], 50)
