import csv

import numpy as np
import pytest
import skops.io
from sklearn.linear_model import LogisticRegression

from tests.conftest import APPLICANTS, BACKGROUND
from tests.models.test_scorecard import CARD

RECORDED = {
    "column": "outcome",
    "approved": "accept",
    "declined": "reject",
    "referred": "pending",
    "reasons": "codes",
    "codes": {"M1": "We could not verify your income.", "M2": "=Your file is incomplete."},
}
# The model gives these 0.69, 0.48 and 0.27.
ROWS = {
    "approved": "86000,2000,True,permanent",
    "referred": "50000,2000,True,temporary",
    "declined": "32000,7000,False,temporary",
}


def decide(project, computed, outcome, codes=""):
    project.write(
        "applicants.csv", f"{APPLICANTS.splitlines()[0]},outcome,codes\n1,A,1,{ROWS[computed]},{outcome},{codes}\n"
    )
    project.set(decision={"max_risk": 0.45, "refer_from": 0.55, "recorded": RECORDED})
    return project.records()[0]


@pytest.mark.parametrize(
    ("computed", "outcome", "codes", "expected"),
    [
        ("approved", "Accept", "", ("ok", "approved", None, True)),
        ("declined", "reject", "", ("ok", "declined", None, True)),
        ("referred", "", "", ("ok", "referred", None, False)),
        ("declined", "pending", "", ("ok", "referred", None, False)),
        ("approved", "pending", "M1", ("ok", "referred", None, False)),
        ("referred", "accept", "", ("ok", "approved", "person", True)),
        ("referred", "reject", "M1", ("ok", "declined", "person", True)),
        ("approved", "reject", "M1", ("ok", "declined", "person", True)),
        ("referred", "reject", "", ("held", "declined", None, False)),
        ("approved", "reject", "", ("held", "declined", None, False)),
        ("declined", "accept", "", ("held", "approved", None, False)),
        ("declined", "", "", ("held", None, None, False)),
        ("declined", "maybe", "", ("held", None, None, False)),
        ("approved", "reject", "M9", ("held", None, None, False)),
    ],
)
def test_a_letter_explains_only_the_decision_that_was_made(project, computed, outcome, codes, expected):
    record = decide(project, computed, outcome, codes)
    assert (record["status"], record["decision"], record.get("decided_by"), bool(record["files"])) == expected


def test_a_reviewers_letter_gives_their_reasons_and_not_the_models(project):
    project.set(reports={"letter": {"formats": "html"}, "reason_codes": {}, "case_file": {"formats": "html"}})
    decide(project, "approved", "reject", "M2; M1")
    page = project.letter("1").partition("<body")[2]
    assert "A person reviewed your application and made this decision." in page
    assert page.index("Your file is incomplete") < page.index("could not verify")
    assert "score" not in page
    assert "automatically" not in page
    with (project.out / "reason_codes.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["decision"], row["code_1"], row["text_1"], row["code_3"]) == (
        "declined",
        "M2",
        "'=Your file is incomplete.",
        "",
    )


def test_a_reviewers_codes_are_no_merits_and_hide_no_rule(project):
    assert decide(project, "declined", "accept", "M1")["reasons"] == []
    assert "could not verify" not in project.letter("1")
    decide(project, "declined", "reject", "M1")
    project.settings["decision"]["rules"] = [{"when": "debt > 6000", "code": "K1", "text": "Too much debt."}]
    project.set()
    assert [reason["code"] for reason in project.records()[0]["reasons"]] == ["K1", "M1"]


def test_a_recorded_referral_is_counted_without_a_band(project):
    decide(project, "declined", "pending")
    project.set(decision={"max_risk": 0.45, "recorded": RECORDED})
    assert "0 approved, 0 declined, 1 referred, 0 held" in project.run("--overwrite").out


def test_an_open_application_exports_no_reasons(project):
    project.set(reports={"reason_codes": {}})
    assert decide(project, "referred", "")["reasons"]
    assert (project.out / "reason_codes.csv").read_text().splitlines()[1] == "1,ok,referred,,,,,,,,"


