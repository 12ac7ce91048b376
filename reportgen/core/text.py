from pathlib import Path

from bs4.dammit import UnicodeDammit


def read_text(path: Path) -> str:
    """By its byte-order mark, else as UTF-8, else as Windows saves it. A statistical guess could garble a name."""
    return UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
