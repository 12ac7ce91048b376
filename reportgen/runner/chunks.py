"""The unit of work: some applicants in, their records and files out."""

import datetime
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic_core import to_json

from reportgen.core.collector import collector_paused
from reportgen.core.hashing import bytes_hash
from reportgen.core.record import Record, held
from reportgen.data.applicants import Batch
from reportgen.render.documents import render_document
from reportgen.render.options import Format
from reportgen.render.pdf import UnprintableError
from reportgen.runner.job import Job
from reportgen.runner.voices import Voice
from reportgen.wording.case_file import CaseFileWriter
from reportgen.wording.letter import LetterWriter, Sender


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
    if job.spec.reports.documents:
        return 8
    return 8192 if job.explainers["background"].additive and not job.methods else 32


def letter_writer(job: Job, voice: Voice, date: datetime.date) -> LetterWriter:
    is_draft = bool(job.spec.reports.letter and job.spec.reports.letter.draft)
    sender = Sender(voice.lender, voice.product, date, voice.jurisdiction, is_draft)
    return LetterWriter(voice.writer, sender, job.used, job.spec.background.near_cutoff)


class ChunkWorker:
    def __init__(self, job: Job, date: datetime.date) -> None:
        self.job = job
        self.letters = {code: letter_writer(job, voice, date) for code, voice in job.voices.items()}
        reviewing = replace(job.voices[job.spec.language], writer=job.writer, jurisdiction=None)
        self.case_files = CaseFileWriter(letter_writer(job, reviewing, date))
        self.documents = job.spec.reports.documents

    def render(self, document: str, record: Record, formats: Sequence[Format]) -> list[bytes]:
        letters = self.letters[record.get("language", self.job.spec.language)]
        content = (letters if document == "letter" else self.case_files).compose(record)
        paper = self.documents[document].paper or self.letters[self.job.spec.language].language.paper
        return [render_document(document, content, ending, paper, self.job.look) for ending in formats]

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
            formats = self.documents[name].formats
            files |= zip(
                (f"{name}s/{stem}.{ending}" for ending in formats), self.render(name, record, formats), strict=True
            )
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
