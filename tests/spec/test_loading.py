import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from reportgen import InputError, load_spec

ROOT = Path(__file__).parents[2]


def problems_in(tmp_path, text):
    (tmp_path / "spec.yaml").write_text(text)
    with pytest.raises(InputError) as refusal:
        load_spec(tmp_path / "spec.yaml")
    return refusal.value.problems


def test_all_mistakes_come_at_once_with_their_lines(tmp_path):
    problems = problems_in(
        tmp_path,
        """\
model:
  path: model.skops
  favorable: good
decision: {approve_at: high}
seed: 1
seed: 2
features:
  income:
    lable: income
    kind: numbr
methods: {shap: {scale: logodds}}
reports:
  letter:
    formats: [html, docx]
date: 15/01/2027
""",
    )
    assert [(problem.line, problem.key, problem.remedy) for problem in problems] == [
        (3, "model.favorable", "Did you mean 'favourable'?"),
        (4, "decision.approve_at", ""),
        (6, "seed", "Keep one."),
        (9, "features.income.lable", "Did you mean 'label'?"),
        (10, "features.income.kind", "Did you mean 'number'?"),
        (11, "methods.shap.scale", "Did you mean 'log_odds'?"),
        (14, "reports.letter.formats.1", "Choose from: html, pdf."),
        (15, "date", ""),
    ]
    assert {problem.file for problem in problems} == {str(tmp_path / "spec.yaml")}
    assert problems[1].cause == "Expected a number, but got 'high'."


def test_values_stay_as_they_were_written(tmp_path):
    (tmp_path / "spec.yaml").write_text(
        "name: 01234\nmodel: {favourable: no, path: m.skops}\nmethods: {shap: {tolerance: 1e-3}}\n"
        "features: {on: {levels: {010: ten, yes: agreed}}}\nreports:\n  letter:\n"
    )
    spec = load_spec(tmp_path / "spec.yaml")
    assert (spec.name, spec.model.favourable, spec.methods.shap.tolerance) == ("01234", ["no"], 0.001)
    assert spec.features["on"].levels == {"010": "ten", "yes": "agreed"}
    assert spec.model.path == tmp_path / "m.skops"
    assert spec.reports.letter.formats == ["html", "pdf"]


def test_anchors_and_merges_work(tmp_path):
    (tmp_path / "spec.yaml").write_text("features:\n  a: &money {unit: USD, label: x}\n  b: {<<: *money, label: y}\n")
    merged = load_spec(tmp_path / "spec.yaml").features["b"]
    assert (merged.unit, merged.label) == ("USD", "y")


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}x]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "A spec is a mapping"),
        ("model:\n\tpath: x", "This is not YAML"),
        ("model: {path: x", "This is not YAML"),
        ("name: \x01", "This is not YAML"),
        ("decision:\n  approve_at:\n", "has no value"),
        ("decision: {approve_at: 0.5, max_risk: 0.5}", "exactly one cut-off"),
        ("decision: {approve_at: .nan}", "Expected a number"),
        ("model: [a]", "Expected a mapping"),
        ("model: {fit: {estimator: tree}}", "required"),
        ("language: en-UK", "Did you mean 'en-"),
        ("a: &a [*a]", "levels"),
        ("a: " + "[" * 5000, "nested"),
        (BOMB, "aliases expanded"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    assert cause in problems_in(tmp_path, text)[0].cause


def test_the_committed_schema_is_current(command):
    assert command("schema").out == (ROOT / "specs/spec.schema.json").read_text(), "Run `make schema`."


@pytest.mark.parametrize("path", sorted((ROOT / "specs").glob("*.yaml")), ids=lambda path: path.name)
def test_shipped_specs_satisfy_the_loader_and_the_schema(path):
    schema, content = json.loads((ROOT / "specs/spec.schema.json").read_text()), yaml.safe_load(path.read_text())
    assert load_spec(path).name == content["name"]
    jsonschema.validate(json.loads(json.dumps(content, default=str)), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"modle": {}}, schema)
