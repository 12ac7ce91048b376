"""Loads everything that a spec names, and reports every problem at once."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.core.features import MISSING_SPELLINGS, Feature, Floats, fold
from reportgen.core.problems import InputError, Problem, Problems
from reportgen.core.table_options import TableOptions
from reportgen.data.applicants import Batch, other_columns, read_applicants
from reportgen.data.encoding import encode
from reportgen.data.inference import infer_features
from reportgen.data.reading import read_table
from reportgen.data.table import Table
from reportgen.decisions.cutoff import Cutoff, prediction_cutoff, probability_cutoff
from reportgen.models.loading import adopt
from reportgen.models.scorer import favourable_columns, is_regression
from reportgen.models.source import Source
from reportgen.render.pdf import load_weasyprint
from reportgen.runner.job import Job
from reportgen.runner.model_files import open_model
from reportgen.runner.subject import Subject, check_names, check_scoring, input_names, personal_columns, read_features
from reportgen.spec.loading import follows_from, salvage_spec
from reportgen.spec.schema import Spec

SpecSource = str | Path | Mapping[str, Any] | Spec


@dataclass(frozen=True)
class Live:
    """Objects from Python that stand in for the spec's files."""

    model: Any = None
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)


@dataclass(frozen=True)
class Prepared:
    job: Job
    applicants: Batch


def prepare(source: SpecSource, live: Live | None = None) -> Prepared:
    spec, mistakes = salvage_spec(source)
    loader = _Loader(spec, live or Live())
    prepared = loader.load()
    problems = mistakes + [problem for problem in loader.problems if not follows_from(problem, mistakes)]
    if problems or prepared is None:
        raise InputError(*spec.origin.locate(problems))
    return prepared


class _Loader:
    """Each step runs if the steps that it needs have succeeded."""

    def __init__(self, spec: Spec, live: Live) -> None:
        self.spec = spec
        self.live = live
        self.problems = Problems()
        self.source: Source | None = None
        self.names: list[str] = []
        self.features: list[Feature] | None = None

    def load(self) -> Prepared | None:
        spec, problems = self.spec, self.problems
        self._load_model()
        expected = self.names or list(spec.features)
        background = self._table("background", spec.background, expected)
        if self.source and (self.names or not problems) and self.features is None:
            self.names = input_names(spec, self.source, background)
        applicants = self._table("applicants", spec.applicants, [*self.names, *personal_columns(spec)])
        cutoff = self._check_options()
        rows = self._background_rows(background)
        batch = self._applicants(applicants, rows)
        if self.source is None or self.features is None or rows is None:
            return None
        with problems.gathering():
            job = Job(Subject.bind(spec, self.source, self.features, rows), cutoff)
            return None if batch is None else Prepared(job, batch)
        return None

    def _load_model(self) -> None:
        with self.problems.gathering():
            if self.live.model is not None:
                self.source = adopt(self.live.model)
            else:
                self.source = self._fit() if self.spec.model.fit else open_model(self.spec.model)
            self.names = self.names or input_names(self.spec, self.source, None)

    def _fit(self) -> Source:
        from reportgen.models.fitting import fit

        spec, options = self.spec, self.spec.model.fit
        assert options is not None
        table = read_table(options.data, "model.fit.data", [options.target, *(spec.model.features or spec.features)])
        self.names = spec.model.features or other_columns(table, [options.target, *personal_columns(spec)])
        missing = table.check_columns([options.target], "is the target", "model.fit.target")
        Problems(missing + table.check_columns(self.names, "is listed as an input", "model.features")).raise_any()
        if options.target in self.names:
            raise InputError(Problem("The target cannot also be an input.", key="model.features"))
        labels = [label.strip() for label in table.texts(options.target)]
        if gaps := [at for at, label in enumerate(labels) if fold(label) in MISSING_SPELLINGS]:
            raise InputError(table.problem(gaps[0], options.target, "The target is missing.", "Remove such rows."))
        self.features, rows = infer_features(table, self.names, spec.features, {})
        return fit(options, self.features, rows, labels, spec.seed)

    def _table(self, key: str, options: TableOptions, expected: Collection[str]) -> Table | None:
        with self.problems.gathering():
            if key not in self.live.tables:
                return read_table(options, key, expected)
            if not isinstance(self.live.tables[key], pd.DataFrame) or self.live.tables[key].empty:
                raise InputError(Problem("Expected a DataFrame with rows.", "A file is named in the spec.", key=key))
            return Table.of(self.live.tables[key], f"the {key}", key)
        return None

    def _check_options(self) -> Cutoff | None:
        spec, problems = self.spec, self.problems
        if self.names:
            problems.extend(check_names(spec, self.names))
        if spec.reports.letter and "pdf" in spec.reports.letter.formats:
            with problems.gathering():
                load_weasyprint()
        if self.source:
            problems.extend(check_scoring(spec, self.source))
            with problems.gathering():
                favourable_columns(self.source, spec.model.favourable)
        with problems.gathering():
            if is_regression(self.source, spec.model) if self.source else spec.model.better:
                return prediction_cutoff(spec.decision, -1 if spec.model.better == "lower" else 1)
            return probability_cutoff(spec.decision, spec.model.score)
        return None

    def _background_rows(self, table: Table | None) -> Floats | None:
        if table is None or self.source is None or not self.names:
            return None
        with self.problems.gathering():
            if self.features is None:
                self.features, rows = read_features(self.spec, self.source, self.names, table)
                return rows
            Problems(table.check_columns(self.names, "the model needs")).raise_any()
            return encode(table, self.features, learn=True).whole()
        return None

    def _applicants(self, table: Table | None, background: Floats | None) -> Batch | None:
        if table is None:
            return None
        missing = table.check_columns(self.names, "the model needs")
        for key, columns in self.spec.applicants.columns.items():
            missing += table.check_columns(columns, f"holds the {key}", f"applicants.{key}")
        self.problems.extend(missing)
        if missing or self.features is None or background is None:
            return None
        return read_applicants(table, self.features, background, self.spec.applicants)
