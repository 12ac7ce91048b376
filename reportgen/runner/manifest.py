"""What went into a run and what came out. The outputs come last, one to a line, so that they can be streamed."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from reportgen.core.hashing import bytes_hash, file_hash
from reportgen.core.table_options import TableOptions
from reportgen.models.function import split_reference
from reportgen.runner.installation import templates_hash
from reportgen.runner.live import Live
from reportgen.runner.prepared import Prepared
from reportgen.spec.schema import Spec

FORMAT_VERSION = 1
_OUTPUTS = b'  "outputs": {\n'

# A file's name within the folder, and its hash.
Output = tuple[str, str]


def describe_files(spec: Spec, live: Live) -> dict[str, dict[str, str]]:
    """Those that are there, and for which no live object stands in."""
    model, case_file = spec.model, spec.reports.case_file
    files = {
        "spec": spec.origin.path,
        "model": split_reference(model.python)[0] if model.python else model.path,
        "training_data": model.fit.data.path if model.fit else None,
        "background": spec.background.path,
        "applicants": spec.applicants.path,
        **{f"audit.{name}": own.path for name, own in spec.audit if isinstance(own, TableOptions) and spec.is_audited},
        **{f"background {name}": own.path for name, own in (case_file.backgrounds if case_file else {}).items()},
    }
    replaced = {*live.tables, *(["model", "training_data"] if live.model is not None else [])}
    return {name: _file(path) for name, path in files.items() if path and name not in replaced and path.is_file()}


def describe_inputs(prepared: Prepared, live: Live) -> dict[str, Any]:
    """Two runs with the same inputs and date give the same outputs."""
    subject, spec = prepared.job.subject, prepared.job.spec
    # Where the files are changes nothing, and their contents are hashed.
    settings = json.dumps(
        spec.model_dump(exclude_unset=True), default=lambda value: value.name if isinstance(value, Path) else str(value)
    )
    levels = to_json([feature.levels for feature in subject.features], fallback=str)
    audit_data = live.tables.get("audit.data")
    is_beyond_file = "applicants" in live.tables or prepared.applicants.has_images
    return {
        **describe_files(spec, live),
        "settings": {"sha256": bytes_hash(settings.encode())},
        "templates": {"sha256": templates_hash()},
        "look": {"sha256": bytes_hash(repr(prepared.job.look).encode())},
        # These also tell apart live models, DataFrames and images, which have no one file.
        "scored_background": {
            "sha256": bytes_hash(subject.background.tobytes() + levels + subject.background_outputs.tobytes())
        },
        **({"applicant_values": {"sha256": _values_hash(prepared)}} if is_beyond_file else {}),
        **({} if audit_data is None else {"audit_values": {"sha256": bytes_hash(audit_data.to_csv().encode())}}),
    }


def _values_hash(prepared: Prepared) -> str:
    digest = hashlib.sha256()
    for _, batch in prepared.with_applicants(most=None).applicants.batches():
        digest.update(batch.rows.tobytes())
        digest.update(to_json([batch.ids, batch.particulars, batch.levels, list(batch.problems)], fallback=str))
    return digest.hexdigest()


def _file(path: Path) -> dict[str, str]:
    return {"file": path.name, "sha256": file_hash(path)}


def manifest_lines(summary: dict[str, Any], outputs: Iterable[Output]) -> Iterator[bytes]:
    yield json.dumps(summary, indent=2, ensure_ascii=False).encode().removesuffix(b"\n}") + b",\n" + _OUTPUTS
    before = b""
    for name, sha in outputs:
        yield before + b"    " + to_json(name) + b": " + to_json(sha)
        before = b",\n"
    yield b"\n  }\n}\n"


def read_summary(path: Path) -> dict[str, Any]:
    """All of a manifest but its outputs."""
    with path.open("rb") as lines:
        return {key: value for key, value in _read_top(lines).items() if key != "outputs"}


def read_outputs(path: Path) -> Iterator[Output]:
    with path.open("rb") as lines:
        yield from _read_top(lines)["outputs"].items()
        for line in lines:
            if line.startswith(b'    "'):
                yield from json.loads(b"{%s}" % line.rstrip(b",\n")).items()


def _read_top(lines: Iterator[bytes]) -> dict[str, Any]:
    top = []
    for line in lines:
        top.append(line + b"}}" * (line == _OUTPUTS))
        if line == _OUTPUTS:
            break
    return dict(json.loads(b"".join(top)))
