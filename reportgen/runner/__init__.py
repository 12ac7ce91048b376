"""Turns a spec into a run folder."""
