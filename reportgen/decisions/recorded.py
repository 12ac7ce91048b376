"""A letter must explain the decision that was really made."""

from collections.abc import Mapping

from reportgen.core.record import Reason, Record, held


def stated_reason(code: str, texts: Mapping[str, str]) -> Reason:
    """That of a rule or of a reviewer, which has no effect to measure."""
    return Reason(code=code, factor=None, effect=None, text=texts[code], short=texts[code])


def reconcile(record: Record, texts: Mapping[str, str]) -> Record:
    """`record` has the computed decision, and the recorded one beside it."""
    computed, made, codes = record["decision"], record["recorded"]["decision"], record["recorded"]["codes"]
    if made == "referred" or (made is None and computed == "referred"):
        return record | {"decision": "referred"}
    if made == "approved" and (codes or computed == "referred"):
        # A reviewer's codes are reasons against, which an approval would list as merits.
        return record | {"decision": made, "decided_by": "person", "reasons": []}
    if made == "declined" and codes:
        fired = [reason["code"] for reason in record["reasons"] if not reason["factor"]]
        reasons = [stated_reason(code, texts) for code in dict.fromkeys([*fired, *codes])]
        return record | {"decision": made, "decided_by": "person", "reasons": reasons}
    if made == computed:
        return record
    problem = f"The recorded decision is {made or 'empty'}, but the model and the rules give {computed}."
    remedy = "If a person decided, give their reason codes in the column named by decision.recorded.reasons."
    if made is None:
        remedy = "Fill it in."
    return held(record["id"], f"{problem} {remedy}", made, record["output"])
