"""A document's content as files."""

from functools import cache
from typing import Any

from reportgen.render.html import render_html
from reportgen.render.options import Format
from reportgen.render.pdf import PdfPrinter

STYLES = {"letter": ("letter", "letter-print"), "case_file": ("letter", "letter-print", "case-file")}
# A longer letter is set again, in smaller type. Nothing is ever left out of it.
MOST_PAGES = {"letter": 2}


@cache
def _printer(document: str, paper: str) -> PdfPrinter:
    return PdfPrinter(STYLES[document], paper)


def render_document(document: str, content: dict[str, Any], file_format: Format, paper: str) -> bytes:
    if file_format == "html":
        return render_html(document, content).encode()
    for compact in (False, True):
        pdf, pages = _printer(document, paper).print(
            render_html(document, content | {"compact": compact}, for_pdf=True)
        )
        if pages <= MOST_PAGES.get(document, pages):
            break
    return pdf
