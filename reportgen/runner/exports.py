"""Files for other systems, made from a run's records and letters."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from reportgen.core.record import Record

REASON_CODES = "reason_codes.csv"
MERGED = "letters.pdf"
PAGE_INDEX = "letters.csv"


def _csv(rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    # The mark tells a spreadsheet that the file is UTF-8.
    yield "\ufeff".encode()
    for row in rows:
        line = io.StringIO()
        # A spreadsheet would run a cell that starts like a formula.
        csv.writer(line).writerow(
            f"'{cell}" if str(cell).lstrip().startswith(("=", "+", "-", "@")) else cell for cell in row
        )
        yield line.getvalue().encode()


def reason_codes(records: Iterable[Record], most: int) -> Iterator[bytes]:
    def rows() -> Iterator[list[str]]:
        yield ["id", "status", "decision", *(f"{part}_{n}" for n in range(1, most + 1) for part in ("code", "text"))]
        for record in records:
            # A letter system would mail the reasons of an application that is still open.
            reasons = [] if record["decision"] == "referred" else record["reasons"]
            cells = [cell for reason in reasons for cell in (reason["code"], reason["text"])]
            yield [record["id"], record["status"], record["decision"] or "", *cells, *[""] * (2 * most - len(cells))]

    return _csv(rows())


def merged_letters(folder: Path, records: Iterable[Record]) -> dict[str, bytes]:
    """Every letter starts on a sheet of its own when both sides are printed."""
    from pypdf import PdfWriter

    merged, index = PdfWriter(), list[Sequence[object]]([("id", "first_page", "last_page", "sheets")])
    for record in records:
        for name in (name for name in record["files"] if name.startswith("letters/") and name.endswith(".pdf")):
            before = len(merged.pages)
            merged.append(folder / name)
            if len(merged.pages) % 2:
                merged.add_blank_page()
            index.append((record["id"], before + 1, len(merged.pages), (len(merged.pages) - before) // 2))
    merged.add_metadata({"/Title": "Letters"})
    content = io.BytesIO()
    merged.write(content)
    return {MERGED: content.getvalue(), PAGE_INDEX: b"".join(_csv(index))}
