"""A whole run, from a prepared spec to a complete folder."""

import datetime
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from reportgen.audit.verdicts import Verdict
from reportgen.core.problems import InputError, Problem, blaming, listing
from reportgen.core.record import Record
from reportgen.render.html import render_html
from reportgen.runner.auditing import check_audit_inputs, make_audit, waiver_date
from reportgen.runner.chunks import ChunkWorker, chunk_size
from reportgen.runner.completion import complete
from reportgen.runner.exports import read_records
from reportgen.runner.folder import MANIFEST, RECORDS, RunFolder
from reportgen.runner.installation import library_versions
from reportgen.runner.journal import Journal
from reportgen.runner.live import Live
from reportgen.runner.manifest import FORMAT_VERSION, Output, describe_inputs, read_outputs, read_summary
from reportgen.runner.preparation import SpecSource, prepare
from reportgen.runner.prepared import Prepared
from reportgen.runner.workers import Workers, WorkOptions

# Called with the applicants done so far, and their total.
Progress = Callable[[int, int], None]
_KEPT_ON_RESUMING = ("date", "waivers_as_of")


@dataclass(frozen=True, repr=False)
class Run:
    """A complete run folder."""

    out: Path
    # The manifest without its list of outputs, which may be very long.
    summary: dict[str, Any]

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return dict(json.loads((self.out / MANIFEST).read_bytes()))

    @property
    def counts(self) -> dict[str, int]:
        return dict(self.summary["counts"])

    @property
    def gates(self) -> list[Verdict]:
        return [Verdict.from_json(gate) for gate in self.summary.get("gates", [])]

    def outputs(self) -> Iterator[Output]:
        return read_outputs(self.out / MANIFEST)

    @property
    def records(self) -> list[Record]:
        return list(self)

    @property
    def held(self) -> list[Record]:
        return self.first_held(self.counts["held"])

    def first_held(self, most: int) -> list[Record]:
        with (self.out / RECORDS).open("rb") as lines:
            # Within text a quotation mark is escaped, so only a key can match.
            records = (json.loads(line) for line in lines if b'"status":"held"' in line)
            return list(islice((own for own in records if own["status"] == "held"), min(most, self.counts["held"])))

    def __iter__(self) -> Iterator[Record]:
        return read_records(self.out / RECORDS)

    def __repr__(self) -> str:
        return f"<Run in {self.out}: {', '.join(f'{count:,} {what}' for what, count in self.counts.items())}>"

    def _repr_html_(self) -> str:
        return render_html("notebook_run", {"out": str(self.out), "counts": self.counts, "held": self.first_held(10)})


def open_run(out: Path) -> Run:
    def refusal(cause: str, remedy: str) -> InputError:
        return InputError(Problem(cause, remedy, file=str(out)))

    if not (out / MANIFEST).is_file():
        raise refusal(f"There is no {MANIFEST} here.", "Name a folder that `reportgen run` wrote.")
    with blaming("It is not a run's manifest.", file=str(out / MANIFEST)):
        summary = read_summary(out / MANIFEST)
        if summary["format_version"] > FORMAT_VERSION:
            raise refusal(f"The run has format version {summary['format_version']}.", "Upgrade reportgen.")
        if summary["status"] != "complete":
            raise refusal("The run is unfinished.", "Run the same command again, which resumes it.")
    return Run(out, summary)


