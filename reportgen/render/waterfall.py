"""Where a waterfall's bars go, in percent of its width."""

from typing import Any

MARGIN = 4
THINNEST_BAR = 0.4


def place_waterfall(steps: list[dict[str, Any]], cutoff: float | None) -> dict[str, Any]:
    points = [step["end"] for step in steps] + ([] if cutoff is None else [cutoff])
    low, high = min(points), max(points)

    def position(value: float) -> float:
        return round(MARGIN + (100 - 2 * MARGIN) * ((value - low) / (high - low) if high > low else 0.5), 2)

    placed = []
    for step in steps:
        left, right = sorted([position(step["begin"]), position(step["end"])])
        placed.append(step | {"left": left, "width": round(max(right - left, THINNEST_BAR), 2)})
    return {"steps": placed, "cutoff": None if cutoff is None else position(cutoff)}
