"""Loads and reads XGBoost models."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import xgboost

from reportgen.core.features import Categories, Feature, Floats, Integers
from reportgen.core.problems import InputError, Problem, listing
from reportgen.core.scales import sigmoid
from reportgen.models.libraries.xgboost_ubjson import parse_ubjson
from reportgen.models.options import ModelOptions
from reportgen.models.source import Source
from reportgen.models.structure import base
from reportgen.models.structure.base import Link, Structure, UnreadableError

LOGISTIC = ("binary:logistic", "reg:logistic")
LOGARITHMIC = ("count:poisson", "reg:gamma", "reg:tweedie")


class Booster(Source):
    minds_integers = False

    def __init__(self, booster: Any) -> None:
        self.booster = booster
        self.description = "XGBoost model"
        learner = json.loads(booster.save_config())["learner"]
        self.objective, classes = learner["objective"]["name"], int(learner["learner_model_param"]["num_class"])
        if self.objective in LOGISTIC or classes > 1:
            self.classes = list(range(max(classes, 2)))
        elif self.objective.startswith(("reg:", "count:")):
            self.is_regression = True
        else:
            cause = f"With the objective {self.objective}, the model gives neither a probability nor an amount."
            raise InputError(Problem(cause, "Name a function that does, with model.python.", key="model"))
        self.inputs, self.input_count = booster.feature_names, booster.num_features()

    def outputs(self, frame: pd.DataFrame) -> Any:
        if self.objective.startswith("multi:"):
            return base.softmax(self.booster.inplace_predict(frame, predict_type="margin"))
        predictions = self.booster.inplace_predict(frame)
        return predictions if self.is_regression else base.two_classes(predictions.astype(float))

    def categories(self, names: Sequence[str]) -> dict[str, Categories]:
        return categories(self.booster, names)

    def check_inputs(self, features: Sequence[Feature]) -> None:
        check_inputs(self.booster, features)

    def structure(self, example: pd.DataFrame) -> Structure:
        return read(self.booster)


def load(path: Path, options: ModelOptions) -> Any:
    booster = xgboost.Booster(model_file=path)
    # The scikit-learn wrapper stops at the best iteration, and so must a file that it saved.
    if booster.attr("scikit_learn") and booster.attr("best_iteration"):
        return booster[: booster.best_iteration + 1]
    return booster


def adopt(model: Any) -> Source | None:
    return Booster(model) if isinstance(model, xgboost.Booster) else None


def categories(model: Any, names: Sequence[str]) -> dict[str, Categories]:
    booster = _booster(model)
    levels = _levels(booster)
    kinds = booster.feature_types or []
    return {names[at]: Categories(levels.get(at, []), at in levels) for at, kind in enumerate(kinds) if kind == "c"}


def check_inputs(model: Any, features: Sequence[Feature]) -> None:
    """Before 3.1 a file stored a pandas category's position and not its value, and both pass for codes."""
    known = categories(model, [feature.name for feature in features])
    unnamed = {name for name, own in known.items() if not own.levels}
    listed: dict[int, Integers] = {}
    with suppress(UnreadableError):
        listed = _trees(_learner(_booster(model))["gradient_booster"], None).listed if unnamed else {}
    for at, feature in enumerate(features):
        if at in listed and feature.name in unnamed and not feature.is_coded:
            codes, levels = set(listed[at].tolist()) - {-1}, sorted(feature.levels)
            if codes - set(levels) and max(levels, default=0) > max(codes):
                cause = f"The model knows this column by the codes {listing(sorted(codes))}, not {listing(levels)}."
                remedy = (
                    "Give each category's position, as pandas' cat.codes does, or train with XGBoost 3.1 or later. "
                    "If these are the codes, list those that the background lacks under `levels`."
                )
                raise InputError(Problem(cause, remedy, key=f"features.{feature.name}"))


