"""One applicant's line of records.jsonl. Documents are rendered from these, never from the model."""

from typing import Any, Literal, TypedDict

from reportgen.core.comparison import GroupName
from reportgen.core.scales import ScaleName

Decision = Literal["approved", "declined"]


class Reason(TypedDict):
    code: str
    factor: str
    effect: float
    text: str
    short: str


class Shap(TypedDict):
    scale: ScaleName
    baseline: float
    values: dict[str, float]
    exact: bool
    path: str
    stderr: dict[str, float]


class Explanations(TypedDict, total=False):
    shap: Shap


class ComparedWith(TypedDict):
    group: GroupName
    size: int


class Recipient(TypedDict):
    name: str
    address: list[str]


class Record(TypedDict, total=False):
    id: str
    status: Literal["ok", "held"]
    problem: str
    decision: Decision | None
    output: float | None
    reasons: list[Reason]
    comparison: ComparedWith
    explanations: Explanations
    inputs: dict[str, Any]
    recipient: Recipient
    files: list[str]


def held(applicant_id: str, problem: str, decision: Decision | None = None, output: float | None = None) -> Record:
    return Record(
        id=applicant_id,
        status="held",
        problem=problem,
        decision=decision,
        output=output,
        reasons=[],
        explanations={},
        files=[],
    )
