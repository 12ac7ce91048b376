"""Opens the model that a spec names. A scorecard is a table, so it is read as data is."""

from pathlib import Path

from reportgen.core.features import Feature
from reportgen.core.problems import Problems
from reportgen.core.table_options import TableOptions
from reportgen.data.encoding import encode
from reportgen.data.reading import read_table
from reportgen.models.loading import SCORECARD_ENDINGS, check_file, load_model
from reportgen.models.options import ModelOptions
from reportgen.models.scorecard import Line, Scorecard
from reportgen.models.source import Source


def open_model(options: ModelOptions) -> Source:
    if options.path and options.path.suffix.lower() in SCORECARD_ENDINGS:
        return _read_scorecard(options.path, options)
    return load_model(options)


def _read_scorecard(path: Path, options: ModelOptions) -> Scorecard:
    check_file(path, options)
    table = read_table(TableOptions(path=path), "model", ["feature", "variable", "bin", "points"])
    columns = ["variable" if table.positions("variable") else "feature", "bin", "points"]
    Problems(table.check_columns(columns, "a scorecard needs")).raise_any()
    points = encode(table, [Feature("points", "number")], learn=True).whole()[:, 0].tolist()
    features, bins = ([text.strip() for text in table.texts(name)] for name in columns[:2])
    return Scorecard(path.name, list(map(Line, table.row_numbers.tolist(), features, bins, points)), options.score)
