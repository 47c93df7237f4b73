"""From the flags that name a model and data to an explainer and its rows."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from xai_desktop.engine.data.matching import match_columns
from xai_desktop.engine.model import Model
from xai_desktop.engine.wording import listing, quoted
from xai_desktop.errors import XaiError
from xai_desktop.examples import Example, load_example
from xai_desktop.explainer import Explainer
from xai_desktop.files.images import list_images, read_image
from xai_desktop.files.models import load_model
from xai_desktop.files.tables import AmbiguousTableError, ImportOptions, import_table
from xai_desktop.files.texts import is_text_table, text_column


@dataclass(frozen=True)
class Source:
    explainer: Explainer
    rows: pd.DataFrame | None
    instance: Callable[[int], Any]

    def row(self, number: int) -> Any:
        if self.rows is None:
            raise XaiError("--row picks a row of the data. Give the file with --data.")
        if not 0 <= number < len(self.rows):
            raise XaiError(
                f"There is no row {number}: the data's rows run from 0 to {len(self.rows) - 1}."
            )
        return self.instance(number)


@contextmanager
def opened(arguments: Namespace, kind: str | None = None) -> Iterator[Source]:
    """`kind` is the kind of input, if a flag has settled it."""
    if arguments.example and (arguments.model or arguments.data):
        raise XaiError("--example stands in for --model and --data. Give one or the others.")
    if arguments.example:
        yield _from_example(load_example(arguments.example), kind)
    elif not arguments.model:
        yield _from_example(_baseline(arguments, kind), kind)
    else:
        model = load_model(arguments.model, arguments.trust, arguments.python)
        try:
            yield _from_files(model, arguments, kind)
        finally:
            if model.close:
                model.close()


def _from_example(example: Example, kind: str | None) -> Source:
    if kind not in (None, example.kind):
        raise XaiError(f"This model explains {example.kind} input, not {kind}.")
    if example.picture:
        return Source(Explainer(example.model, kind="image"), example.rows, example.picture)
    if example.text_column is not None:
        return _texts(example.model, example.rows, example.text_column)
    return _table(example.model, example.rows, example.outcome)


def _from_files(model: Model, arguments: Namespace, kind: str | None) -> Source:
    folder = arguments.data and Path(arguments.data).is_dir()
    kind = kind or model.kind or ("image" if folder else "table")
    if kind == "image":
        rows = list_images(arguments.data) if arguments.data else None
        paths = [] if rows is None else rows["path"].tolist()
        return Source(Explainer(model, kind=kind), rows, lambda at: read_image(paths[at]))
    if not arguments.data:
        if kind == "table":
            raise XaiError("A table model needs rows to explain. Give them with --data.")
        return Source(Explainer(model, kind=kind), None, str)
    table = _read(arguments)
    outcome = _outcome(table, arguments.label)
    if kind == "text":
        return _texts(model, table, text_column(table, besides=outcome))
    return _table(model, table, outcome)


def _table(model: Any, table: pd.DataFrame, outcome: Any) -> Source:
    inputs = table if outcome is None else table.drop(columns=outcome)
    return Source(Explainer(model, inputs), table, lambda at: inputs.iloc[[at]])


def _texts(model: Any, table: pd.DataFrame, column: Any) -> Source:
    texts = table[column].fillna("").astype(str).tolist()
    return Source(Explainer(model, texts, kind="text"), table, texts.__getitem__)


def _baseline(arguments: Namespace, kind: str | None) -> Example:
    from xai_desktop.examples.baseline import train_baseline
    from xai_desktop.examples.image_baseline import train_image_baseline
    from xai_desktop.examples.text_baseline import train_text_baseline

    if arguments.data and Path(arguments.data).is_dir():
        example = train_image_baseline(arguments.data)
    elif arguments.data and arguments.label:
        table = _read(arguments)
        outcome = _outcome(table, arguments.label)
        if kind == "text" or is_text_table(table):
            example = train_text_baseline(table, label=outcome)
        else:
            example = train_baseline(table, outcome)
    else:
        raise XaiError(
            "Name a model with --model, or an --example; or give --data and its outcome column "
            "as --label, to train a stand-in."
        )
    for title, text in example.notes:
        print(f"{title}: {text}", file=sys.stderr)
    return example


def reading_options(arguments: Namespace) -> dict[str, Any]:
    """The flags that say how to read the table, as fields of `ImportOptions`."""
    flags = ("sheet", "delimiter", "encoding", "header", "decimal")
    options: dict[str, Any] = {flag: getattr(arguments, flag) for flag in flags}
    if arguments.header == 0:
        options["header"] = False
    if arguments.dates:
        options["dayfirst"] = arguments.dates == "day-first"
    return {name: value for name, value in options.items() if value is not None}


def _read(arguments: Namespace) -> pd.DataFrame:
    try:
        imported = import_table(arguments.data, ImportOptions(**reading_options(arguments)))
    except AmbiguousTableError as doubt:
        fixes = [f"--{doubt.option} {value!r}" for value in doubt.choices.values()]
        if doubt.option == "dayfirst":
            fixes = ["--dates day-first", "--dates month-first"]
        raise XaiError(f"{doubt.question} Give {listing(fixes, last='or')}.") from doubt
    for notice in imported.notices:
        print(f"Note: {notice.text}", file=sys.stderr)
    return imported.frame


def _outcome(table: pd.DataFrame, label: str | None) -> Any:
    if label is None:
        return None
    if not (found := match_columns([label], table.columns)):
        raise XaiError(f"The data has no column “{label}”. It has {quoted(table.columns, 30)}.")
    return found[label]
