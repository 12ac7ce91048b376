"""All that a worker needs to explain applicants. It touches no file."""

from collections.abc import Mapping

import numpy as np

from reportgen.core.comparison import GroupName
from reportgen.core.features import Floats
from reportgen.core.problems import InputError, Problem, Problems
from reportgen.core.record import Record
from reportgen.core.setting import Cutoff
from reportgen.decisions.cutoff import narrowly_approved
from reportgen.explainers.options import LimeOptions
from reportgen.methods import METHODS
from reportgen.methods.method import Explains
from reportgen.render.look import Look
from reportgen.runner.subject import Subject, find_cutoff
from reportgen.runner.voices import Voice, make_voices
from reportgen.spec.schema import LetterOptions
from reportgen.wording.protected import protected_lookalikes


class Job:
    def __init__(self, subject: Subject, other_backgrounds: Mapping[str, Floats], look: Look) -> None:
        self.subject, self.look = subject, look
        self.spec = spec = subject.spec
        self.setting = setting = subject.setting(spec.decision)
        self.cutoff, self.scale = setting.cutoff, setting.scale
        groups: dict[GroupName, Floats] = {"background": subject.background}
        if self.cutoff and (narrowly := narrowly_approved(self.cutoff, subject.background_outputs)).size:
            groups["near_cutoff"] = subject.background[narrowly]
        backgrounds = {**other_backgrounds, **{str(name): rows for name, rows in groups.items()}}
        self.explainers = {name: subject.shapley(spec.methods.shap, rows) for name, rows in backgrounds.items()}
        self.groups, self.other_backgrounds = groups, other_backgrounds
        self.sizes = {name: len(rows) for name, rows in backgrounds.items()}
        ignored = subject.model.source.ignored([feature.name for feature in subject.model.features])
        self.used = [at for at, feature in enumerate(subject.features) if feature.name not in ignored]
        self.most_reasons = (spec.reports.letter or LetterOptions()).max_reasons
        self.methods: dict[str, Explains] = {}
        problems = Problems()
        if spec.background.near_cutoff and "near_cutoff" not in groups:
            problems.append(Problem("No background row reaches a cut-off.", key="background.near_cutoff"))
        with problems.gathering():
            self.referral = self._referral()
        with problems.gathering():
            self.voices = make_voices(subject, setting, groups, self.used, dict(look.templates))
        with problems.gathering():
            read = sorted(setting.derivations.lineage(self.used) | setting.read_by_rules)
            self.protected_lookalikes = protected_lookalikes(
                [subject.features[at] for at in read], dict(look.templates)
            )
        implied = {"lime": LimeOptions()} if subject.reasons_by_lime else {}
        for name in METHODS:
            with problems.gathering():
                if options := getattr(spec.methods, name) or implied.get(name):
                    self.methods[name] = METHODS[name].explainer(setting, options)
        problems.raise_any()
        # What a reviewer reads is in English, whatever the letters' language.
        self.writer = self.voices[spec.language].writer
        if not self.writer.language.is_english:
            self.writer = subject.reason_writer(self.scale, self.cutoff, groups)
        self.method_words = {name: METHODS[name](self.writer) for name in self.methods}

    def _referral(self) -> Cutoff | None:
        edge = self.spec.decision and self.spec.decision.referral()
        referral = find_cutoff(self.spec, edge, self.subject.model.is_regression) if edge else None
        if referral and self.cutoff and self.cutoff.approves(np.array(referral.output)):
            raise InputError(Problem("It must lie on the declined side of the cut-off.", key="decision.refer_from"))
        return referral

    def cautions(self) -> list[str]:
        """What the lender should know before any letter is sent."""
        law = self.voices[self.spec.language].jurisdiction
        return list(law.cautions(self.protected_lookalikes)) if law else []

    def voice(self, record: Record) -> Voice:
        return self.voices[record.get("language", self.spec.language)]
