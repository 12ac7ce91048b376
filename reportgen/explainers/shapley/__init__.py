"""Shapley values: the game, and the ways to solve it."""
