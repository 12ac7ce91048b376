"""The applicants: who each one is, their feature values, and why any of them must be held."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.core.features import Feature, Floats, Integers, fold
from reportgen.core.problems import Problem
from reportgen.core.record import Record
from reportgen.data.encoding import encode
from reportgen.data.options import ApplicantsOptions
from reportgen.data.particulars import Particulars
from reportgen.data.suspects import suspects
from reportgen.data.table import Table


@dataclass(frozen=True)
class Batch:
    ids: list[str]
    # Each one's own fields of the record, or none at all.
    particulars: list[Record]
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
        return Batch(self.ids[part], self.particulars[part], self.rows[part], problems)


def read_applicants(
    particulars: Particulars, features: Sequence[Feature], background: Floats, options: ApplicantsOptions
) -> Batch:
    table, hold = particulars.table, particulars.hold
    encoded = encode(table, features, learn=False)
    # A broken row explains whatever else is wrong with it.
    particulars.problems |= encoded.problems
    for feature, cells, known in zip(features, encoded.rows.T, background.T, strict=True):
        for are_suspect, cause, remedy in suspects(feature, cells, known, table.is_workbook):
            for position in np.flatnonzero(are_suspect).tolist():
                hold(position, feature.name, f"{feature.value(cells[position])} {cause}.", remedy)

    ids = particulars.lines(options.id) if options.id else [str(position + 1) for position in range(len(table))]
    counts = Counter(ids)
    for position, applicant_id in enumerate(ids):
        if not applicant_id:
            hold(position, options.id or "", "The id is empty.")
        elif counts[applicant_id] > 1:
            cause = f"{counts[applicant_id]} rows have the id {applicant_id!r}."
            hold(position, options.id or "", cause, "Give each application its own, so that no letter goes astray.")
    if options.name or options.address:
        particulars.read_recipients(options)
    return Batch(ids, particulars.fields, encoded.rows, particulars.problems)


def other_columns(table: Table, excluded: Sequence[str]) -> list[str]:
    spellings = {fold(name) for name in excluded}
    return [name for name in table.columns if fold(name) not in spellings]
