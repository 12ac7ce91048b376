"""A letter's content as files."""

from functools import cache
from typing import Any

from reportgen.render.html import render_html
from reportgen.render.options import Format
from reportgen.render.pdf import PdfPrinter

# A longer letter is set again, in smaller type. Nothing is ever left out of it.
MOST_PAGES = 2


@cache
def _printer(paper: str) -> PdfPrinter:
    return PdfPrinter(("letter", "letter-print"), paper)


def render_letter(content: dict[str, Any], file_format: Format, paper: str) -> bytes:
    if file_format == "html":
        return render_html("letter", content).encode()
    for compact in (False, True):
        pdf, pages = _printer(paper).print(render_html("letter", content | {"compact": compact}, for_pdf=True))
        if pages <= MOST_PAGES:
            break
    return pdf
