"""Reads CSV, Parquet and workbooks into a Table."""

import csv
import io
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook

from reportgen.core.collector import collector_paused
from reportgen.core.features import fold
from reportgen.core.options import require_file
from reportgen.core.problems import InputError, Problem, blaming, suggest
from reportgen.core.table_options import TableOptions
from reportgen.core.text import read_text
from reportgen.data.table import Table, cell_text

WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
PARQUET = {".parquet", ".pq"}
SEPARATORS = ",;\t|"
ROWS_ABOVE_HEADER = 30
# What an expected name counts for in the search for the header, where any other word counts 1.
NAMED = 10_000


def read_table(options: TableOptions, key: str, expected: Collection[str] = ()) -> Table:
    """`expected` are the column names known so far, which tell the header from title rows."""
    path = options.path
    if path is None:
        raise InputError(Problem("No file is named.", f"Add `path` under {key}.", key=key))
    key = key if key.startswith("--") else f"{key}.path"
    require_file(path, key)
    with blaming(f"{path.name} cannot be read.", key=key), collector_paused():
        if path.suffix.lower() in PARQUET:
            frame = pd.read_parquet(path, dtype_backend="numpy_nullable")
            table = Table.of(frame.reset_index() if any(frame.index.names) else frame, path.name, key)
        elif path.suffix.lower() in WORKBOOKS:
            rows = _sheet_rows(path, options.sheet, key, expected)
            table = replace(_tabulate(rows, path.name, key, expected), is_workbook=True)
        else:
            table = _read_text(path, options.encoding, key, expected)
    if not len(table):
        raise InputError(Problem(f"{path.name} has no rows of data.", key=key))
    return replace(table, decimal=options.decimal or table.decimal)


def _sheet_rows(path: Path, sheet: str | None, key: str, expected: Collection[str]) -> list[list[str]]:
    with CalamineWorkbook.from_path(path) as workbook:
        sheets = {name: workbook.get_sheet_by_name(name, load_merged_cells=False) for name in workbook.sheet_names}

    def cells(name: str, most: int | None = None) -> list[list[str]]:
        rows = sheets[name].to_python(skip_empty_area=False, nrows=most, preserve_errors=True)
        return [[cell_text(cell) for cell in row] for row in rows]

    filled = [name for name in sheets if sheets[name].height]
    named = [
        name for name in filled if any(_header_fit(row, expected) >= NAMED for row in cells(name, ROWS_ABOVE_HEADER))
    ]
    choices, sheet_key = named or filled, key.replace(".path", ".sheet")
    if sheet is None and len(choices) > 1:
        raise InputError(Problem(f"{path.name} has several sheets.", suggest("", choices), key=sheet_key))
    if sheet is not None and sheet not in sheets:
        raise InputError(Problem(f"{path.name} has no sheet {sheet!r}.", suggest(sheet, sheets), key=sheet_key))
    return cells(sheet or choices[0]) if filled else []


def _read_text(path: Path, encoding: str | None, key: str, expected: Collection[str]) -> Table:
    lines = io.StringIO(path.read_bytes().decode(encoding) if encoding else read_text(path), newline="")

    def header_width(separator: str) -> int:
        lines.seek(0)
        top = list(csv.reader(islice(lines, ROWS_ABOVE_HEADER), delimiter=separator, skipinitialspace=True))
        return _header_fit(top[_find_header(top, expected)], expected) if top else 0

    separator = max(SEPARATORS, key=header_width)
    lines.seek(0)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    rows = list(reader)
    if reader.line_num > len(rows):
        _check_quotes(rows, separator, path.name)
    return replace(_tabulate(rows, path.name, key, expected), likely_decimal="." if separator == "," else None)


def _check_quotes(rows: Sequence[Sequence[str]], separator: str, name: str) -> None:
    """A stray quotation mark swallows the rows after it, which shows as a cell with a whole row in it."""
    separators = max(1, int(np.median([len(row) for row in rows if row])) - 1)
    for number, row in enumerate(rows, start=1):
        if any(cell.count(separator) >= separators for cell in row if "\n" in cell or "\r" in cell):
            cause = "A quotation mark opens here and runs on into later rows, which would be lost."
            raise InputError(Problem(cause, "Close it or remove it.", file=name, row=number))


def _header_fit(row: Sequence[str], expected: Collection[str]) -> int:
    """Expected names count for most, and then any cell that could be a name."""
    names = {fold(cell) for cell in row if any(character.isalpha() for character in cell)}
    return NAMED * len({fold(cell) for cell in row} & {fold(name) for name in expected}) + len(names)


def _find_header(rows: Sequence[Sequence[str]], expected: Collection[str]) -> int:
    fits = [_header_fit(row, expected) for row in rows[:ROWS_ABOVE_HEADER]]
    if max(fits) >= NAMED:
        return fits.index(max(fits))
    # With no names to go by, it is the last full row of names before the data starts.
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows[:ROWS_ABOVE_HEADER]]
    first = next(index for index, width in enumerate(widths) if 2 * width > max(widths) or not max(widths))
    below = fits[first + 1 : first + 3]
    return first + 1 if len(below) == 2 and below[0] >= fits[first] > 2 * below[1] else first


def _tabulate(rows: list[list[str]], name: str, key: str, expected: Collection[str]) -> Table:
    if not rows:
        raise InputError(Problem(f"{name} is empty.", key=key))
    top = _find_header(rows, expected)
    header = [cell.strip() for cell in rows[top]]
    width = max((index + 1 for index, cell in enumerate(header) if cell), default=0)
    body: list[list[str]] = []
    numbers, broken = [], []
    for number, row in enumerate(rows[top + 1 :], start=top + 2):
        if not "".join(row).strip():
            continue
        if len(row) < width or "".join(row[len(header) :]).strip():
            broken.append((len(body), f"The row has {len(row)} cells and the header has {len(header)}."))
        body.append(row if len(row) == width else (row + [""] * width)[:width])
        numbers.append(number)
    frame = pd.DataFrame(body, columns=header[:width], dtype=object)
    # An unnamed column is a saved index or a spacer.
    frame = frame.loc[:, frame.columns != ""]
    return Table(name, key, frame, np.array(numbers, dtype=np.int64), is_text=True, broken=tuple(broken))