def read(model: Any) -> Structure:
    booster = _booster(model)
    learner = _learner(booster)
    objective, levels = learner["objective"]["name"], _levels(booster)
    missing = getattr(model, "missing", np.nan)

    def prepare(table: Any) -> Floats:
        cells = base.as_matrix(table, np.float32, levels)
        if hasattr(table, "tocoo"):
            # To XGBoost, what a sparse matrix leaves out is missing.
            stored = table.tocoo()
            is_stored = np.zeros(cells.shape, dtype=bool)
            is_stored[stored.row, stored.col] = True
            cells[~is_stored] = np.nan
        return cells if np.isnan(missing) else np.where(cells == np.float32(missing), np.nan, cells)

    settings = learner["learner_model_param"]
    start: Floats = np.zeros(max(1, int(settings["num_class"]))) + np.float32(json.loads(settings["base_score"]))
    link: Link = base.softmax if objective.startswith("multi:") else base.identity
    if objective in LOGISTIC:
        start = np.log(start / (1 - start))
        # To name a wrapper imports scikit-learn, which a bare Booster does without.
        is_regressor = model is not booster and isinstance(model, xgboost.XGBRegressor)
        link = (lambda margins: sigmoid(margins[:, 0])) if is_regressor else base.logistic
    elif objective in LOGARITHMIC:
        start, link = np.log(start), base.exponential
    # A bare Booster uses every round.
    last_round = booster.attr("best_iteration") if model is not booster else None
    trees = _trees(learner["gradient_booster"], None if last_round is None else int(last_round))
    return Structure(prepare, np.arange(booster.num_features()), trees, start, link)


def _booster(model: Any) -> Any:
    return model if isinstance(model, xgboost.Booster) else model.get_booster()


def _learner(booster: Any) -> Any:
    return parse_ubjson(bytes(booster.save_raw("ubj")))["learner"]


def _levels(booster: Any) -> dict[int, list[Any]]:
    if "c" not in (booster.feature_types or []):
        return {}
    stored = booster.get_categories(export_to_arrow=True)
    named = {} if stored.empty() else dict(enumerate(levels for _, levels in stored.to_arrow()))
    try:
        return {at: levels.to_pylist() for at, levels in named.items() if levels is not None}
    except (UnicodeDecodeError, pa.ArrowException):
        cause = "The model's category names are garbled, as older XGBoost releases store any that are not ASCII."
        raise InputError(Problem(cause, "Train it with a newer release, or with ASCII names.", key="model")) from None


def _trees(booster: dict[str, Any], last_round: int | None) -> Any:
    from reportgen.core.trees import Trees

    model = booster.get("gbtree", booster)["model"]
    if "trees" not in model:
        raise UnreadableError("it is a linear booster")
    trees = model["trees"][: None if last_round is None else model["iteration_indptr"][last_round + 1]]
    if any(int(tree["tree_param"]["size_leaf_vector"]) > 1 for tree in trees):
        raise UnreadableError("its leaves hold vectors")
    sizes = [len(tree["left_children"]) for tree in trees]

    def joined(name: str) -> Any:
        return np.concatenate([tree[name] for tree in trees])

    # A leaf's value is stored where a split's threshold is.
    conditions = joined("split_conditions").astype(float)
    dropout = booster.get("weight_drop", model.get("weight_drop", [1] * len(trees)))[: len(trees)]
    listed, first = {}, 0
    for tree, size in zip(trees, sizes, strict=True):
        for split, node in enumerate(tree["categories_nodes"]):
            at, count = tree["categories_segments"][split], tree["categories_sizes"][split]
            if tree["left_children"][node] >= 0:
                listed[first + int(node)] = np.array(tree["categories"][at : at + count], dtype=np.int64)
        first += size
    # A listed category goes right, so those nodes are mirrored.
    mirrored = np.isin(np.arange(first), list(listed))
    left, right = joined("left_children"), joined("right_children")
    return Trees.numbered_within(
        sizes,
        margin=model["tree_info"][: len(trees)],
        column=joined("split_indices"),
        threshold=np.nextafter(conditions, -np.inf),  # since only a smaller value goes left
        missing_left=joined("default_left") != mirrored,
        left=np.where(mirrored, right, left),
        right=np.where(mirrored, left, right),
        value=conditions * np.repeat(dropout, sizes),
        categories=listed,
    )
