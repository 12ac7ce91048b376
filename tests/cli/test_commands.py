import json
import re
import subprocess
import sys

import pandas as pd
import pytest
import skops.io
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from tests.conftest import SCORING


def test_help_does_not_import_the_numeric_stack():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "reportgen", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "validate" in done.stdout
    assert "typer" in imported
    assert not imported & {"numpy", "pandas", "sklearn", "weasyprint", "pydantic"}


def test_validate_reports_spec_data_and_model_together(project):
    project.set(
        decision={"approve_at": 70},
        applicants={"path": "applicants.csv", "id": "ident"},
        features={"incme": {}, "debt": {"unti": "USD"}},
    )
    result = project.command("validate", project.spec, "--json")
    problems = json.loads(result.out)["problems"]
    assert result.status == 2
    assert [p["key"] for p in problems] == [
        "decision.approve_at",
        "applicants.id",
        "features.incme",
        "features.debt.unti",
    ]
    lines = project.spec.read_text().splitlines()
    assert all(p["key"].rpartition(".")[2] in lines[p["line"] - 1] for p in problems)


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"decision": None}, "none is ever assumed"),
        ({"model": None}, "No model is named"),
        ({"background": {"path": "backgrund.csv"}}, "Did you mean 'background.csv'"),
        ({"background": {"path": "scoring.py.xlsx"}}, "There is no file"),
        ({"groups": {"a": {"features": ["debt"]}, "b": {"features": ["debt"]}}}, "already in the group"),
        ({"model": {"python": "scoring.py:predict", "favourable": 0}}, "always taken as P(favourable)"),
        ({"features": {"income": {"unit": "$"}}}, "as its code"),
        ({"features": {"job": {"statements": {"permanant": "You have a job"}}}}, "Did you mean 'permanent'"),
        ({"features": {"job": {"kind": "boolean"}}}, "neither true nor false"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(project, sections, message):
    project.set(**sections)
    result = project.run()
    assert (result.status, result.out) == (2, "")
    assert message in result.err
    assert not project.out.exists()


def test_explain_shows_one_applicant_and_no_name(project):
    result = project.command("explain", project.spec, "007")
    assert "1. income $36k above typical raised approval 11.1 points" in result.out
    assert "Zoë" not in result.out + result.err
    as_json = json.loads(project.command("explain", project.spec, "007", "--json").out)
    assert as_json["reasons"] == project.records()[0]["reasons"]
    assert project.command("explain", project.spec, "7").status == 2


def test_the_starter_runs_and_overwrites_nothing(tmp_path, command):
    assert command("init", tmp_path).status == 0
    assert command("run", tmp_path / "spec.yaml", "--out", tmp_path / "out", "--first", 1).status == 0
    assert (tmp_path / "out/letters/SYNTHETIC-001.pdf").is_file()
    assert command("init", tmp_path).status == 2


def test_a_draft_leads_from_a_model_and_a_csv_to_a_letter(tmp_path, command, credit, monkeypatch):
    monkeypatch.chdir(tmp_path)
    inputs, status = credit[0][:60].rename(columns={"Time": "Time: {months} #"}), credit[1][:60]
    encoder = make_column_transformer((OneHotEncoder(), ["Home", "Marital", "Records", "Job"]), remainder="passthrough")
    skops.io.dump(make_pipeline(encoder, DecisionTreeClassifier(random_state=0)).fit(inputs, status), "model.skops")
    inputs.assign(Status=status, loan_id=range(100, 160)).to_csv("loans.csv", index=False)
    files = ["--model", "model.skops", "--data", "loans.csv"]

    assert "Fill in model.favourable and decision.approve_at" in command("init", "blank", *files).out
    problems = json.loads(command("validate", "blank/spec.yaml", "--json").out)["problems"]
    assert [problem["key"] for problem in problems] == ["model.favourable", "decision.approve_at"]

    command("init", *files, "--favourable", "good", "--approve-at", 0.7)
    assert command("run", "spec.yaml", "--first", 1).status == 0
    assert (tmp_path / "out/letters/100.pdf").is_file()


def test_validate_shows_how_many_would_pass_and_offers_no_other_months_column(project):
    assert "reach the cut-off" in project.validate().out
    project.set(model={"python": "scoring.py:predict", "features": ["income", "debt_2"]})
    project.write("background.csv", "income,debt_6\n1,2\n")
    assert "Did you mean 'debt_6'" not in (problems := project.validate().err)
    assert "no column 'debt_2'" in problems


def test_a_draft_for_a_text_model_runs_and_quotes_no_text(command, tmp_path):

    rows = pd.DataFrame({"purpose": ["Zoe needs tools", "Zoe owes the casino"] * 5})
    model = make_pipeline(make_column_transformer((CountVectorizer(), "purpose")), LogisticRegression())
    skops.io.dump(model.fit(rows, [1, 0] * 5), tmp_path / "model.skops")
    rows.to_csv(tmp_path / "past.csv", index=False)
    files = ["--model", tmp_path / "model.skops", "--data", tmp_path / "past.csv"]
    assert command("init", tmp_path, *files, "--favourable", 1, "--approve-at", 0.5).status == 0
    assert "Zoe" not in (tmp_path / "spec.yaml").read_text(encoding="utf-8")
    assert command("validate", tmp_path / "spec.yaml").status == 0


@pytest.mark.parametrize("words", ["run spec.yaml", "check spec.yaml", "explain spec.yaml 007", "init"])
def test_a_plain_mistake_is_refused_before_the_heavy_imports(project, words):
    project.set(sede=1)
    arguments = [sys.executable, "-X", "importtime", "-m", "reportgen", *words.split()]
    done = subprocess.run(arguments, cwd=project.folder, capture_output=True, text=True)
    assert done.returncode == 2
    assert not {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()} & {"pandas", "sklearn", "numba"}


def test_validate_tells_of_a_typo_before_it_loads_the_model_and_of_each_problem_once(project):
    project.write("scoring.py", f"import sys; print('loading', file=sys.stderr)\n{SCORING}")
    project.set(sede=1, features={"incme": {}})
    result = project.validate()
    assert result.status == 2
    assert re.findall("'seed'|loading|'income'|2 problems", result.err) == [
        "'seed'",
        "loading",
        "'income'",
        "2 problems",
    ]


def test_a_blank_key_says_what_belongs_there(project):
    project.write("spec.yaml", project.spec.read_text().replace("model:\n", "model:\n  features:\n"))
    assert "model.features\n  The key has no value.\n  The model's inputs, in order" in project.run().err
