"""The unit of work: some applicants in, their records and files out."""

import datetime
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from pydantic_core import to_json

from reportgen.core.collector import collector_paused
from reportgen.core.hashing import bytes_hash
from reportgen.core.record import Record, held
from reportgen.data.applicants import Batch
from reportgen.render.documents import render_document
from reportgen.render.pdf import UnprintableError
from reportgen.runner.job import Job
from reportgen.wording.case_file import CaseFileWriter
from reportgen.wording.letter import LetterWriter


@dataclass(frozen=True)
class Chunk:
    number: int
    applicants: Batch
    file_stems: list[str]


@dataclass
class Tally:
    """What the manifest and the index page need to know of some records."""

    counts: Counter[str] = field(default_factory=Counter)
    held: list[dict[str, str]] = field(default_factory=list)
    listed: list[dict[str, Any]] = field(default_factory=list)
    hashes: dict[str, str] = field(default_factory=dict)

    def add(self, other: "Tally") -> None:
        self.counts.update(other.counts)
        self.held += other.held
        self.listed += other.listed
        self.hashes |= other.hashes


@dataclass(frozen=True)
class Finished:
    number: int
    lines: bytes
    files: dict[str, bytes]
    tally: Tally


def chunk_size(job: Job) -> int:
    """A model's last bits can change with a batch's shape, so this never depends on the number of workers."""
    if job.spec.reports.letter or job.spec.reports.case_file:
        return 8
    return 8192 if job.explainers["background"].additive and not job.methods else 32


class ChunkWorker:
    def __init__(self, job: Job, date: datetime.date) -> None:
        self.job = job
        letters = LetterWriter(job.writer, job.spec.lender, job.spec.name, date, job.used)
        self.writers: dict[str, LetterWriter | CaseFileWriter] = {
            "letter": letters,
            "case_file": CaseFileWriter(letters),
        }
        self.documents = {name: options for name, options in job.spec.reports if options}

    def __call__(self, chunk: Chunk) -> Finished:
        with collector_paused():
            records, tally = self.job.records(chunk.applicants), Tally()
        files: dict[str, bytes] = {}
        for at, record in enumerate(records):
            if due := [name for name, options in self.documents.items() if options.is_for(record)]:
                try:
                    files |= self._write(record, due, chunk.file_stems[at], tally)
                except UnprintableError as error:
                    record = records[at] = held(record["id"], str(error), record["decision"], record["output"])
            if record["status"] == "held":
                tally.held.append({"id": record["id"], "problem": record["problem"]})
                tally.counts["held"] += 1
            else:
                tally.counts[record["decision"] or "explained"] += 1
                shap = record["explanations"]["shap"]
                tally.counts["exact" if shap["exact"] else "sampled"] += 1
                tally.counts[shap["path"]] += 1
        tally.hashes = {name: bytes_hash(content) for name, content in files.items()}
        return Finished(chunk.number, b"".join(to_json(record) + b"\n" for record in records), files, tally)

    def _write(self, record: Record, documents: list[str], stem: str, tally: Tally) -> dict[str, bytes]:
        files, outcome = dict[str, bytes](), self.job.writer.outcome
        for name in documents:
            content, options = self.writers[name].compose(record), self.documents[name]
            paper = options.paper or outcome.language.say("paper")
            files |= {f"{name}s/{stem}.{end}": render_document(name, content, end, paper) for end in options.formats}
        record["files"] = list(files)
        tally.counts.update(f"{name}s" for name in documents)
        tally.listed.append(
            {
                "id": record["id"],
                "decision": record["decision"] or "",
                "result": outcome.result(record["output"] or 0),
                "reason": record["reasons"][0]["short"] if record["reasons"] else "",
                "files": record["files"],
            }
        )
        return files
