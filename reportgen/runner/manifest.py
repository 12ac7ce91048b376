"""What went into a run."""

import json
import platform
from contextlib import suppress
from importlib import metadata
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from reportgen.core.assets import TEMPLATES
from reportgen.core.hashing import bytes_hash, file_hash
from reportgen.models.function import split_reference
from reportgen.runner.preparation import Live, Prepared

FORMAT_VERSION = 1
LIBRARIES = [
    *("reportgen", "numpy", "pandas", "scikit-learn", "skops", "numba", "babel", "jinja2", "weasyprint"),
    *("xgboost", "lightgbm", "catboost", "onnxruntime"),
]


def describe_inputs(prepared: Prepared, live: Live) -> dict[str, Any]:
    """Two runs with the same inputs and date give the same outputs."""
    subject, batch = prepared.job.subject, prepared.applicants
    spec, model, case_file = subject.spec, subject.spec.model, subject.spec.reports.case_file
    files = {
        "model": split_reference(model.python)[0] if model.python else model.path,
        "training_data": model.fit.data.path if model.fit else None,
        "background": spec.background.path,
        "applicants": spec.applicants.path,
        **{f"background {name}": own.path for name, own in (case_file.backgrounds if case_file else {}).items()},
    }
    replaced = {*live.tables, *(["model", "training_data"] if live.model is not None else [])}
    # Where the files are changes nothing, and their contents are hashed.
    settings = json.dumps(
        spec.model_dump(), default=lambda value: value.name if isinstance(value, Path) else str(value)
    )
    templates = sorted(path for path in TEMPLATES.rglob("*") if path.is_file())
    levels = to_json([feature.levels for feature in subject.features], fallback=str)
    return {
        **({"spec": _file(spec.origin.path)} if spec.origin.path else {}),
        **{name: _file(path) for name, path in files.items() if path and name not in replaced},
        "settings": {"sha256": bytes_hash(settings.encode())},
        "templates": {"sha256": bytes_hash("".join(map(file_hash, templates)).encode())},
        "look": {"sha256": bytes_hash(repr(prepared.job.look).encode())},
        # These also tell apart live models and DataFrames, which have no file.
        "scored_background": {
            "sha256": bytes_hash(subject.background.tobytes() + subject.background_outputs.tobytes())
        },
        "applicant_values": {
            "sha256": bytes_hash(batch.rows.tobytes() + levels + to_json([batch.ids, batch.particulars]))
        },
    }


def library_versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions


def _file(path: Path) -> dict[str, str]:
    return {"file": path.name, "sha256": file_hash(path)}
