"""Everything that a letter says, as plain data for a template."""

import datetime
import math
from dataclasses import asdict
from typing import Any

from babel.dates import format_date

from reportgen.core.record import Record
from reportgen.wording.labels import capitalised
from reportgen.wording.methods import MethodWriter
from reportgen.wording.numbers import Amounts
from reportgen.wording.options import LenderOptions
from reportgen.wording.reasons import ReasonWriter
from reportgen.wording.waterfall import waterfall


class LetterWriter:
    def __init__(
        self, reasons: ReasonWriter, lender: LenderOptions, product: str | None, date: datetime.date, used: list[int]
    ) -> None:
        """`used` are the features that the model does not drop."""
        self.reasons = reasons
        self.language = reasons.language
        self.outcome = reasons.outcome
        self.methods = MethodWriter(reasons)
        self.lender = lender
        self.product = product
        self.date = date
        self.used = used

    def compose(self, record: Record) -> dict[str, Any]:
        say, outcome = self.language.say, self.outcome
        decision = record["decision"] or "undecided"
        recipient = record.get("recipient") or {"name": "", "address": []}
        output = record["output"]
        assert output is not None
        # The score played no part in such a decision, so the letter does not explain it.
        is_by_rule_alone = decision == "declined" and outcome.approves(output)
        size = record["comparison"]["size"]
        words = {
            "outcome": outcome.name,
            "result": outcome.result(output),
            "cutoff": "" if outcome.cutoff is None else outcome.cutoff_text(),
            "name": recipient["name"],
            "reference": record["id"],
            "contact": (self.lender.contact or "").rstrip("."),
            "count": Amounts(self.language).bare(size, 0),
        }

        def text(key: str) -> str:
            return say(f"letter.{key}", **words)

        method = [text(f"method.{outcome.style}")]
        if outcome.cutoff is not None:
            prefix = "prediction_" if outcome.style == "prediction" else ""
            method.append(text(f"cutoff.{prefix}{'higher' if outcome.direction > 0 else 'lower'}"))
        return {
            "language": self.language.code,
            "lender": {"name": self.lender.name, "address": self.lender.address},
            "product": self.product,
            "recipient": recipient,
            "reference": {"label": text("reference"), "value": record["id"]},
            "date": {"value": format_date(self.date, "long", self.language.locale), "iso": self.date.isoformat()},
            "decision": decision,
            "is_lower_better": outcome.direction < 0,
            "headline": text(f"headline.{decision}"),
            "greeting": text("greeting" if recipient["name"] else "greeting_unnamed"),
            "opening": text(f"opening.{decision}"),
            "method": text("rule_alone") if is_by_rule_alone else " ".join(method),
            "reasons": {
                "heading": text(f"reasons_heading.{decision}"),
                "sentences": [reason["text"] for reason in record["reasons"]],
                "none": "" if record["reasons"] else text(f"no_reasons.{decision}"),
                "typical": self.language.count(f"letter.typical.{record['comparison']['group']}", size, **words),
            },
            "chart": None if is_by_rule_alone else self.chart(record),
            "remedies": self._remedies(record),
            "data": {
                **{key: text(f"data.{key}") for key in ("heading", "detail", "yours", "typical", "note")},
                "rows": self._data(record),
            },
            "review": {
                "heading": text("review.heading"),
                "text": text("review.rights")
                + " "
                + text("review.contact" if words["contact"] else "review.contact_unnamed"),
            },
            "limits": {
                "heading": text("limits.heading"),
                "text": text("limits.general") + self.sampling_error(record),
            },
            "closing": text("closing"),
            "signature": self.lender.name or text("signature_unnamed"),
        }

    def chart(self, record: Record) -> dict[str, Any]:
        say, outcome = self.language.say, self.outcome
        return {
            "heading": say("letter.chart.heading", outcome=outcome.name),
            "cutoff": "" if outcome.cutoff is None else say("letter.chart.cutoff", cutoff=outcome.cutoff_text()),
            "cutoff_at": None if outcome.cutoff is None else outcome.cutoff * 10**outcome.decimals,
            "steps": [asdict(step) for step in waterfall(self.reasons, record)],
        }

    def _remedies(self, record: Record) -> dict[str, Any] | None:
        recourse = record["explanations"].get("counterfactual")
        if recourse is None or recourse["status"] == "not_needed":
            return None
        sentences, note = self.methods.remedies(recourse, record["inputs"])
        aim = self.methods.aim(recourse)
        heading = self.language.say(f"counterfactual.letter_heading.{aim}", outcome=self.outcome.name)
        return {"heading": heading, "sentences": sentences, "note": note}

    def _data(self, record: Record) -> list[dict[str, str]]:
        typical = self.reasons.comparisons[record["comparison"]["group"]].typical
        return [
            {
                "label": capitalised(words.label),
                "yours": words.value(record["inputs"][words.feature.name]),
                "typical": words.typical(usual),
            }
            for words, usual in ((self.reasons.features[at], typical[at]) for at in self.used)
        ]

    def sampling_error(self, record: Record) -> str:
        shap = record["explanations"]["shap"]
        if shap["exact"]:
            return ""
        ticks = max(1, math.ceil(2 * max(shap["stderr"].values()) / self.outcome.tick))
        return " " + self.language.say("letter.limits.estimated", error=self.outcome.effect(ticks))
