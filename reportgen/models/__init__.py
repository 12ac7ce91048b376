"""The only part that knows a model library."""
