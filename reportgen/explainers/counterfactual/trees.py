"""The exact optimum for a tree ensemble.

With all but a few features fixed, the ensemble is a sum of boxes on a small grid, which prefix sums evaluate whole.
The grids reach only as far as a price allows, and the price is raised until there are options.
"""

from typing import NamedTuple

import numpy as np

from reportgen.core.features import Floats, Integers
from reportgen.core.kernels import Words, kernel, trailing_zeros
from reportgen.explainers.counterfactual.moves import Space
from reportgen.explainers.counterfactual.separable import Level, Separable
from reportgen.explainers.counterfactual.shortlist import Shortlist
from reportgen.explainers.forms.leaf_bits import ALL, LeafBits

# In grid cells, of which a second does a few hundred million.
MOST_CELLS = 2**23
WORK_FOR_PROOF = 4e9
WORK_FOR_FURTHER_OPTIONS = 2e6
MANY_SETS = 150
GROWTH = 1.4


class Grids(NamedTuple):
    """The values that the trees can tell apart, of all axes end to end."""

    masks: Words  # by value of `Separable`, and then that of the features that never move
    homes: Integers  # by axis: the mask of the applicant's own value
    kept: Integers  # (1 + stretches, kept values): their masks
    costs: Floats
    # Where a leaf begins or ceases to be reached, from one kept value to the next.
    first_edges: Integers  # by leaf
    edges: Integers  # the kept value
    leaf_values: Floats
    # The least that a word can add: nothing, if its tree has other words.
    word_floors: Floats


def solve_trees(space: Space, parts: Separable, bits: LeafBits, level: Level, found: Shortlist) -> None:
    grids, starts = _grids(space, parts, bits, level.sign)
    cheapest = np.minimum.reduceat(grids.costs, starts[:-1])
    dearest = np.maximum.reduceat(np.where(np.isfinite(grids.costs), grids.costs, 0), starts[:-1])
    subsets = parts.subsets[~parts.subsets[:, np.isinf(cheapest)].any(axis=1)]
    floors, tops = subsets @ np.nan_to_num(cheapest, posinf=0), subsets @ dearest
    room = (
        np.empty((3, MOST_CELLS)),
        np.empty((2, MOST_CELLS), dtype=np.int64),
        np.empty((3, bits.words), dtype=np.uint64),
    )
    price, work = max(0.25, GROWTH * floors.min(initial=0)), 0.0
    sizes = subsets.sum(axis=1)
    while work < (WORK_FOR_FURTHER_OPTIONS if found.best else WORK_FOR_PROOF):
        cleared = price
        for size in np.unique(sizes).tolist():
            # Where sets are many, only the first option is worth a proof.
            cleared = min(cleared, found.cheapest) if (sizes == size).sum() > MANY_SETS else cleared
            ceilings = np.minimum(found.ceilings(subsets), cleared)
            # A set that was solved, or searched to its end, at a lower price needs no second look.
            due = np.flatnonzero((sizes == size) & (floors < ceilings) & (tops >= found.searched_below))
            if not due.size:
                continue
            axes = np.nonzero(subsets[due])[1].reshape(-1, size).copy()
            spare = (ceilings[due] - floors[due])[:, None] + cheapest[axes]
            lows, highs = _windows(grids.costs, starts, axes, spare)
            cells = np.prod(highs - lows, axis=1, dtype=float)
            fits = cells <= MOST_CELLS
            cleared = cleared if fits.all() else found.searched_below
            prices, chosen = ceilings[due][fits], np.full((fits.sum(), size), -1)
            _solve(grids, axes[fits], lows[fits], highs[fits], level.least, *room, prices, chosen)
            work += cells[fits].sum() + 10 * bits.words * len(prices)
            for at in np.flatnonzero(chosen[:, 0] >= 0).tolist():
                found.add(float(prices[at]), parts.point(space, grids.kept[0, chosen[at]]))
        if cleared < price:
            found.searched_below = cleared
            return
        found.searched_below = price if price <= tops.max(initial=0) else np.inf
        if found.searched_below == np.inf or len(found.options()) == found.wanted:
            return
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


def _windows(costs: Floats, starts: Integers, axes: Integers, spare: Floats) -> tuple[Integers, Integers]:
    """For each of these axes, the span of values that cost less than its spare price."""
    lows, highs = np.empty_like(axes), np.empty_like(axes)
    for axis in np.unique(axes).tolist():
        own, where = costs[starts[axis] : starts[axis + 1]], axes == axis
        lows[where] = starts[axis] + np.searchsorted(-np.minimum.accumulate(own), -spare[where])
        highs[where] = starts[axis + 1] - np.searchsorted(-np.minimum.accumulate(own[::-1]), -spare[where])
    return lows, np.maximum(highs, lows)


