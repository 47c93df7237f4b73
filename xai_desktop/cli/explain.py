"""`xai-desktop explain`."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd
from tqdm import tqdm

from xai_desktop.cli.methods import DEFAULT_METHOD, method_options
from xai_desktop.cli.printing import describe, print_note
from xai_desktop.cli.sources import choose_row, input_files, open_workspace
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.results import DOUBTFUL, Notice, Result, doubt_in
from xai_desktop.engine.shapley.many import Chunk, ManyRows
from xai_desktop.engine.unscored import NO_SCORE
from xai_desktop.engine.vocabulary import units_words
from xai_desktop.errors import XaiError
from xai_desktop.files.atomic import spare_inputs
from xai_desktop.files.export import HEAT_MAP_SUFFIXES, check_export, write_table
from xai_desktop.files.images import read_picture
from xai_desktop.messages import Phrase, joined, tr
from xai_desktop.wording import series, whole
from xai_desktop.workspace.analyses import CaseAnalyses, timing
from xai_desktop.workspace.disk import write_file
from xai_desktop.workspace.images.painting import Painting
from xai_desktop.workspace.images.pairing import ImagePairing
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.workspace import Workspace

_ROWS_A_WRITE = 2000


def run(arguments: Namespace, out: TextIO) -> int:
    options = _options(arguments)
    kind = "text" if arguments.text is not None else "image" if arguments.image else None
    with open_workspace(arguments, kind) as (workspace, pairing):
        if arguments.rows:
            _write_all(pairing, options, arguments.out)
        else:
            _explain_one(workspace, pairing, arguments, options, out)
    return 0


def _options(arguments: Namespace) -> dict[str, Any]:
    options = method_options(arguments)
    is_heat_map = Path(arguments.out or "").suffix.lower() in HEAT_MAP_SUFFIXES
    if (arguments.rows and not arguments.out) or (
        arguments.out and not (arguments.rows or is_heat_map)
    ):
        raise XaiError(
            "--rows all and --out FILE go together. For a picture's heat map, end the name in "
            ".png or .jpg."
        )
    if arguments.rows and (arguments.method != DEFAULT_METHOD or arguments.json or arguments.plot):
        raise XaiError(
            "--rows all writes SHAP values to a file. Leave out --method, --json, --plot."
        )
    if arguments.rows and arguments.versus is not None:
        raise XaiError("--versus is for one row. Leave out --rows all.")
    if arguments.rows:
        check_export(arguments.out)
    spare_inputs((*input_files(arguments), arguments.image), (arguments.out, arguments.plot))
    return options


def _explain_one(
    workspace: Workspace,
    pairing: Pairing,
    arguments: Namespace,
    options: dict[str, Any],
    out: TextIO,
) -> None:
    if pairing.kind not in (method := METHODS[arguments.method]).kinds:
        raise XaiError("{title} does not explain {takes}.", title=method.title, takes=pairing.takes)
    if arguments.out and pairing.kind != "image":
        raise XaiError(
            "A heat map is of a picture, and this model takes {takes}.", takes=pairing.takes
        )
    instance, notices = _instance(workspace, pairing, arguments)
    case = CaseAnalyses.of_instance(pairing, instance)
    fitted = workspace.run(timing(pairing, case.case)).speed.options(method.name)
    if fitted := {name: value for name, value in fitted.items() if name not in options}:
        settings = series(f"{name} {whole(value)}" for name, value in fitted.items())
        print(
            tr("The model is slow, so this run uses {settings}.", settings=settings),
            file=sys.stderr,
        )
    layout = "{percentage:3.0f} % {bar} {elapsed}"
    with tqdm(total=1.0, disable=None, delay=2, leave=False, bar_format=layout) as bar:
        explanation = case.explanation(method, fitted | options)
        result = workspace.run(explanation, lambda task: bar.update(task.progress - bar.n))
    result = replace(result, notices=result.notices + notices)
    if arguments.plot or arguments.out:
        painting = Painting.of_case(case.case()) if pairing.kind == "image" else None
        _draw(result, painting, instance, arguments)
    if arguments.json:
        print(json.dumps(result.to_dict(), indent=2, allow_nan=False), file=out)
    else:
        print(describe(workspace.run(case.prediction()).now, result), file=out)
        _print_notices(result.notices)


def _instance(
    workspace: Workspace, pairing: Pairing, arguments: Namespace
) -> tuple[Any, tuple[Notice, ...]]:
    """With the notices on how it was read."""
    if arguments.image:
        return read_picture(arguments.image)
    if arguments.text is not None:
        return arguments.text, ()
    choose_row(workspace, pairing, arguments.row)
    if isinstance(pairing, ImagePairing):
        return pairing.pictures.with_notices(arguments.row)
    return pairing.instance(arguments.row), ()


def _draw(result: Result, painting: Painting | None, instance: Any, arguments: Namespace) -> None:
    from xai_desktop.ui.charts.thumbnails import Thumbnails
    from xai_desktop.ui.editors.image.heat_map import heat_map_file
    from xai_desktop.ui.editors.image.overlay import Overlay
    from xai_desktop.ui.methods import save_plot

    if arguments.plot:
        save_plot(result, arguments.plot, Thumbnails(painting) if painting else None)
    if arguments.out and painting:
        overlay = Overlay(result.method)
        overlay.take(result)
        write_file(arguments.out, heat_map_file(overlay, painting, instance, arguments.out))
        wrote = Phrase("Wrote the heat map to {file}.", file=arguments.out)
        print(joined(wrote, overlay.description), file=sys.stderr)


def _write_all(pairing: Pairing, options: dict[str, Any], path: str) -> None:
    if not len(pairing.table):
        raise XaiError("--rows all explains the rows of a table. Give it with --data.")
    check_export(path, len(pairing.table))
    many = pairing.explainer.many_rows(pairing.table, **options)
    with tqdm(total=len(pairing.table), unit=f" {tr('rows')}", mininterval=0.5) as bar:
        write_table(_sheets(many, bar), path)
    wrote = Phrase(
        "Wrote SHAP values for the prediction, in {units}, to {file}."
        if many.target is None
        else "Wrote SHAP values for class “{name}”, in {units}, to {file}.",
        name=many.target_name,
        units=units_words(many.units),
        file=path,
    )
    print(wrote, file=sys.stderr)
    if (rows := many.baseline.rows) < many.baseline.among:
        text = (
            "They are compared with a sample of {rows:,} of the {total:,} rows, whose error is in "
            "the stderr columns. --background all leaves none."
        )
        print(tr(text, rows=rows, total=many.baseline.among), file=sys.stderr)
    _print_notices(many.notices)


def _sheets(many: ManyRows, bar: tqdm) -> Iterator[pd.DataFrame]:
    """Rows that were explained one by one are written together."""
    errors, doubt, waiting = many.may_sample, doubt_in(many.notices), []
    for chunk in filter(None, many.chunks()):
        errors = errors or (not chunk.start and chunk.errors is not None)  # a model with noise
        waiting.append(sheet := _sheet(chunk, many.names, errors))
        if doubt or many.refused.any():
            unscored = many.refused[chunk.start : chunk.end]
            sheet.loc[unscored, sheet.columns[1:]] = np.nan
            sheet["notice"] = np.where(unscored, NO_SCORE, DOUBTFUL if doubt else "")
        bar.update(len(chunk.values))
        if chunk.end - waiting[0]["row"].iloc[0] >= _ROWS_A_WRITE or chunk.end == len(many.rows):
            yield pd.concat(waiting)
            waiting = []


def _sheet(chunk: Chunk, names: tuple[str, ...], errors: bool) -> pd.DataFrame:
    columns: dict[str, Any] = {"row": range(chunk.start, chunk.end)}
    columns |= {"prediction": chunk.predictions, "base": chunk.base}
    columns |= {f"shap {name}": chunk.values[:, at] for at, name in enumerate(names)}
    for at, name in enumerate(names if errors else ()):
        columns[f"stderr {name}"] = 0.0 if chunk.stderr is None else chunk.stderr[:, at]
    return pd.DataFrame(columns)


def _print_notices(notices: tuple[Notice, ...]) -> None:
    for notice in notices:
        print_note(notice)