def execute(
    spec: SpecSource,
    out: Path,
    live: Live,
    work: WorkOptions,
    *,
    first: int | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Run:
    if first is not None and first < 1:
        raise InputError(Problem(f"first must be at least 1, but got {first}."))
    folder = RunFolder(out)
    with Workers(work) as workers:
        prepared = prepare(spec, live).with_applicants(most=first)
        workers.warm_up(prepared)
        identity = {
            "format_version": FORMAT_VERSION,
            "inputs": describe_inputs(prepared, live),
            "versions": library_versions(),
        }
        # This reads the whole file, so a fault anywhere in it is found before the folder is touched.
        fresh = _new_summary(prepared) | identity
        check_audit_inputs(prepared, live)
        # One thread here as in a worker, since the number of threads can change a sum's last bits.
        with folder.locked(), threadpool_limits(1):
            summary = _open(folder, fresh, overwrite)
            if summary["status"] != "complete" or not folder.holds(folder.outputs()):
                summary = _finish(
                    folder, summary, fresh, prepared, live, workers, progress or (lambda done, total: None)
                )
            folder.tidy()
    return Run(out, summary)


def _finish(
    folder: RunFolder,
    found: dict[str, Any],
    fresh: dict[str, Any],
    prepared: Prepared,
    live: Live,
    workers: Workers,
    report: Progress,
) -> dict[str, Any]:
    """Makes what the folder lacks. `found` is its summary, which is `fresh` itself for a new run."""
    folder.refuse_strangers()
    prepared = prepared.with_applicants(today=datetime.date.fromisoformat(found["date"]))
    with Journal(folder) as journal:
        if found["status"] == "complete":
            journal.reopen(prepared.job)
        summary = fresh | {key: found[key] for key in _KEPT_ON_RESUMING if key in found}
        folder.write_manifest(summary)
        audit = make_audit(prepared, live, summary)
        audit_files = [folder.write(*file) for file in audit.files.items()]
        worker = ChunkWorker(prepared.job, prepared.applicants.today, audit.withholds_letters)
        _explain(prepared, worker, journal, workers, found is not fresh, report)
        return complete(journal, prepared.job, summary | audit.summary, audit_files)


def _new_summary(prepared: Prepared) -> dict[str, Any]:
    spec = prepared.job.spec
    return {
        "generator": "reportgen",
        "status": "unfinished",
        "name": spec.name,
        "date": prepared.applicants.today.isoformat(),
        **({"waivers_as_of": waiver_date(spec, prepared.applicants.today).isoformat()} if spec.is_audited else {}),
        "seed": spec.seed,
        "spec_path": spec.origin.path and spec.origin.path.as_posix(),
        "applicants": len(prepared.applicants),
        "model": prepared.job.subject.model.source.description,
        **({"cautions": cautions} if (cautions := prepared.job.cautions()) else {}),
    }


def _open(folder: RunFolder, fresh: dict[str, Any], overwrite: bool) -> dict[str, Any]:
    """The summary of the run to resume, or else the fresh one."""
    if earlier := folder.earlier_summary():
        changed = _changes(earlier, fresh)
        shortfall = fresh["applicants"] - earlier.get("applicants", 0)
        if not overwrite and (changed or shortfall < 0):
            cause = "The folder holds a run of more applicants."
            if changed:
                cause = (
                    f"The folder holds a run of another spec, model, data or version. These differ: {listing(changed)}."
                )
            raise folder.refusal(cause, "Choose another folder, or replace that run with --overwrite.")
        if not overwrite and not shortfall:
            return earlier
        # A trial on the first few applicants gives way to a longer run of the same inputs.
        folder.refuse_strangers()
        folder.clear()
    folder.tidy()
    folder.write_manifest(fresh)
    return fresh


def _changes(earlier: dict[str, Any], fresh: dict[str, Any]) -> list[str]:
    """The inputs and libraries that differ, by their names in the manifest."""
    then, now = (
        {"format_version": own.get("format_version"), **own.get("inputs", {}), **own.get("versions", {})}
        for own in (earlier, fresh)
    )
    return [name for name in now | then if then.get(name) != now.get(name)]


def _explain(
    prepared: Prepared, worker: ChunkWorker, journal: Journal, workers: Workers, is_resumed: bool, report: Progress
) -> None:
    total, size = len(prepared.applicants), chunk_size(prepared.job)
    sizes = [min(size, total - start) for start in range(0, total, size) if journal.lacks(start // size)]
    done = total - sum(sizes)
    report(done, total)
    for finished in workers.finish(worker, prepared.chunks(journal.lacks), len(sizes), is_wary=is_resumed):
        journal.keep(finished)
        done += finished.tally.counts["applicants"]
        report(done, total)