@kernel
def _narrow(grids: Grids, base: Words, lows: Integers, highs: Integers, reachable: Words, allowed: Words) -> float:
    """Finds the leaves that some point of a grid may reach, and returns the most that they could add up to."""
    for word in range(len(base)):
        reachable[word] = base[word]
    for axis in range(len(lows)):
        allowed[:] = 0
        for value in range(lows[axis], highs[axis]):
            mask = grids.masks[grids.kept[0, value]]
            for word in range(len(base)):
                allowed[word] |= mask[word]
        for word in range(len(base)):
            reachable[word] &= allowed[word]
    total = 0.0
    for word, leaves in enumerate(reachable):
        best = grids.word_floors[word]
        while leaves:
            best = max(best, grids.leaf_values[word, trailing_zeros(leaves)])
            leaves &= leaves - np.uint64(1)
        total += best
    return total


@kernel
def _paint(grids: Grids, base: Words, lows: Integers, highs: Integers, numbers: Floats, places: Integers) -> int:
    """Fills numbers[0] with the sum at every point of a grid, and returns its size. The first axis runs fastest."""
    size, grid, one = 1, numbers[0], np.uint64(1)
    for axis in range(len(lows)):
        size *= highs[axis] - lows[axis]
    grid[:size] = 0
    for word in range(len(base)):
        leaves = base[word]
        while leaves:
            bit = trailing_zeros(leaves)
            leaves &= leaves - one
            leaf = 64 * word + np.int64(bit)
            # The box's corners, built up an axis at a time in two buffers by turns.
            count, stride, turn = 1, 1, 0
            places[0, 0], numbers[1, 0] = 0, grids.leaf_values[word, bit]
            for axis in range(len(lows)):
                is_inside = grids.masks[grids.kept[0, lows[axis]], word] >> bit & one == one
                longer = 0
                for edge in range(grids.first_edges[leaf] - 1, grids.first_edges[leaf + 1]):
                    at = lows[axis] if edge < grids.first_edges[leaf] else grids.edges[edge]
                    if edge >= grids.first_edges[leaf]:
                        if not lows[axis] < at < highs[axis]:
                            continue
                        is_inside = not is_inside
                    elif not is_inside:
                        continue
                    for corner in range(count):
                        places[1 - turn, longer] = places[turn, corner] + (at - lows[axis]) * stride
                        numbers[2 - turn, longer] = numbers[1 + turn, corner] * (1 if is_inside else -1)
                        longer += 1
                count, stride, turn = longer, stride * (highs[axis] - lows[axis]), 1 - turn
                if not count:
                    break
            for corner in range(count):
                grid[places[turn, corner]] += numbers[1 + turn, corner]
    stride = 1
    for axis in range(len(lows)):
        block = stride * (highs[axis] - lows[axis])
        for first in range(0, size, block):
            for at in range(first + stride, first + block, stride):
                here, before = grid[at : at + stride], grid[at - stride : at]
                for cell in range(stride):
                    here[cell] += before[cell]
        stride = block
    return size


@kernel
def _solve(
    grids: Grids,
    axes: Integers,
    lows: Integers,
    highs: Integers,
    least: float,
    numbers: Floats,
    places: Integers,
    room: Words,
    prices: Floats,
    chosen: Integers,
) -> None:
    """For each set of axes, lowers its price to that of its cheapest point that holds, if there is one below it."""
    base = room[0]
    for subset in range(len(axes)):
        base[:] = ALL
        for axis in range(len(grids.homes)):
            is_free = False
            for free in axes[subset]:
                is_free |= free == axis
            home = grids.masks[-1 if is_free else grids.homes[axis]]
            for word in range(len(base)):
                base[word] &= home[word]
        if _narrow(grids, base, lows[subset], highs[subset], room[1], room[2]) < least:
            continue
        point = places[0]
        for cell in range(_paint(grids, room[1], lows[subset], highs[subset], numbers, places)):
            if numbers[0, cell] < least:
                continue
            rest, price = cell, 0.0
            for axis in range(axes.shape[1]):
                rest, offset = divmod(rest, highs[subset, axis] - lows[subset, axis])
                point[axis] = lows[subset, axis] + offset
                price += grids.costs[point[axis]]
            holds = price < prices[subset]
            for stretch in range(1, len(grids.kept)):
                total = 0.0
                for word in range(len(base) * holds):
                    reached = base[word]
                    for axis in range(axes.shape[1]):
                        reached &= grids.masks[grids.kept[stretch, point[axis]], word]
                    total += grids.leaf_values[word, trailing_zeros(reached)]
                holds &= total >= least
            if holds:
                prices[subset] = price
                for axis in range(axes.shape[1]):
                    chosen[subset, axis] = point[axis]
