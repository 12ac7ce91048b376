"""Checks that a run folder is as it was written, and that its inputs still give it."""

import datetime
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from reportgen.core.hashing import file_hash
from reportgen.core.problems import InputError, Problem
from reportgen.runner.folder import INDEX, MANIFEST, RECORDS
from reportgen.runner.installation import library_versions
from reportgen.runner.live import Live
from reportgen.runner.manifest import describe_files, describe_inputs
from reportgen.runner.preparation import SpecSource, prepare
from reportgen.runner.replay import Replay
from reportgen.runner.run import Progress, Run, open_run
from reportgen.runner.workers import WorkOptions
from reportgen.spec.loading import salvage_spec

# Folders get these from the programs that show them.
_CLUTTER = {".DS_Store", "Thumbs.db", "desktop.ini"}


@dataclass
class Verification:
    """True if nothing differs."""

    applicants: int
    files_checked: int = 0
    records_replayed: int = 0
    differences: list[Problem] = field(default_factory=list)
    # What has changed without being a difference in itself, such as a library's version.
    notes: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return not self.differences


def verify(
    out: Path, spec: SpecSource | None, live: Live, work: WorkOptions, sample: int | None, progress: Progress
) -> Verification:
    """`sample` is the least number of applicants to replay: None for all, and 0 for hashes alone."""
    run = open_run(out)
    hashes = dict(run.manifest["outputs"])
    result = Verification(run.summary["applicants"], len(hashes), differences=list(_altered_files(out, hashes)))
    if sample == 0 or not (out / RECORDS).is_file():
        return result
    try:
        source = spec or _find_spec(run)
        # Before the model is loaded, so that code which has been changed does not run.
        if changed := list(_changed_files(run.summary["inputs"], describe_files(salvage_spec(source)[0], live))):
            result.differences += changed
            result.notes.append("The run was not replayed, since its inputs have changed.")
            return result
        prepared = prepare(source, live)
    except InputError as error:
        if result:
            raise
        result.notes.append(f"The run was not replayed. {error}")
        return result
    date = datetime.date.fromisoformat(run.summary["date"])
    prepared = prepared.with_applicants(most=run.summary["applicants"], today=date)
    result.notes += _changed_software(run.summary, describe_inputs(prepared, live))
    with threadpool_limits(1):
        result.records_replayed = Replay(run, hashes, prepared, live, result.differences).compare(
            work, sample, progress
        )
    return result


def _altered_files(out: Path, hashes: dict[str, str]) -> Iterator[Problem]:
    # Only files that are really in the folder are opened, whatever an edited manifest may name.
    present = {
        path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_file() and path.name not in _CLUTTER
    }
    for name, sha in hashes.items():
        if name not in present:
            yield Problem("It is missing.", file=name)
        elif file_hash(out / name) != sha:
            yield Problem("It was altered: its hash is not the manifest's.", file=name)
    for name in sorted({RECORDS, INDEX} - present - hashes.keys()):
        yield Problem("It is missing, and has been taken out of the manifest.", file=name)
    for name in sorted(present - hashes.keys() - {MANIFEST}):
        yield Problem("It was added: the run did not write it.", file=name)


def _find_spec(run: Run) -> Path:
    """As it was typed, from here or from a folder above the run's."""
    if not (typed := run.summary.get("spec_path")):
        cause, remedy = "The run's spec was no file.", "Replay it with reportgen.verify, which takes the same objects."
        raise InputError(Problem(cause, f"{remedy} Or check hashes alone, with --sample 0.", file=str(run.out)))
    folders = [Path(), *run.out.resolve().parents]
    found = [path for name in (typed, Path(typed).name) for folder in folders if (path := folder / name).is_file()]
    if not found:
        remedy = "Name it with --spec, or check hashes alone, with --sample 0."
        raise InputError(Problem(f"The run's spec, {typed}, is not to be found.", remedy, file=str(run.out)))
    return max(found, key=lambda path: file_hash(path) == run.summary["inputs"]["spec"]["sha256"])


def _changed_files(then: dict[str, dict[str, str]], now: dict[str, dict[str, str]]) -> Iterator[Problem]:
    for name, own in then.items():
        if "file" in own and now.get(name, {}).get("sha256") != own["sha256"]:
            fault = "has changed since the run" if name in now else "is no longer where the spec says"
            yield Problem(f"This input ({name}) {fault}.", file=own["file"])


def _changed_software(summary: dict[str, Any], inputs: dict[str, Any]) -> Iterator[str]:
    for name, what in [("templates", "The shipped templates have"), ("look", "The lender's own look has")]:
        if inputs[name] != summary["inputs"][name]:
            yield f"{what} changed."
    versions = library_versions()
    for name, then in summary["versions"].items():
        if versions.get(name) != then:
            yield f"The run used {name} {then}, and this is {versions.get(name, 'not installed')}."
