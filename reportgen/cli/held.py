"""Held applicants, as a log may show them."""

from collections.abc import Sequence

from reportgen.cli.terminal import say
from reportgen.data.header import UNEVEN


def loggable_id(applicant_id: str, problem: str) -> str:
    """Where a row's cells have slipped, its id may be part of a name or an address."""
    return "" if UNEVEN in problem else applicant_id


def show_held(held: Sequence[tuple[str, str]], total: int, most: int = 10) -> None:
    for applicant_id, problem in held[:most]:
        who = loggable_id(applicant_id, problem)
        say(f"  {who}: {problem}" if who else f"  {problem}", colour="yellow")
    if total > most:
        say(f"  … and {total - most:,} more.")
