"""YAML in, a validated Spec out."""
