"""A model together with its features and background: what every explanation is about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.comparison import Comparison, GroupName, spread
from reportgen.core.factors import Factor, check_groups, make_factors
from reportgen.core.features import Feature, Floats, fold
from reportgen.core.problems import InputError, ModelError, Problem, Problems, suggest
from reportgen.core.scales import Scale, ScaleName
from reportgen.data.applicants import other_columns
from reportgen.data.inference import infer_features
from reportgen.data.table import Table
from reportgen.decisions.cutoff import Cutoff
from reportgen.explainers.shapley.options import ShapOptions
from reportgen.models.scorer import Scorer
from reportgen.models.source import Source
from reportgen.spec.schema import Spec
from reportgen.wording.language import Language
from reportgen.wording.outcome import Outcome
from reportgen.wording.reasons import ReasonWriter


@dataclass(frozen=True)
class Subject:
    spec: Spec
    model: Scorer
    features: list[Feature]
    factors: list[Factor]
    background: Floats
    background_outputs: Floats

    @classmethod
    def bind(cls, spec: Spec, source: Source, features: list[Feature], background: Floats) -> "Subject":
        if (size := spec.background.sample) and size < len(background):
            background = background[np.sort(np.random.default_rng(spec.seed).choice(len(background), size, False))]
        model = Scorer(source, features, spec.model, background)
        try:
            outputs = model.predict(background)
        except ModelError as error:
            failure = error.problems[0]
            gaps = [
                feature.name for feature, cells in zip(features, background.T, strict=True) if np.isnan(cells).any()
            ]
            remedy = failure.remedy or (f"The background has gaps in {', '.join(gaps)}." if gaps else "")
            cause = f"The background cannot be scored. {failure.cause}"
            raise InputError(Problem(cause, remedy, key="model")) from error
        return cls(spec, model, features, make_factors(features, spec.groups), background, outputs)

    @property
    def direction(self) -> int:
        return -1 if self.spec.model.better == "lower" else 1

    def scale(self, options: ShapOptions) -> Scale:
        if not self.model.is_regression:
            return Scale(options.scale or self._default_scale(), self.spec.model.score)
        if options.scale:
            cause = "A regression model is explained in the units of its prediction."
            raise InputError(Problem(cause, "Remove this key.", key="methods.shap.scale"))
        return Scale("prediction")

    def _default_scale(self) -> ScaleName:
        has_min_score = self.spec.decision and self.spec.decision.min_score is not None
        return "score" if has_min_score else self.model.source.default_scale

    def reason_writer(self, scale: Scale, cutoff: Cutoff | None, groups: dict[GroupName, Floats]) -> ReasonWriter:
        outcome = Outcome(
            Language(self.spec.language),
            scale,
            name=self.spec.model.outcome,
            unit=self.spec.model.unit,
            spread=spread(self.background_outputs),
            cutoff=cutoff.output if cutoff else None,
            direction=self.direction,
        )
        comparisons = {name: Comparison.of(name, self.features, rows) for name, rows in groups.items()}
        return ReasonWriter(outcome, self.features, self.factors, comparisons)


def input_names(spec: Spec, source: Source, background: Table | None) -> list[str]:
    """The model's inputs, in its order."""
    listed = spec.model.features
    if source.inputs:
        inputs = _as_in_the_data(source.inputs, background)
        if listed and set(listed) != set(inputs):
            cause = f"The model names its own inputs, and they differ: {', '.join(source.inputs)}."
            raise InputError(Problem(cause, "Remove this key.", key="model.features"))
        return inputs
    if listed:
        if len(set(listed)) != (source.input_count or len(listed)):
            cause = f"The model takes {source.input_count or len(listed)} inputs, and {len(set(listed))} are listed."
            raise InputError(Problem(cause, key="model.features"))
        return listed
    if source.input_count:
        cause = f"The model stores no names for its {source.input_count} inputs, and their order is never guessed."
        raise InputError(Problem(cause, "List them, in order, under model.features.", key="model"))
    # A function cannot say how it spells its inputs, so where the spec does, that counts.
    spelled = {fold(name): name for name in spec.features}
    columns = other_columns(background, personal_columns(spec)) if background is not None else []
    return [name if name in spec.features else spelled.get(fold(name), name) for name in columns]


def _as_in_the_data(inputs: list[str], table: Table | None) -> list[str]:
    """LightGBM and ONNX store "credit amount" as credit_amount."""
    if table is None:
        return inputs
    stored = {re.sub(r"\s", "_", name): name for name in table.columns} | {
        re.sub(r"\W", "_", n): n for n in table.columns
    }
    return [name if table.positions(name) else stored.get(name, name) for name in inputs]


def personal_columns(spec: Spec) -> list[str]:
    return [column for columns in spec.applicants.columns.values() for column in columns]


def check_scoring(spec: Spec, source: Source) -> list[Problem]:
    """A scorecard has only points. Its probabilities are nominal until the spec says what the points mean."""
    speaks_of_chance = spec.methods.shap.scale == "probability" or (spec.decision and spec.decision.min_score is None)
    if source.default_scale == "score" and speaks_of_chance and "score" not in spec.model.model_fields_set:
        remedy = "Use min_score and the score scale, or give base_score, base_odds and points_to_double."
        return [Problem("A scorecard gives no probabilities by itself.", remedy, key="model.score")]
    return []


def check_names(spec: Spec, names: Sequence[str]) -> list[Problem]:
    """Whether the spec's features and groups are the model's."""
    unknown = [name for name in spec.features if name not in names]
    problems = [
        Problem("The model has no such input.", suggest(name, names), key=f"features.{name}") for name in unknown
    ]
    if spec.applicants.id in names:
        cause = (
            "The model takes this column as an input, so two people with the same data could be treated differently."
        )
        problems.append(Problem(cause, "Train the model without it.", key="applicants.id"))
    return problems + check_groups(names, spec.groups)


def read_features(spec: Spec, source: Source, names: list[str], table: Table) -> tuple[list[Feature], Floats]:
    Problems(table.check_columns(names, "the model needs")).raise_any()
    return infer_features(table, names, spec.features, source.categories(names), source.text_needs_dtype)
