"""The applicants: who each one is, their feature values, and why any of them must be held."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.features import Feature, Floats, Integers, fold
from reportgen.core.problems import Problem
from reportgen.core.record import Recipient
from reportgen.data.encoding import encode
from reportgen.data.options import ApplicantsOptions
from reportgen.data.suspects import suspects
from reportgen.data.table import Table

LONGEST_LINE = 200
# Control characters, and those that reverse the direction of the text around them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]")
# What an export writes for a gap. "Na" and "Null" are names.
_EXPORTED_GAPS = {"NA", "N/A", "n/a", "#N/A", "NULL", "null", "nan", "NaN", "<NA>", "None", "?"}


@dataclass(frozen=True)
class Batch:
    ids: list[str]
    recipients: list[Recipient] | None
    rows: Floats
    problems: dict[int, Problem]  # by position

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def sound(self) -> Integers:
        """The positions of those with no problem."""
        return np.delete(np.arange(len(self)), list(self.problems))

    def __getitem__(self, part: slice) -> "Batch":
        positions = range(len(self))[part]
        problems = {at - positions.start: self.problems[at] for at in positions if at in self.problems}
        return Batch(self.ids[part], self.recipients and self.recipients[part], self.rows[part], problems)


def read_applicants(table: Table, features: Sequence[Feature], background: Floats, options: ApplicantsOptions) -> Batch:
    encoded = encode(table, features, learn=False)
    problems = dict(encoded.problems)

    def hold(position: int, column: str, cause: str, remedy: str = "") -> None:
        problems.setdefault(position, table.problem(position, column, cause, remedy))

    for feature, cells, known in zip(features, encoded.rows.T, background.T, strict=True):
        for are_suspect, cause, remedy in suspects(feature, cells, known, table.is_workbook):
            for position in np.flatnonzero(are_suspect).tolist():
                hold(position, feature.name, f"{feature.value(cells[position])} {cause}.", remedy)

    def lines(column: str) -> list[str]:
        texts = [" ".join(_UNPRINTABLE.sub(" ", text).split()) for text in table.texts(column)]
        for position in (at for at, text in enumerate(texts) if len(text) > LONGEST_LINE):
            hold(position, column, f"The cell is longer than {LONGEST_LINE} characters.")
        return ["" if text in _EXPORTED_GAPS else text[:LONGEST_LINE] for text in texts]

    ids = lines(options.id) if options.id else [str(position + 1) for position in range(len(table))]
    counts = Counter(ids)
    for position, applicant_id in enumerate(ids):
        if not applicant_id:
            hold(position, options.id or "", "The id is empty.")
        elif counts[applicant_id] > 1:
            cause = f"{counts[applicant_id]} rows have the id {applicant_id!r}."
            hold(position, options.id or "", cause, "Give each application its own, so that no letter goes astray.")

    recipients = None
    if options.name or options.address:
        names, addresses = [lines(column) for column in options.name], [lines(column) for column in options.address]
        recipients = []
        for position in range(len(table)):
            name = " ".join(part[position] for part in names if part[position])
            address = [line[position] for line in addresses if line[position]]
            recipients.append(Recipient(name=name, address=address))
            if options.name and not name:
                hold(position, options.name[0], "The name is empty, so the letter has no addressee.")
            if options.address and not address:
                hold(position, options.address[0], "The address is empty.")
    return Batch(ids, recipients, encoded.rows, problems)


def other_columns(table: Table, excluded: Sequence[str]) -> list[str]:
    spellings = {fold(name) for name in excluded}
    return [name for name in table.columns if fold(name) not in spellings]
