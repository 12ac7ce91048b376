"""Worded content in, HTML and PDF out."""
