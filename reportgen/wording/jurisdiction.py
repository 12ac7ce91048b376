"""The passages that the law asks for, and the inputs that it restricts."""

import datetime
from collections.abc import Iterator, Mapping
from typing import Any

from reportgen.core.assets import Overrides
from reportgen.core.problems import Problem, Problems, listing, suggest
from reportgen.core.record import CreditScore
from reportgen.wording.catalogue import merged, overridden, own_content, shipped
from reportgen.wording.language import Language
from reportgen.wording.options import LenderOptions

CIRCUMSTANCES = ("approved", "declined", "undecided", "automated", "person", "bureau", "score")
PLACEHOLDERS = (
    *("reference", "contact", "lender", "lender_address", "regulator", "regulator_address"),
    *("bureau", "bureau_address", "bureau_phone", "score", "score_date", "score_low", "score_high", "score_factors"),
)


class Jurisdiction:
    def __init__(self, code: str, language: Language, lender: LenderOptions, overrides: Overrides) -> None:
        name, spoken = f"jurisdictions/{code}.yaml", language.locale.language
        # A translation is in the jurisdiction's file or the language's, so that either can be added as one file.
        translated = {key: {spoken: own} for key, own in language.legal_passages.get(code, {}).items()}
        standard = merged(shipped(name), {"passages": translated})
        content = overridden(standard, name, overrides, PLACEHOLDERS, new_keys_under="passages.")
        self.language, self.lender = language, lender
        self.passages: dict[str, Any] = content["passages"]
        self.restricted: dict[str, dict[str, str]] = content.get("restricted", {})
        problems = Problems(
            Problem(f"A letter under {code} law must give this.", "Add it.", key=f"lender.{field}")
            for field in content["requires"]
            if not "".join(map(str, getattr(lender, field) or "")).strip()
        )
        for key, passage in self.passages.items():
            if (
                not isinstance(passage, dict)
                or not isinstance(passage.get(spoken), dict)
                or "text" not in passage[spoken]
            ):
                problems.append(Problem(f"It has no {spoken}.text.", "Translate it.", key=f"passages.{key}", file=name))
            elif odd := [word for word in passage.get("when", []) if word not in CIRCUMSTANCES]:
                problems.append(
                    Problem(
                        f"{odd[0]!r} is no circumstance.", suggest(odd[0], CIRCUMSTANCES), f"passages.{key}.when", name
                    )
                )
        for key, passage in own_content(name, overrides).get("passages", {}).items():
            # Otherwise this language alone would keep the words that the lender has replaced.
            if key in standard["passages"] and {*passage} - {"cites", "when"} and spoken not in passage:
                cause = f"It is replaced in another language, but not in {spoken}."
                problems.append(Problem(cause, "Translate it.", key=f"passages.{key}", file=name))
        problems.raise_any()

    def cautions(self, lookalikes: Mapping[str, list[str]]) -> Iterator[str]:
        """For the lender, since a letter must give such a feature as a reason like any other."""
        for basis, own in self.restricted.items():
            if names := lookalikes.get(basis):
                yield (
                    f"The decision reads what looks like {basis} ({listing(names)}), and letters can give it as a "
                    f"reason. {own['rule']} See {own['cites']}."
                )

    def passages_for(
        self, circumstances: set[str], reference: str, score: CreditScore | None
    ) -> dict[str, dict[str, str]]:
        circumstances = circumstances | {
            name for name, given in [("bureau", self.lender.bureau), ("score", score)] if given
        }
        words = dict.fromkeys(PLACEHOLDERS, "") | self.parties() | self._score(score) | {"reference": reference}
        due = {
            key: own[self.language.locale.language]
            for key, own in self.passages.items()
            if {*own.get("when", [])} <= circumstances
        }
        return {
            key: {part: own.get(part, "").format_map(words) for part in ("heading", "text")} for key, own in due.items()
        }

    def parties(self) -> dict[str, str]:
        lender = self.lender
        words = {
            "contact": lender.contact_phrase,
            "bureau_phone": lender.bureau.phone if lender.bureau else "",
        }
        for role, party in [("lender", lender), ("regulator", lender.regulator), ("bureau", lender.bureau)]:
            words |= {role: party.name or "", f"{role}_address": ", ".join(party.address)} if party else {}
        return words

    def _score(self, score: CreditScore | None) -> dict[str, str]:
        if score is None:
            return {}
        return {
            "score": score["value"],
            "score_date": self.language.date(datetime.date.fromisoformat(score["date"])),
            "score_low": str(score["range"][0]),
            "score_high": str(score["range"][1]),
            "score_factors": "; ".join(factor.rstrip(".") for factor in score["factors"]),
        }
