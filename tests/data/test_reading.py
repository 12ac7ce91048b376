import io

import openpyxl
import pandas as pd
import pytest

from reportgen.data.numbers import readings
from tests.conftest import APPLICANTS, BACKGROUND

HEADER = APPLICANTS.splitlines()[0]


def semicolons(text):
    return text.replace(",", ";")


@pytest.mark.parametrize(
    "content",
    [
        APPLICANTS.encode("utf-8-sig"),
        APPLICANTS.encode("cp1252"),
        APPLICANTS.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        APPLICANTS.replace(",", ", ").encode(),
        f"Applications for January\n\n{APPLICANTS}\n,,,,,,\n".encode(),
        f"X1,X2,X3,X4,X5,X6,X7\n{APPLICANTS}".encode(),
        APPLICANTS.replace(HEADER, HEADER.upper()).replace("permanent", "Permanent ").replace("True", "TRUE").encode(),
        APPLICANTS.replace("86000", '"$86,000.00"').encode(),
        semicolons(APPLICANTS).replace("86000", "86.000,00 $").replace("7000", "7.000").encode(),
    ],
    ids=["bom", "cp1252", "utf16", "spaces", "title", "two headers", "case", "dollars", "german"],
)
def test_a_file_as_people_save_it_gives_the_clean_result(project, content):
    clean = project.records()
    (project.folder / "applicants.csv").write_bytes(content)
    assert project.records() == clean


@pytest.mark.parametrize("ending", ["parquet", "xlsx"])
def test_other_formats_give_the_same_records(project, ending):
    clean = project.records()
    applicants = pd.read_csv(io.StringIO(APPLICANTS), dtype={"id": str, "postcode": str})
    for key, frame in {"applicants": applicants, "background": BACKGROUND}.items():
        save = frame.to_parquet if ending == "parquet" else frame.to_excel
        save(project.folder / f"{key}.{ending}", index=False)
        project.set(**{key: project.settings[key] | {"path": f"{key}.{ending}"}})
    assert project.records() == clean


def test_ids_and_postcodes_keep_their_leading_zeros(project):
    record = project.records()[0]
    assert (record["id"], record["recipient"]["address"]) == ("007", ["01234"])


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("9,A,1,12o00,1,True,permanent", "row 4, column income: '12o00' is not a number"),
        ("9,A,1,inf,1,True,permanent", "'inf' is not a number"),
        ("9,A,1,€50000,1,True,permanent", "'€50000' is not in USD"),
        ("9,A,1,9999999,1,True,permanent", "9999999 looks like a code"),
        ("9,A,1,-9,1,True,permanent", "-9 looks like a code"),
        ("9,A,1,12%,1,True,permanent", "could be 12 or 0.12"),
        ("9,A,1,1,1,perhaps,permanent", "column owns_car: 'perhaps' is neither true nor false"),
        ("9,A,1,1,1,True,permanant", "not a known category. Did you mean 'permanent'?"),
        ("9,A,1,52,000,1,True,permanent", "row 4: The row has 8 cells and the header has 7"),
        ("9,A,1,1", "The row has 4 cells"),
        (",A,1,1,1,True,permanent", "The id is empty"),
        ("9,,1,1,1,True,permanent", "The name is empty"),
    ],
)
def test_a_bad_row_is_held_and_the_others_get_letters(project, row, problem):
    project.add(row)
    *others, last = project.records()
    assert (last["status"], last["files"]) == ("held", [])
    assert problem in last["problem"]
    assert all(record["files"] for record in others)


def test_rows_that_share_an_id_are_all_held(project):
    project.add("007,Other Person,1,50000,1,True,permanent")
    assert [record["status"] for record in project.records()] == ["held", "ok", "held"]


@pytest.mark.parametrize(
    "rows",
    [
        ['9,"A,1,1,1,True,permanent', "10,B,1,1,1,True,permanent"],
        ['9,A,1,1,1,True,"permanent', "10,B,1,1,1,True,permanent"],
        ['9,A,1,1,1,True,"permanent', '10,B,1,1,1,True,"permanent"', "11,C,1,1,1,True,permanent"],
    ],
)
def test_an_open_quotation_mark_loses_no_rows_silently(project, rows):
    project.add(*rows)
    result = project.run()
    assert result.status == 2
    assert "quotation mark" in result.err


@pytest.mark.parametrize("separator", [";", "\t"])
def test_an_ambiguous_number_is_held_until_the_spec_settles_it(project, separator):
    project.write("applicants.csv", APPLICANTS.replace(",", separator).replace("86000", "86.000"))
    assert "could be 86 or 86000. Set `decimal`" in project.records()[0]["problem"]
    project.set(applicants=project.settings["applicants"] | {"decimal": ","})
    assert project.records()[0]["inputs"]["income"] == 86000


def test_a_mistyped_number_in_the_background_does_not_make_it_a_category(project):
    project.write("background.csv", BACKGROUND.to_csv(index=False).replace("25250.0", "2525o"))
    assert "background.csv, row 2, column income" in project.run().err


@pytest.mark.parametrize(
    ("levels", "cell", "expected"),
    [
        (["None", "some"], "None", "None"),
        (["EU", "NA"], "NA", "NA"),
        (["rent", "NA"], "NA", None),
        (["01", "02"], "01", "01"),
    ],
)
def test_spellings_of_a_gap_and_real_categories_are_told_apart(project, levels, cell, expected):
    BACKGROUND.assign(job=levels * 50).to_csv(project.folder / "background.csv", index=False)
    project.write("applicants.csv", f"{HEADER}\n1,A,1,90000,1,True,{cell}\n")
    assert project.records()[0]["inputs"]["job"] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1,234.5", {".": 1234.5}),
        ("1\u202f234,5", {",": 1234.5}),
        ("1,234", {".": 1234, ",": 1.234}),
        ("0,123", {",": 0.123}),
        ("12,34,567", {".": 1234567}),
        ("($300)", {".": -300, ",": -300}),
        ("−7", {".": -7, ",": -7}),
        ("1,2,3", {}),
        ("1_000", {}),
        ("1e999", {}),
    ],
)
def test_readings_of_a_number(text, expected):
    assert readings(text) == expected


def test_a_workbook_hides_nothing_in_its_cells(project):
    BACKGROUND.assign(debt=range(100)).to_csv(project.folder / "background.csv", index=False)
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    sheet = workbook.create_sheet("data")
    for row in [
        HEADER.split(","),
        *([n, "A", 1, i, d, True, "permanent"] for n, i, d in [(1, "#DIV/0!", 5), (2, 1, 0.95)]),
    ]:
        sheet.append(row)
    sheet["E3"].number_format = "0%"
    workbook.save(project.folder / "applicants.xlsx")
    project.set(applicants={"path": "applicants.xlsx"}, features={"debt": {"unit": "%"}})
    error, percentage = (record["problem"] for record in project.records())
    assert "'#DIV/0!' is not a number" in error
    assert "0.95 may be a fraction" in percentage


def test_spellings_of_one_category_in_the_background_are_one_level(project):
    clean = project.records()
    project.write("background.csv", BACKGROUND.to_csv(index=False).replace("permanent", "PERMANENT", 3))
    assert project.records() == clean


def test_an_unknown_category_can_be_allowed(project):
    project.add("9,A,1,90000,1,True,retired")
    project.set(features={"job": {"unknown": "allow"}})
    assert project.records()[-1]["inputs"]["job"] == "retired"
