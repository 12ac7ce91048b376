"""Scores ONNX models through onnxruntime."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import pandas as pd

from reportgen.core.features import Categories, Feature, among, are_whole
from reportgen.core.problems import InputError, Problem
from reportgen.models.declared import as_chances
from reportgen.models.options import ModelOptions
from reportgen.models.source import Source

TYPES = {
    "float": np.float32,
    "double": np.float64,
    "int64": np.int64,
    "int32": np.int32,
    "uint8": np.uint8,
    "bool": bool,
    "string": object,
}

CATEGORY_LISTS = ("cats_strings", "keys_strings")


class Graph(Source):
    minds_integers = False

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.description = "ONNX model"
        model = onnx.load_from_string(content)
        labels = _unzip(model.graph)
        # Its encoders' categories, of all inputs together.
        listed = (own for node in model.graph.node for own in node.attribute if own.name in CATEGORY_LISTS)
        self.strings = {text.decode(errors="replace") for own in listed for text in own.strings}
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads, settings.log_severity_level = 1, 4
        self.session = onnxruntime.InferenceSession(model.SerializeToString(), settings, ["CPUExecutionProvider"])

        self.feeds = self.session.get_inputs()
        widths = [feed.shape[1] if len(feed.shape) == 2 else 1 for feed in self.feeds]
        # An exporter's name for a lone image, such as pixel_values, is no column's.
        is_image = [len(feed.shape) == 4 for feed in self.feeds] == [True]
        if all(width == 1 for width in widths) and not is_image:
            self.inputs = [feed.name for feed in self.feeds]
        elif len(self.feeds) > 1:
            raise _refusal("takes several tables of inputs, where one table or one input for each column is needed")
        self.input_count = sum(widths) if all(isinstance(width, int) for width in widths) else None

        numeric = [
            output for output in self.session.get_outputs() if output.type in ("tensor(float)", "tensor(double)")
        ]
        if len(numeric) != 1:
            raise _refusal(f"has {len(numeric)} outputs of numbers, where one is needed")
        self.output = numeric[0].name
        width = numeric[0].shape[-1] if len(numeric[0].shape) == 2 else 1
        self.has_bare_outputs = labels is None
        self.classes = labels or (list(range(width)) if isinstance(width, int) and width > 1 else None)
        is_regressor = any(node.op_type.endswith("Regressor") for node in model.graph.node)
        self.is_regression = False if self.classes else is_regressor or None

    def outputs(self, frame: pd.DataFrame) -> Any:
        return as_chances(self.bare_outputs(frame)) if self.classes else self.bare_outputs(frame)

    def bare_outputs(self, frame: pd.DataFrame) -> Any:
        tables = [frame.iloc[:, [at]] for at in range(frame.shape[1])] if self.inputs else [frame]
        feeds = {feed.name: _tensor(table, feed) for feed, table in zip(self.feeds, tables, strict=True)}
        size = self.feeds[0].shape[0]
        if not isinstance(size, int):
            return self.session.run([self.output], feeds)[0]
        # A graph exported without a dynamic axis takes batches of one size, so the last is filled up.
        batches = (np.arange(start, start + size).clip(max=len(frame) - 1) for start in range(0, len(frame), size))
        answers = [self.session.run([self.output], {n: own[at] for n, own in feeds.items()})[0] for at in batches]
        return np.concatenate(answers)[: len(frame)]

    def check_inputs(self, features: Sequence[Feature]) -> None:
        for feature, feed in zip(features, self.feeds, strict=False):
            wanted, options = feed.shape[1:], feature.options.preprocess
            given = options.shape if options else ()
            fits = len(wanted) == len(given) and all(
                side == own or not isinstance(side, int) for side, own in zip(wanted, given, strict=True)
            )
            if (options or len(wanted) == 3) and not fits:
                cause = f"The ONNX model takes arrays of shape {tuple(wanted)}, and this gives {given or 'no image'}."
                remedy = "Check `kind`, and `size`, `channels` and `layout` under `preprocess`."
                raise InputError(Problem(cause, remedy, key=f"features.{feature.name}"))

    def categories(self, names: Sequence[str]) -> dict[str, Categories]:
        feeds = zip(names, self.feeds, strict=True) if self.inputs else ()
        known = Categories([], recognise=among(self.strings))
        return {name: known for name, feed in feeds if feed.type == "tensor(string)"}

    def __reduce__(self) -> tuple[Any, ...]:
        return Graph, (self.content,)


def load(path: Path, options: ModelOptions) -> Graph:
    return Graph(path.read_bytes())


def _unzip(graph: Any) -> list[Any] | None:
    """Returns the class labels, and takes out a ZipMap, which would build a dict for every row."""
    labels = None
    for node in list(graph.node):
        for attribute in node.attribute:
            if attribute.name.startswith("classlabels_"):
                labels = [text.decode() for text in attribute.strings] or list(attribute.ints) or labels
        if node.op_type == "ZipMap":
            graph.output.remove(next(output for output in graph.output if output.name == node.output[0]))
            graph.output.append(onnx.ValueInfoProto(name=node.input[0]))
            graph.node.remove(node)
    return labels


def _tensor(table: pd.DataFrame, feed: Any) -> Any:
    kind = TYPES[feed.type.removeprefix("tensor(").removesuffix(")")]
    if len(feed.shape) == 4:
        return np.stack(table.iloc[:, 0].tolist()).astype(kind, copy=False)
    if kind is object:
        # ONNX has no missing text, and its converters take the empty string for it.
        cells = (
            table.astype(object)
            .map(lambda cell: "" if pd.isna(cell) else cell if isinstance(cell, str) else str(cell).removesuffix(".0"))
            .to_numpy()
        )
    else:
        cells = table.to_numpy(dtype=float)
        if kind not in (np.float32, np.float64) and not are_whole(cells).all():
            raise ValueError(f"its input {feed.name} takes only whole numbers")
    return cells.astype(kind) if len(feed.shape) == 2 else cells.astype(kind).ravel()


def _refusal(fault: str) -> InputError:
    return InputError(
        Problem(f"The ONNX model {fault}.", "Wrap it in a function, with model.python.", key="model.path")
    )
