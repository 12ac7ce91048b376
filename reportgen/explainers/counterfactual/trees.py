"""The exact optimum for a tree ensemble.

With all but a few features fixed, the ensemble is a sum of boxes on a small grid, which prefix sums evaluate whole.
A part of the grid is skipped if even its best leaves fall short.
The grids reach only as far as a price allows, and the price is raised until there are options.
"""

import numpy as np

from reportgen.core.features import Floats, Integers
from reportgen.explainers.counterfactual.moves import Space
from reportgen.explainers.counterfactual.separable import Level, Separable
from reportgen.explainers.counterfactual.shortlist import Shortlist
from reportgen.explainers.counterfactual.tree_boxes import Grids, Room, search_boxes
from reportgen.explainers.forms.leaf_bits import LeafBits

# In boxes, each of which takes some microseconds.
WORK_FOR_PROOF = 3_000_000
WORK_FOR_FURTHER_OPTIONS = 10_000
GROWTH = 1.5


def solve_trees(space: Space, parts: Separable, bits: LeafBits, level: Level, found: Shortlist) -> None:
    grids, starts = _grids(space, parts, bits, level.sign)
    cheapest = np.minimum.reduceat(grids.costs, starts[:-1])
    dearest = np.maximum.reduceat(np.where(np.isfinite(grids.costs), grids.costs, 0), starts[:-1])
    subsets = parts.subsets[~parts.subsets[:, np.isinf(cheapest)].any(axis=1)]
    floors, tops = subsets @ np.nan_to_num(cheapest, posinf=0), subsets @ dearest
    price, work, sizes = max(0.25, GROWTH * floors.min(initial=0)), 0, subsets.sum(axis=1)
    allowance = WORK_FOR_PROOF
    while found.searched_below < np.inf and len(found.options()) < found.wanted:
        for size in np.unique(sizes).tolist():
            ceilings = np.minimum(found.ceilings(subsets), price)
            # A set that was searched to its end at a lower price needs no second look.
            due = np.flatnonzero((sizes == size) & (floors < ceilings) & (tops >= found.searched_below))
            axes = np.nonzero(subsets[due])[1].reshape(-1, size).copy()
            windows = _windows(grids.costs, starts, axes, (ceilings[due] - floors[due])[:, None] + cheapest[axes])
            prices, chosen, room = ceilings[due], np.full(axes.shape, -1), Room.of(bits.words, size)
            work += search_boxes(grids, axes, windows, level.least, room, allowance - work, prices, chosen)
            for at in np.flatnonzero(chosen[:, 0] >= 0).tolist():
                found.add(float(prices[at]), parts.point(space, grids.kept[0, chosen[at]]))
            if work > allowance:
                return
        found.searched_below = price if price <= tops.max(initial=0) else np.inf
        allowance = min(allowance, work + WORK_FOR_FURTHER_OPTIONS) if found.best else allowance
        price *= GROWTH


def _grids(space: Space, parts: Separable, bits: LeafBits, sign: int) -> tuple[Grids, Integers]:
    count, total = len(space.axes), len(parts.costs)
    axis_of = np.repeat(np.arange(count), space.sizes)
    masks = bits.masks(parts.encoded, np.r_[np.arange(total), 0], np.r_[axis_of, count])
    masks[:-1] &= masks[-1]
    homes = parts.starts[:-1] + space.home
    # Of a run of values that reach the same leaves, stretched or not, only the cheapest matters.
    kind = np.cumsum(np.r_[True, (masks[1:total] != masks[: total - 1]).any(axis=1) | (np.diff(axis_of) > 0)])
    run = np.cumsum(np.r_[True, np.diff(np.vstack([kind, kind[parts.further]]), axis=1).any(axis=0)])
    by_cost = np.lexsort([parts.costs, run])
    kept = by_cost[np.r_[True, np.diff(run[by_cost]) > 0]]
    costs = parts.costs[kept]
    if not space.setting.rules:
        # Nor does a change that the trees cannot feel.
        costs[(np.vstack([kind[kept], kind[parts.further[:, kept]]]) == kind[homes[axis_of[kept]]]).all(axis=0)] = (
            np.inf
        )

    flips = (masks[kept[1:]] ^ masks[kept[:-1]]) * (np.diff(axis_of[kept]) == 0)[:, None]
    value, word = np.nonzero(flips)
    which, bit = np.nonzero(np.unpackbits(flips[value, word].view(np.uint8).reshape(-1, 8), axis=1, bitorder="little"))
    leaves = 64 * word[which] + bit
    first_edges = np.r_[0, np.cumsum(np.bincount(leaves, minlength=64 * bits.words))]
    edges = value[which][np.argsort(leaves, kind="stable")] + 1
    grids = Grids(
        masks,
        homes,
        np.vstack([kept, parts.further[:, kept]]),
        costs,
        first_edges,
        edges,
        sign * bits.values,
        np.where(bits.is_whole_tree, -np.inf, 0),
    )
    return grids, np.searchsorted(axis_of[kept], np.arange(count + 1))


def _windows(costs: Floats, starts: Integers, axes: Integers, spare: Floats) -> Integers:
    """For each of these axes, the span of values that cost less than its spare price."""
    lows, highs = np.empty_like(axes), np.empty_like(axes)
    for axis in np.unique(axes).tolist():
        own, where = costs[starts[axis] : starts[axis + 1]], axes == axis
        lows[where] = starts[axis] + np.searchsorted(-np.minimum.accumulate(own), -spare[where])
        highs[where] = starts[axis + 1] - np.searchsorted(-np.minimum.accumulate(own[::-1]), -spare[where])
    return np.stack([lows, np.maximum(highs, lows)])
