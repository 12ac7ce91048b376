from collections.abc import Iterator

# The one memory budget: no working array has more cells than this.
CELLS = 2**20


def blocks(count: int, cells_each: int) -> Iterator[slice]:
    step = max(1, CELLS // max(1, cells_each))
    return (slice(start, min(start + step, count)) for start in range(0, count, step))
