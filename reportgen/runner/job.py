"""Turns a batch of applicants into records. It holds all that a worker needs, and touches no file."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from reportgen.core.comparison import GroupName
from reportgen.core.features import Floats, Integers
from reportgen.core.problems import ModelError, Problem
from reportgen.core.record import ComparedWith, Decision, Record, Shap, held
from reportgen.core.results import Attribution
from reportgen.data.applicants import Batch
from reportgen.decisions.cutoff import Cutoff
from reportgen.decisions.reasons import are_material, rank_reasons
from reportgen.explainers.shapley.explainer import ShapleyExplainer
from reportgen.render.options import LetterOptions
from reportgen.runner.subject import Subject

NO_REASON = (
    "The application is declined, but no factor counts noticeably against it, so a letter could give no reason. "
    "Review it by hand, or use a background that includes approved applicants."
)


class Job:
    def __init__(self, subject: Subject, cutoff: Cutoff | None) -> None:
        self.subject = subject
        self.spec = spec = subject.spec
        self.cutoff = cutoff
        self.scale = subject.scale(spec.methods.shap)
        groups: dict[GroupName, Floats] = {"background": subject.background}
        if cutoff and (narrowly := cutoff.narrowly_approved(subject.background_outputs)).size:
            groups["near_cutoff"] = subject.background[narrowly]
        self.explainers = {
            name: ShapleyExplainer(subject.model, rows, subject.factors, self.scale, spec.methods.shap, spec.seed)
            for name, rows in groups.items()
        }
        self.writer = subject.reason_writer(self.scale, cutoff, groups)
        ignored = subject.model.source.ignored([feature.name for feature in subject.features])
        self.used = [at for at, feature in enumerate(subject.features) if feature.name not in ignored]
        self.most_reasons = (spec.reports.letter or LetterOptions()).max_reasons

    def is_due_a_letter(self, decision: Decision | None) -> bool:
        letter = self.spec.reports.letter
        return letter is not None and letter.recipients in ("all", decision)

    def records(self, batch: Batch) -> list[Record]:
        """One for each applicant, in order."""
        found = {at: held(batch.ids[at], str(problem)) for at, problem in batch.problems.items()}
        sound = np.array([at for at in range(len(batch)) if at not in found], dtype=np.int64)
        found.update(self._isolating_failures(batch, sound, lambda who: self._explain(batch, who)))
        return [found[at] for at in range(len(batch))]

    def unscorable(self, batch: Batch) -> dict[int, Record]:
        """The applicants whom the model cannot score, without the cost of explaining the others."""

        def score(who: Integers) -> dict[int, Record]:
            self.subject.model.predict(batch.rows[who])
            return {}

        sound = np.array([at for at in range(len(batch)) if at not in batch.problems], dtype=np.int64)
        return self._isolating_failures(batch, sound, score)

    def _isolating_failures(
        self, batch: Batch, who: Integers, work: Callable[[Integers], dict[int, Record]]
    ) -> dict[int, Record]:
        """Halves a group that the model fails on, until the applicants at fault stand alone."""
        try:
            return work(who) if who.size else {}
        except ModelError as error:
            if who.size == 1:
                at = int(who[0])
                return {at: held(batch.ids[at], str(self._with_gaps_named(error.problems[0], batch.rows[at])))}
        first, second = (self._isolating_failures(batch, half, work) for half in np.array_split(who, 2))
        return first | second

    def _with_gaps_named(self, problem: Problem, row: Floats) -> Problem:
        gaps = [feature.name for feature, cell in zip(self.subject.features, row, strict=True) if np.isnan(cell)]
        return replace(problem, remedy=f"This applicant has no value for {', '.join(gaps)}.") if gaps else problem

    def _explain(self, batch: Batch, who: Integers) -> dict[int, Record]:
        outputs = self.subject.model.predict(batch.rows[who])
        declined = ~self.cutoff.approves(outputs) if self.cutoff else np.zeros(len(who), dtype=bool)
        average = self.explainers["background"].baseline
        # A comparison with the average cannot say why someone who does no worse than it was declined.
        unexplained = declined & (self.subject.direction * (self.scale.of(outputs) - average) >= 0)
        records = dict(self._compare("background", batch, who[~unexplained], outputs[~unexplained]))
        unexplained |= declined & np.array([at in records and not records[at]["reasons"] for at in who.tolist()])
        if "near_cutoff" in self.explainers:
            records.update(self._compare("near_cutoff", batch, who[unexplained], outputs[unexplained]))
        for at, output in zip(who[unexplained].tolist(), outputs[unexplained].tolist(), strict=True):
            if at not in records or (not records[at]["reasons"] and self.is_due_a_letter("declined")):
                records[at] = held(batch.ids[at], NO_REASON, "declined", output)
        return records

    def _compare(self, group: GroupName, batch: Batch, who: Integers, outputs: Floats) -> Iterator[tuple[int, Record]]:
        if not who.size:
            return
        rows = batch.rows[who]
        result = self.explainers[group].explain(rows, outputs)
        sides = np.where(self.cutoff.approves(outputs), 1, -1) if self.cutoff else np.zeros(len(who), dtype=np.int64)
        material = are_material(result.values, result.stderr, self.writer.outcome.tick)
        ranked = rank_reasons(result.values, material, sides * self.subject.direction, self.most_reasons)
        decisions: dict[int, Decision | None] = {1: "approved", -1: "declined", 0: None}
        comparison = ComparedWith(group=group, size=self.writer.comparisons[group].size)
        names = [feature.name for feature in self.subject.features]
        inputs = zip(*(f.values(cells) for f, cells in zip(self.subject.features, rows.T, strict=True)), strict=True)
        columns = (who.tolist(), sides.tolist(), outputs.tolist(), rows.tolist(), inputs, _shap_records(result), ranked)
        for at, side, output, row, given, shap, factors in zip(*columns, strict=True):
            record: Record = {
                "id": batch.ids[at],
                "status": "ok",
                "decision": decisions[side],
                "output": output,
                "reasons": [self.writer.reason(f, shap["values"][result.features[f]], row, group) for f in factors],
                "comparison": comparison,
                "explanations": {"shap": shap},
                "inputs": dict(zip(names, given, strict=True)),
                "files": [],
            }
            if batch.recipients:
                record["recipient"] = batch.recipients[at]
            yield at, record


def _shap_records(result: Attribution) -> Iterator[Shap]:
    no_error = dict.fromkeys(result.features, 0.0)
    columns = (result.values.tolist(), result.exact.tolist(), result.on_fast_path.tolist())
    for at, (values, exact, is_fast) in enumerate(zip(*columns, strict=True)):
        yield {
            "scale": result.scale,
            "baseline": result.baseline,
            "values": dict(zip(result.features, values, strict=True)),
            "exact": exact,
            "path": result.path.name if is_fast else "model-agnostic",
            "stderr": no_error if exact else dict(zip(result.features, result.stderr[at].tolist(), strict=True)),
        }
