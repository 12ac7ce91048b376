"""A whole run, from a prepared spec to a complete folder."""

import datetime
import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from reportgen.core.hashing import file_hash
from reportgen.core.problems import InputError, Problem
from reportgen.core.record import Record
from reportgen.render.html import render_html
from reportgen.runner.chunks import Chunk, ChunkWorker, Tally, chunk_size
from reportgen.runner.exports import REASON_CODES, merged_letters, reason_codes
from reportgen.runner.file_names import file_stems
from reportgen.runner.folder import FITTED_MODEL, INDEX, RECORDS, RunFolder
from reportgen.runner.job import Job
from reportgen.runner.manifest import FORMAT_VERSION, describe_inputs, library_versions
from reportgen.runner.preparation import Live, Prepared, SpecSource, prepare
from reportgen.runner.workers import finish_chunks

# Called with the applicants done so far, and their total.
Progress = Callable[[int, int], None]


@dataclass(frozen=True, repr=False)
class Run:
    """A complete run folder."""

    out: Path
    manifest: dict[str, Any]

    @property
    def counts(self) -> dict[str, int]:
        return dict(self.manifest["counts"])

    @property
    def records(self) -> list[Record]:
        return list(self)

    @property
    def held(self) -> list[Record]:
        return [record for record in self if record["status"] == "held"] if self.counts["held"] else []

    def __iter__(self) -> Iterator[Record]:
        with (self.out / RECORDS).open("rb") as lines:
            yield from map(json.loads, lines)

    def __repr__(self) -> str:
        return f"<Run in {self.out}: {', '.join(f'{count:,} {what}' for what, count in self.counts.items())}>"

    def _repr_html_(self) -> str:
        return render_html("notebook_run", {"out": str(self.out), "counts": self.counts, "held": self.held[:10]})


def execute(
    spec: SpecSource,
    out: Path,
    live: Live,
    *,
    workers: int | None = None,
    first: int | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Run:
    for name, number in {"first": first, "workers": workers}.items():
        if number is not None and number < 1:
            raise InputError(Problem(f"{name} must be at least 1, but got {number}."))
    prepared = prepare(spec, live)
    identity = {
        "format_version": FORMAT_VERSION,
        "inputs": describe_inputs(prepared, live),
        "versions": library_versions(),
    }
    if first:
        prepared = Prepared(prepared.job, prepared.applicants[:first])
    folder = RunFolder(out)
    # One thread here as in a worker, since the number of threads can change a sum's last bits.
    with folder.locked(), threadpool_limits(1):
        manifest = _open(folder, prepared, identity, overwrite)
        if not folder.is_intact(manifest):
            chunks = _cut(prepared)
            worker = ChunkWorker(prepared.job, datetime.date.fromisoformat(manifest["date"]))
            missing = [chunk for chunk in chunks if not folder.has_kept(chunk.number)]
            total = len(prepared.applicants)
            done = total - sum(len(chunk.applicants) for chunk in missing)
            report = progress or (lambda done, total: None)
            report(done, total)
            for finished in finish_chunks(worker, missing, workers):
                folder.keep(finished)
                done += len(chunks[finished.number].applicants)
                report(done, total)
            manifest = _complete(folder, manifest, prepared, folder.gather(len(chunks)))
        folder.tidy()
    return Run(out, manifest)


def _cut(prepared: Prepared) -> list[Chunk]:
    batch, size = prepared.applicants, chunk_size(prepared.job)
    stems = file_stems(batch.ids) if prepared.job.spec.reports.documents else []
    parts = (slice(start, start + size) for start in range(0, len(batch), size))
    return [Chunk(number, batch[part], stems[part]) for number, part in enumerate(parts)]


def _open(folder: RunFolder, prepared: Prepared, identity: dict[str, Any], overwrite: bool) -> dict[str, Any]:
    """The manifest of the run to resume, or of a new one."""
    spec = prepared.job.spec
    if earlier := folder.earlier_manifest():
        is_same = all(earlier.get(key) == value for key, value in identity.items())
        shortfall = len(prepared.applicants) - earlier.get("applicants", 0)
        if not overwrite and (not is_same or shortfall < 0):
            raise folder.refuse_other_run()
        if not overwrite and not shortfall:
            return earlier
        # A trial on the first few applicants gives way to a longer run of the same inputs.
        folder.clear(earlier)
    manifest = {
        "generator": "reportgen",
        "status": "unfinished",
        "name": spec.name,
        "date": (spec.date or datetime.date.today()).isoformat(),
        "seed": spec.seed,
        "applicants": len(prepared.applicants),
        "model": prepared.job.subject.model.source.description,
        **identity,
        "outputs": {FITTED_MODEL: ""} if "training_data" in identity["inputs"] else {},
    }
    folder.write_manifest(manifest)
    return manifest


def _complete(folder: RunFolder, manifest: dict[str, Any], prepared: Prepared, tally: Tally) -> dict[str, Any]:
    job = prepared.job
    outcomes: tuple[str, ...] = ("approved", "declined") if job.cutoff else ("explained",)
    outcomes += ("referred",) if job.referral or tally.counts["referred"] else ()
    counts = {"applicants": len(prepared.applicants)} | {what: tally.counts[what] for what in (*outcomes, "held")}
    counts |= {
        what: tally.counts[what] for what in ["letters", *(["case_files"] if job.spec.reports.case_file else [])]
    }
    shap = _describe_shap(job, tally)
    page = {
        "name": job.spec.name or "Explanations",
        **{key: manifest[key] for key in ("date", "model")},
        "counts": counts,
        "method": shap["summary"],
        "held": tally.held,
        "letters": tally.listed,
    }
    folder.write(INDEX, render_html("index", page, job.look).encode())
    own_files = [RECORDS, INDEX]
    records = Run(folder.path, manifest)
    if job.spec.reports.reason_codes:
        folder.write(
            REASON_CODES, reason_codes(records, max(job.most_reasons, *(len(own["reasons"]) for own in records)))
        )
        own_files.append(REASON_CODES)
    if job.spec.reports.letter and job.spec.reports.letter.merged and counts["letters"]:
        for name, content in merged_letters(folder.path, records).items():
            folder.write(name, content)
            own_files.append(name)
    if FITTED_MODEL in manifest["outputs"]:
        from reportgen.models.fitting import to_skops

        folder.write(FITTED_MODEL, to_skops(job.subject.model.source))
        own_files.append(FITTED_MODEL)
    outputs = {name: file_hash(folder.path / name) for name in own_files} | tally.hashes
    manifest = {key: value for key, value in manifest.items() if key != "outputs"}
    manifest |= {"status": "complete", "counts": counts, "methods": {"shap": shap}, "outputs": outputs}
    folder.write_manifest(manifest)
    return manifest


def _describe_shap(job: Job, tally: Tally) -> dict[str, Any]:
    exact, sampled, rows = tally.counts["exact"], tally.counts["sampled"], len(job.subject.background)
    path = job.explainers["background"].path
    summary = f"Shapley values over {rows:,} background rows: {exact:,} exact, {sampled:,} sampled. {path}"
    if others := exact + sampled - tally.counts[path.name]:
        summary += f" {others:,} took the model-agnostic path, since the model as read did not fit them."
    facts = {"scale": job.scale.name, "background_rows": rows, "path": path.name, "why": path.why}
    return facts | {"exact": exact, "sampled": sampled, "summary": summary}
