from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.runner.live import Live
from reportgen.runner.preparation import SpecSource
from reportgen.runner.run import Progress, Run, execute
from reportgen.runner.supervisor import TIMEOUT_SECONDS
from reportgen.runner.workers import WorkOptions


def run(
    spec: SpecSource,
    out: str | Path = "out",
    *,
    model: Any = None,
    background: pd.DataFrame | None = None,
    applicants: pd.DataFrame | None = None,
    audit_data: pd.DataFrame | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    timeout: float = TIMEOUT_SECONDS,
    first: int | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Run:
    """Writes the records and documents that a spec asks for, and resumes if they are partly there.

    `spec` is a path, a Spec or a dict. A live model or a DataFrame stands in for the file that the spec would name.
    `scheduler` is a Dask scheduler's address, or "local". `timeout` is the seconds that one applicant may take.
    Raises InputError with every problem in the spec, the model and the data.
    """
    live = Live.of(model, background, applicants, audit_data)
    work = WorkOptions(workers, scheduler, timeout)
    return execute(spec, Path(out), live, work, first=first, overwrite=overwrite, progress=progress)
