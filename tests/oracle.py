"""Shapley values straight from the definition. It shares no code with the product."""

from itertools import combinations
from math import factorial

import numpy as np
import pandas as pd


def brute_force(predict, background, applicants, players=None):
    """`predict` takes a DataFrame, and `players` are lists of columns."""
    players = players or [[name] for name in background.columns]
    count = len(players)
    coalitions = [frozenset(c) for size in range(count + 1) for c in combinations(range(count), size)]
    both = pd.concat([background, applicants], ignore_index=True)
    values = np.zeros((len(applicants), count))
    for position in range(len(applicants)):
        mixed = {}
        for player, names in enumerate(players):
            is_in = np.repeat([player in coalition for coalition in coalitions], len(background))
            source = np.where(is_in, len(background) + position, np.tile(np.arange(len(background)), len(coalitions)))
            mixed |= {name: both[name].iloc[source].reset_index(drop=True) for name in names}
        outputs = np.asarray(predict(pd.DataFrame(mixed)[background.columns]), dtype=float)
        worth = dict(zip(coalitions, outputs.reshape(len(coalitions), -1).mean(axis=1), strict=True))
        for coalition in coalitions:
            for player in set(range(count)) - coalition:
                weight = factorial(len(coalition)) * factorial(count - len(coalition) - 1) / factorial(count)
                values[position, player] += weight * (worth[coalition | {player}] - worth[coalition])
    return values
