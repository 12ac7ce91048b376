"""The only writer of a run folder. Files appear whole or not at all, and only their owner can read them."""

import json
import os
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from reportgen.core.hashing import file_hash
from reportgen.core.problems import InputError, Problem
from reportgen.runner.chunks import Finished, Tally
from reportgen.runner.exports import MERGED, PAGE_INDEX, REASON_CODES

MANIFEST = "manifest.json"
RECORDS = "records.jsonl"
INDEX = "index.html"
FITTED_MODEL = "model.skops"
# Finished chunks and half-written files, until the run is complete.
_UNFINISHED = ".unfinished"
_LOCK = ".lock"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.unfinished = path / _UNFINISHED

    @contextmanager
    def locked(self) -> Iterator[None]:
        if self.path.is_file():
            raise self._refusal("This is a file, where a folder is needed.", "Choose another name.")
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.path / _LOCK, timeout=0, mode=0o600):
                try:
                    yield
                finally:
                    if os.name == "posix":
                        (self.path / _LOCK).unlink()
        except Timeout:
            raise self._refusal("Another run is writing to this folder.", "Wait for it, or choose another.") from None
        except OSError as error:
            remedy = "Run again when that is mended: finished work is kept."
            raise self._refusal(f"The folder cannot be written: {error.strerror or error}.", remedy) from error

    def earlier_manifest(self) -> dict[str, Any] | None:
        """That of the run which is here, if one is. A folder with anything else in it is refused."""
        try:
            manifest: dict[str, Any] = json.loads((self.path / MANIFEST).read_bytes())
            if manifest["generator"] == "reportgen":
                return manifest
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            pass
        if any(entry.name not in (_LOCK, _UNFINISHED) for entry in self.path.iterdir()):
            raise self._refusal("The folder holds files that reportgen did not write.", "Choose a new or empty one.")
        return None

    def refuse_other_run(self) -> InputError:
        cause = "The folder holds a run of another spec, model, data or version, or of more applicants."
        return self._refusal(cause, "Choose another folder, or replace that run with --overwrite.")

    def is_intact(self, manifest: dict[str, Any]) -> bool:
        return manifest["status"] == "complete" and self._holds(manifest["outputs"])

    def clear(self, manifest: dict[str, Any]) -> None:
        """Removes what an earlier run wrote, and nothing else."""
        written = set(manifest["outputs"])
        if manifest["status"] != "complete":
            written |= {RECORDS, INDEX, REASON_CODES, MERGED, PAGE_INDEX}
        for part in self.unfinished.glob("*.chunk"):
            written |= self._read_tally(part).hashes.keys()
        # Only names that are really in the folder, whatever an edited manifest may say.
        for file in [*self.path.iterdir(), *self.path.glob("*/*")]:
            if file.relative_to(self.path).as_posix() in written:
                file.unlink()
        shutil.rmtree(self.unfinished, ignore_errors=True)

    def write(self, name: str, content: bytes | Iterable[bytes]) -> None:
        target, draft = self.path / name, self.unfinished / "draft"
        for folder in (self.unfinished, target.parent):
            folder.mkdir(mode=0o700, exist_ok=True)
        with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.writelines([content] if isinstance(content, bytes) else content)
        draft.replace(target)

    def write_manifest(self, manifest: dict[str, Any]) -> None:
        self.write(MANIFEST, json.dumps(manifest, indent=2, ensure_ascii=False).encode() + b"\n")

    def keep(self, chunk: Finished) -> None:
        # The tally goes first, so that no letter is ever in the folder without being listed.
        tally = asdict(chunk.tally) | {"counts": dict(chunk.tally.counts)}
        self.write(self._part(chunk.number), [json.dumps(tally).encode(), b"\n", chunk.lines])
        for name, content in chunk.files.items():
            self.write(name, content)

    def has_kept(self, number: int) -> bool:
        part = self.path / self._part(number)
        return part.is_file() and self._holds(self._read_tally(part).hashes)

    def gather(self, chunks: int) -> Tally:
        """Writes the kept chunks' records in order, and adds up their tallies."""
        total = Tally()

        def lines() -> Iterator[bytes]:
            for number in range(chunks):
                with (self.path / self._part(number)).open("rb") as part:
                    total.add(_parse_tally(part.readline()))
                    yield part.read()

        self.write(RECORDS, lines())
        return total

    def tidy(self) -> None:
        shutil.rmtree(self.unfinished, ignore_errors=True)

    def _holds(self, hashes: dict[str, str]) -> bool:
        return all((self.path / name).is_file() and file_hash(self.path / name) == sha for name, sha in hashes.items())

    @staticmethod
    def _part(number: int) -> str:
        return f"{_UNFINISHED}/{number}.chunk"

    @staticmethod
    def _read_tally(part: Path) -> Tally:
        with part.open("rb") as file:
            return _parse_tally(file.readline())

    def _refusal(self, cause: str, remedy: str) -> InputError:
        return InputError(Problem(cause, remedy, file=str(self.path)))


def _parse_tally(line: bytes) -> Tally:
    fields = json.loads(line)
    return Tally(**fields | {"counts": Counter(fields["counts"])})
