"""Scores mixes of rows from a model's neutral form, without the model."""
