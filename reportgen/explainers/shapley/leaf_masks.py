"""The margins of mixed rows, from bitsets of leaves.

For a row and a player, a mask holds the leaves that the player's values do not rule out. A mix of two rows reaches
the leaves in the AND of its players' masks, one in each tree. A word holds up to 64 leaves of one tree.
"""

from functools import cached_property

import numpy as np

from reportgen.core.features import Flags, Floats, Integers
from reportgen.core.kernels import count_ones, kernel, trailing_zeros
from reportgen.core.trees import Tests, Trees, goes_left
from reportgen.explainers.shapley.leaf_values import Words, add_up_subsets
from reportgen.explainers.shapley.tree_paths import trace

MOST_WORDS = 2**25
ALL = ~np.uint64(0)


class LeafMasks:
    def __init__(self, trees: Trees, margins: int, background: Floats, players: Integers, count: int) -> None:
        """`background` is encoded, and `players` has the player of each of its columns."""
        self.trees = trees
        self.count = count
        self.background = background
        self._recent: dict[bytes, Words] = {}
        by_margin = np.argsort(trees.margin, kind="stable")
        paths = trace(trees, trees.roots[by_margin], players)

        is_leaf = trees.column[paths.node] < 0
        leaves_before = np.r_[0, np.cumsum(is_leaf)]
        first_words = np.r_[0, np.cumsum(-(-np.diff(leaves_before[paths.first_steps]) // 64))]
        self.margin_words = first_words[np.searchsorted(trees.margin[by_margin], np.arange(margins + 1))]
        padding = 64 * first_words[:-1] - leaves_before[paths.first_steps[:-1]]
        first_bits = leaves_before[:-1] + np.repeat(padding, np.diff(paths.first_steps))
        # An empty word looks up its 65th value, which is 0.
        self.leaf_values = np.zeros((first_words[-1], 65))
        self.leaf_values[np.divmod(first_bits[is_leaf], 64)] = trees.value[paths.node[is_leaf]]
        self.real_leaves = np.zeros(first_words[-1], dtype=np.uint64)
        np.bitwise_or.at(self.real_leaves, first_bits[is_leaf] // 64, 1 << (first_bits[is_leaf] % 64).astype(np.uint64))

        # The leaves below a node are consecutive: (node, first bit, first bit on its right, end), by player.
        splits = np.flatnonzero(~is_leaf)
        splits = splits[np.argsort(players[trees.column[paths.node[splits]]], kind="stable")]
        nodes, right, last = paths.node[splits], paths.end[splits + 1], paths.end[splits] - 1
        self.splits = np.column_stack([nodes, first_bits[splits], first_bits[right], first_bits[last] + 1])
        self.first_splits = np.searchsorted(players[trees.column[nodes]], np.arange(count + 1))

        # Rows that no test of a player can tell apart share one mask.
        kinds = [_kinds(trees, background, np.flatnonzero(players == player)) for player in range(count)]
        sizes = [len(examples) for examples, _ in kinds]
        self.examples = np.concatenate([examples for examples, _ in kinds]), np.repeat(np.arange(count), sizes)
        self.index = np.column_stack([kind for _, kind in kinds]) + np.cumsum([0, *sizes[:-1]])
        self.is_possible = sum(sizes) * len(self.real_leaves) <= MOST_WORDS

    @cached_property
    def table(self) -> Words:
        return self._masks(self.background, *self.examples)

    def steps(self, own: Floats, rows: Integers, orders: Integers, wanted: Flags) -> Floats:
        """(wanted steps, margins), for one encoded applicant."""
        sums = np.empty((int(wanted.sum()), len(self.margin_words) - 1))
        room = np.full((self.count + 2, len(self.real_leaves)), ALL)
        _walk(
            self._own(own),
            self.table,
            self.index[rows],
            orders,
            wanted,
            self.leaf_values,
            self.margin_words,
            room,
            sums,
        )
        return sums

    def coalitions(self, own: Floats, rows: Integers, playing: Integers) -> Floats:
        """(pairs, 2^k, margins), for one encoded applicant and the k players of each pair."""
        sums = np.zeros((len(rows), len(self.margin_words) - 1, 2 ** playing.shape[1]))
        room = np.empty((3, max(self.count, len(self.real_leaves))), dtype=np.uint64)
        _subsets(self._own(own), self.table, self.index[rows], playing, self.leaf_values, self.margin_words, room, sums)
        return sums.transpose(0, 2, 1)

    def _own(self, own: Floats) -> Words:
        # An applicant comes back in each round of sampling.
        if (key := own.tobytes()) not in self._recent:
            if len(self._recent) * self.count * len(self.real_leaves) > MOST_WORDS // 8:
                self._recent.clear()
            self._recent[key] = self._masks(own[None], np.zeros(self.count, dtype=np.int64), np.arange(self.count))
        return self._recent[key]

    def _masks(self, encoded: Floats, rows: Integers, players: Integers) -> Words:
        masks = np.tile(self.real_leaves, (len(rows), 1))
        _rule_out(self.trees.tests, self.splits, self.first_splits, self.trees.cells(encoded), rows, players, masks)
        return masks


def _kinds(trees: Trees, background: Floats, columns: Integers) -> tuple[Integers, Integers]:
    """An example row of each kind, and the kind of each row."""
    kind = np.zeros(len(background), dtype=np.int64)
    for column in columns:
        on_column, cells = trees.column == column, background[:, column]
        if (trees.tests.subset[on_column] < 0).all():
            cells = np.where(np.isnan(cells), -1, np.searchsorted(np.sort(trees.threshold[on_column]), cells))
        ranks = np.unique(cells, return_inverse=True)[1]
        kind = np.unique(kind * len(background) + ranks, return_inverse=True)[1]
    return np.unique(kind, return_index=True)[1], kind


@kernel
def _rule_out(
    tests: Tests,
    splits: Integers,
    first_splits: Integers,
    cells: Floats,
    rows: Integers,
    players: Integers,
    masks: Words,
) -> None:
    for mask in range(len(masks)):
        for split in range(first_splits[players[mask]], first_splits[players[mask] + 1]):
            node = splits[split, 0]
            side = 2 if goes_left(tests, node, cells[tests.column[node], rows[mask]]) else 1
            low, high = splits[split, side], splits[split, side + 1]
            while low < high:
                width = min(high - low, 64 - low % 64)
                masks[mask, low // 64] &= ~(ALL >> np.uint64(64 - width) << np.uint64(low % 64))
                low += width


@kernel
def _walk(
    own: Words,
    table: Words,
    others: Integers,
    orders: Integers,
    wanted: Flags,
    leaf_values: Floats,
    margin_words: Integers,
    room: Words,
    sums: Floats,
) -> None:
    (players, words), found = own.shape, 0
    # What the players still to move allow, and what those who have moved do.
    ahead, behind = room[1:], room[0]
    for walk in range(len(orders)):
        for step in range(players - 1, 0, -1):
            other, later, here = table[others[walk, orders[walk, step]]], ahead[step + 1], ahead[step]
            for word in range(words):
                here[word] = later[word] & other[word]
        behind[:] = ALL
        for step in range(players - 1):
            mine, here = own[orders[walk, step]], ahead[step + 1]
            for word in range(words):
                behind[word] &= mine[word]
            if wanted[walk, step]:
                for margin in range(len(margin_words) - 1):
                    total = 0.0
                    for word in range(np.uint64(margin_words[margin]), np.uint64(margin_words[margin + 1])):
                        total += leaf_values[word, trailing_zeros(behind[word] & here[word])]
                    sums[found, margin] = total
                found += 1


@kernel
def _subsets(
    own: Words,
    table: Words,
    others: Integers,
    playing: Integers,
    leaf_values: Floats,
    margin_words: Integers,
    room: Words,
    sums: Floats,
) -> None:
    """Each leaf that some mix reaches adds its Möbius coefficients, and one subset-sum transform gives all mixes."""
    (players, words), size, one = own.shape, playing.shape[1], np.uint64(1)
    reachable, mine, theirs = room[0], room[1], room[2]
    for pair in range(len(others)):
        reachable[:] = ALL
        for player in range(players):
            other = table[others[pair, player]]
            for word in range(words):
                reachable[word] &= own[player, word] | other[word]
        for margin in range(len(margin_words) - 1):
            total = sums[pair, margin]
            for word in range(margin_words[margin], margin_words[margin + 1]):
                for bit in range(size):
                    player = playing[pair, bit]
                    mine[bit], theirs[bit] = ~own[player, word], ~table[others[pair, player], word]
                leaves = reachable[word]
                while leaves:
                    leaf, present, absent = trailing_zeros(leaves), np.uint64(0), np.uint64(0)
                    leaves &= leaves - one
                    for bit in range(size):
                        present |= (theirs[bit] >> leaf & one) << np.uint64(bit)
                        absent |= (mine[bit] >> leaf & one) << np.uint64(bit)
                    # Subsets of the players who must be absent, in rising order, with the sign of their size.
                    some = np.uint64(0)
                    while True:
                        total[present | some] += (
                            -leaf_values[word, leaf] if count_ones(some) & 1 else leaf_values[word, leaf]
                        )
                        some = (some - absent) & absent
                        if not some:
                            break
            add_up_subsets(total, 1)
