"""A factor and its effect, as a sentence."""

from collections.abc import Mapping, Sequence

from babel.lists import format_list

from reportgen.core.comparison import Comparison, GroupName
from reportgen.core.factors import Factor
from reportgen.core.features import Feature
from reportgen.core.record import Reason
from reportgen.wording.features import Fact, FeatureWords, subject
from reportgen.wording.outcome import Outcome

MOST_MEMBERS_NAMED = 4


class ReasonWriter:
    def __init__(
        self,
        outcome: Outcome,
        features: Sequence[Feature],
        factors: Sequence[Factor],
        comparisons: Mapping[GroupName, Comparison],
    ) -> None:
        self.language = language = outcome.language
        self.outcome = outcome
        self.factors = factors
        self.comparisons = comparisons
        overall = comparisons["background"].typical
        self.features = [FeatureWords(language, *pair) for pair in zip(features, overall, strict=True)]
        self.subjects = [subject(language, factor.name, factor.options) for factor in factors]

    def reason(self, factor: int, effect: float, row: Sequence[float], group: GroupName) -> Reason:
        say, outcome = self.language.say, self.outcome
        fact = self._fact(factor, row, group)
        words = self.subjects[factor] | dict(fact.words) | {"applicants": say(f"applicants.{group}")}
        ticks, way = outcome.effect_ticks(effect), "raised" if effect > 0 else "lowered"
        change = say(f"change.{way}", outcome=outcome.name, effect=outcome.effect(ticks))
        return Reason(
            code=self.factors[factor].code,
            factor=self.factors[factor].name,
            effect=effect,
            text=say(f"reason.{fact.kind}{'_unshared' if fact.is_unshared else ''}", change=change, **words),
            short=say(
                f"short.{way}",
                fact=self._briefly(fact, words),
                outcome=outcome.short_name,
                effect=outcome.effect(ticks, short=True),
            ),
        )

    def fact(self, factor: int, row: Sequence[float], group: GroupName) -> str:
        """The comparison alone: income $36k above typical."""
        fact = self._fact(factor, row, group)
        return self._briefly(fact, self.subjects[factor] | dict(fact.words))

    def _briefly(self, fact: Fact, words: dict[str, str]) -> str:
        # "Bill 1 47k below typical" would run two numbers together.
        if "gap" in words and words["label"][-1:].isdigit():
            words = words | {"label": words["label"] + ":"}
        return self.language.say(f"fact.{fact.kind}", **words)

    def _fact(self, factor: int, row: Sequence[float], group: GroupName) -> Fact:
        columns = self.factors[factor].columns
        if not self.factors[factor].is_group:
            return self.features[columns[0]].fact(row[columns[0]], self.comparisons[group].typical[columns[0]])
        if len(columns) > MOST_MEMBERS_NAMED:
            return Fact("large_group")
        labels = [self.features[column].label for column in columns]
        return Fact("group", (("members", format_list(labels, locale=self.language.locale)),))
