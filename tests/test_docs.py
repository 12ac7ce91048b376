"""The docs' commands, specs and code are run as a reader would run them."""

import re
import runpy
import shlex
from pathlib import Path

import pandas as pd
import pytest
import skops.io
import yaml

import reportgen
from reportgen.spec.loading import salvage_spec

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIALS = [page for page in PAGES if page.name.startswith("tutorial")]


def blocks(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```$", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    return [(language, text) for language, text in found if language in languages]


def run_commands(text, command):
    for line in (line for line in text.splitlines() if line.startswith("reportgen ")):
        result = command(*shlex.split(line, comments=True)[1:])
        assert result.status == int(line.partition("# exits with ")[2] or 0), f"{line}\n{result.out}{result.err}"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", TUTORIALS, ids=lambda page: page.stem)
def test_a_tutorial_works_from_top_to_bottom(page, command):
    for language, text in blocks(page, "sh", "yaml"):
        if language == "sh":
            run_commands(text, command)
            continue
        spec, section = yaml.safe_load(Path("spec.yaml").read_bytes()), re.match(r"# under (\w+)", text)
        (spec[section[1]] if section else spec).update(yaml.safe_load(text))
        Path("spec.yaml").write_text(yaml.safe_dump(spec), encoding="utf-8")


def test_every_other_spec_is_valid():
    # A block that starts with a file's name is an override of that file.
    specs = [text for page in PAGES if page not in TUTORIALS for _, text in blocks(page, "yaml") if text[0] != "#"]
    assert len(specs) > 10
    for text in specs:
        Path("spec.yaml").write_text(text, encoding="utf-8")
        assert salvage_spec("spec.yaml")[1] == [], text


def test_the_readme_and_the_python_page_run(command):
    command("init")
    Path("spec.yaml").write_text(Path("spec.yaml").read_text(encoding="utf-8").replace(", pdf]", "]"), encoding="utf-8")
    saved = reportgen.run("spec.yaml", "fitted", first=1).out / "model.skops"
    model = skops.io.load(saved, trusted=skops.io.get_untrusted_types(file=saved))
    past, new = pd.read_csv("past_loans.csv")[:100], pd.read_csv("applicants.csv")[:2]
    names = {"model": model, "pipeline": model, "background": past, "past": past, "applicants": new, "new": new}
    for page in (ROOT / "README.md", ROOT / "docs" / "python.md"):
        code = "\n".join(text for _, text in blocks(page, "python"))
        exec(code, names | {"reportgen": reportgen, "holdout": pd.read_csv("holdout.csv")})

    Path("spec.yaml").unlink()
    saved.rename("model.skops")
    Path("out").rename("earlier")
    for _, text in blocks(ROOT / "README.md", "sh"):
        run_commands(text, command)
    assert len(list(Path("out/letters").glob("*.pdf"))) == 10


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r'(?:\]\(|src=")(?!http)([^)#"]*)#?([^)"]*)', page.read_text(encoding="utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w-]", "", own.lower().replace(" ", "-")) for own in headings], (
            anchor
        )


def test_the_reference_is_current():
    script = runpy.run_path(ROOT / "docs" / "write_reference.py")
    assert script["Reference"]().text() == script["PAGE"].read_text(encoding="utf-8"), "Run `make schema`."


def test_no_description_splits_a_row_of_the_reference():
    lines = (ROOT / "docs" / "spec-reference.md").read_text(encoding="utf-8").splitlines()
    assert {len(re.findall(r"(?<!\\)\|", line)) for line in lines if line.startswith("|")} == {5}
