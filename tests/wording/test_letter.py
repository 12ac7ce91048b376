"""The rules that every letter obeys, checked on what the reader sees."""

import html
import re
from decimal import Decimal

import pytest

import reportgen
from tests.conftest import BACKGROUND


def visible(page):
    return html.unescape(re.sub(r"<[^>]+>", " ", page[page.index("<body") :]))


def figures(page):
    cells = re.findall(r'<td class="figure">(.*?)</td>', page)
    return [Decimal(re.sub(r"[^\d.-]", "", cell.replace("−", "-"))) for cell in cells]


@pytest.mark.parametrize("scale", ["probability", "log_odds", "score"])
def test_letters_on_real_data_add_up_and_speak_plainly(tmp_path, credit, scale):
    inputs, status = credit
    inputs.assign(Status=status).to_csv(tmp_path / "loans.csv", index=False)
    spec = {
        "model": {
            "fit": {"estimator": "logistic", "data": tmp_path / "loans.csv", "target": "Status"},
            "favourable": "good",
        },
        "decision": {"approve_at": 0.8},
        "methods": {"shap": {"scale": scale, "tolerance": 1}},
        "reports": {"letter": {"formats": "html"}},
    }
    run = reportgen.run(spec, tmp_path / "out", background=inputs[100:400], applicants=inputs[20:45], workers=1)
    assert run.counts["letters"] == 25
    for record in run:
        page = (run.out / record["files"][0]).read_text()
        *steps, result = figures(page)
        assert sum(steps) == result
        assert not re.search(r"\bnan\b|None|log.odds|shap\b|[{}]|_", visible(page), re.IGNORECASE)
        effects = [reason["effect"] * (1 if record["decision"] == "approved" else -1) for reason in record["reasons"]]
        assert effects == sorted(effects, reverse=True)
        assert len(effects) <= 4
        assert all(effect > 0 for effect in effects)
        assert all(reason["text"] in visible(page) for reason in record["reasons"])


@pytest.mark.parametrize(
    ("output", "cutoff", "printed"),
    [
        (0.6996, {"approve_at": 0.7}, "Yours is 69.9, and we approve applications at 70 or more"),
        (0.7, {"max_risk": 0.3}, "Yours is 70.0, and we approve applications at 70 or more"),
        (0.6994, {"approve_at": 0.6993}, "Yours is 70.0, and we approve applications at 69.93 or more"),
    ],
)
def test_rounding_never_crosses_the_cutoff(project, output, cutoff, printed):
    project.write("scoring.py", f"def predict(rows): return (rows.income * 0 + 0.9).where(rows.debt < 6000, {output})")
    project.set(decision=cutoff)
    assert project.records()[1]["decision"] == ("declined" if output == 0.6996 else "approved")
    assert printed in project.letter("008")


def test_a_decline_above_the_average_is_compared_with_those_who_just_qualify(project):
    project.set(decision={"approve_at": 0.56})
    project.add("9,A,1,50000,2000,False,permanent")
    record = project.records()[-1]
    assert record["output"] == pytest.approx(0.53)
    assert record["comparison"]["group"] == "near_cutoff"
    scoring = {}
    exec((project.folder / "scoring.py").read_text(), scoring)
    group = BACKGROUND[scoring["predict"](BACKGROUND) >= 0.56]
    assert record["comparison"]["size"] == len(group) < 30
    assert record["explanations"]["shap"]["values"]["debt"] == pytest.approx((group.debt.mean() - 2000) / 50_000)
    assert f"{len(group)} applicants in our data who most narrowly qualify" in project.letter("9")


@pytest.mark.parametrize("reports", [{"letter": {"formats": "html"}}, {"reason_codes": {}}])
def test_a_decline_with_no_reason_to_give_is_held(project, reports):
    project.set(decision={"approve_at": 0.99}, reports=reports)
    record = project.records()[0]
    assert (record["status"], record["decision"], record["files"]) == ("held", "declined", [])
    assert "no factor counts" in record["problem"]


def test_an_approval_with_nothing_above_typical_says_so(project):
    project.set(decision={"approve_at": 0.1})
    assert project.records()[1]["reasons"] == []
    assert "together they were enough" in project.letter("008")


def test_the_letter_says_what_it_must(project):
    project.set(lender={"name": "Example Bank", "contact": "our team on 555-0100"})
    project.records()
    text = " ".join(visible(project.letter("008")).split())
    for passage in [
        "January 15, 2027 Sam Example 02345 Your application has been declined Dear Sam Example,",
        "approval score out of 100",
        "average of the 100 applicants",
        "Income $32,000 $50,000",
        "contact our team on 555-0100 and quote reference 008",
        "simplified account",
    ]:
        assert passage in text
