"""One small module for each model library.

Each has `read(model)`, which gives a Structure. A booster library's also has `load(path, options)`, `adopt(model)`,
which wraps a model that lacks scikit-learn's interface, `categories(model, names)`, and perhaps
`check_inputs(model, features)`.
"""

import importlib
from typing import Any

# By the package that a model's class comes from.
MODULES = {"sklearn": "scikit_learn", "xgboost": "xgboost", "lightgbm": "lightgbm", "catboost": "catboost"}


def library_of(model: Any) -> Any:
    # A subclass may predict in its own way, so only the libraries' own classes count.
    package = type(model).__module__.partition(".")[0]
    return importlib.import_module(f"{__name__}.{MODULES[package]}") if package in MODULES else None