def test_a_text_that_two_factors_share_is_given_once_and_the_next_moves_up(project):
    project.set(reports={"letter": {"formats": "html", "max_reasons": 4}})
    first, second, third, *_ = (reason["factor"] for reason in project.records()[1]["reasons"])
    shared = {"reasons": {"any": {"code": "R1", "text": "Too little."}}}
    project.set(features={first: shared, second: shared}, reports={"letter": {"formats": "html", "max_reasons": 2}})
    assert [reason["factor"] for reason in project.records()[1]["reasons"]] == [first, third]


def test_a_band_on_the_wrong_side_is_refused(project):
    project.set(decision={"approve_at": 0.5, "refer_from": 0.6})
    assert "declined side" in project.validate().err


def test_flipping_the_labels_and_the_favourable_class_gives_the_same_letter(project):
    inputs, letters = BACKGROUND[["income", "debt"]] / 1, []
    repaid = BACKGROUND.income + 30_000 * np.random.default_rng(0).normal(size=100) > 50_000
    for favourable in (1, 0):
        skops.io.dump(
            LogisticRegression(solver="newton-cholesky").fit(inputs, (repaid == favourable) * 1),
            project.folder / "m.skops",
        )
        project.set(model={"path": "m.skops", "favourable": favourable})
        project.records()
        letters.append([project.letter("007"), project.letter("008")])
    assert letters[0] == letters[1]


@pytest.mark.parametrize("near_cutoff", [False, True])
def test_on_a_scorecard_the_reasons_are_the_regulations(project, near_cutoff):
    """The factors whose points fall furthest below the average of everyone, or of those just above the cut-off."""

    def points(rows):
        income = np.select([rows.income < 40_000, rows.income < 60_000], [10, 40], 70)
        return rows.assign(
            income=income, debt=50 * (rows.debt <= 2500), job=30 * (rows.job == "permanent"), owns_car=8 * rows.owns_car
        )

    project.write("card.csv", CARD)
    project.set(model={"path": "card.csv"}, decision={"min_score": 500}, reports={})
    project.set(background={"path": "background.csv", "near_cutoff": near_cutoff}, applicants="background.csv")
    everyone = points(BACKGROUND)
    totals = 400 + everyone.sum(axis=1)
    just_above = everyone[totals.between(500, totals[totals >= 500].nsmallest(30).max())]
    declined = [(at, record) for at, record in enumerate(project.records()) if record["decision"] == "declined"]
    assert len(declined) == (totals < 500).sum() > 20
    for at, record in declined:
        group = just_above if near_cutoff or totals[at] >= totals.mean() else everyone
        shortfalls = (everyone.iloc[at] - group.mean()).loc[lambda gaps: gaps <= -0.5].sort_values(kind="stable")
        assert [(reason["code"], pytest.approx(reason["effect"])) for reason in record["reasons"]] == list(
            shortfalls.items()
        )


def test_the_lenders_own_codes_and_words_are_used_for_adverse_reasons(project):
    features = {
        "income": {
            "reasons": {
                "below": {"code": "R1", "text": "Income too low."},
                "above": {"text": "Never."},
                "missing": {"code": "R2"},
            }
        },
        "job": {"reasons": {"Temporary": {"code": "R3", "text": "Temporary job."}, "any": {"code": "R4"}}},
    }
    project.set(
        features=features, groups={"rest": {"features": ["debt", "owns_car"], "reasons": {"any": {"code": "R5"}}}}
    )
    project.add("9,A,1,,2000,True,temporary")
    approved, declined, gap = project.records()
    assert [reason["code"] for reason in approved["reasons"]] == ["income", "job", "rest"]
    assert [reason["code"] for reason in declined["reasons"]] == ["R5", "R1", "R3"]
    assert [reason["code"] for reason in gap["reasons"]] == ["R3", "R2"]
    assert "<li>Income too low.</li>" in project.letter("008")
    listed = project.command("validate", project.spec, "--sentences").out
    assert all(
        part in listed
        for part in ("[R1] Income too low.", "[R2] We have no record of your income", "“permanent”", "Dear {name}")
    )
    project.set(features={"job": {"reasons": {"temp": {"code": "R3"}}}})
    assert "Did you mean 'temporary'" in project.validate().err
