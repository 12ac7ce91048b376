from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.runner.preparation import Live, SpecSource
from reportgen.runner.run import Progress, Run, execute


def run(
    spec: SpecSource,
    out: str | Path = "out",
    *,
    model: Any = None,
    background: pd.DataFrame | None = None,
    applicants: pd.DataFrame | None = None,
    workers: int | None = None,
    first: int | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Run:
    """Writes the records and documents that a spec asks for, and resumes if they are partly there.

    `spec` is a path, a Spec or a dict. A live model or a DataFrame stands in for the file that the spec would name.
    Raises InputError with every problem in the spec, the model and the data.
    """
    tables = {"background": background, "applicants": applicants}
    live = Live(model, {key: frame for key, frame in tables.items() if frame is not None})
    return execute(spec, Path(out), live, workers=workers, first=first, overwrite=overwrite, progress=progress)
