"""`xai-desktop score`."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from typing import Any, TextIO

import numpy as np
import pandas as pd

from xai_desktop.cli.printing import inert, padded, print_note
from xai_desktop.cli.sources import input_files, open_workspace
from xai_desktop.engine.arrays import Floats
from xai_desktop.engine.feeding.verdict import Feeding
from xai_desktop.engine.model import Model
from xai_desktop.errors import XaiError
from xai_desktop.files.atomic import spare_inputs
from xai_desktop.files.export import check_export, write_table
from xai_desktop.files.preparations import write_preparation
from xai_desktop.messages import Phrase, tr
from xai_desktop.spacing import columns_of
from xai_desktop.wording import cell_key, plain
from xai_desktop.workspace import analyses
from xai_desktop.workspace.pairing import Pairing
from xai_desktop.workspace.rows import Scored

_MARKS = {
    "passed": Phrase("ok", context="a check's finding"),
    "open": Phrase("open", context="a check's finding"),
    "failed": Phrase("FAILED", context="a check's finding"),
}
_VERDICTS = {
    "confirmed": Phrase("Verdict: confirmed"),
    "plausible": Phrase("Verdict: plausible"),
    "doubtful": Phrase("Verdict: doubtful"),
}
_SOURCES = {
    "stated": Phrase("stated", context="how an input is known"),
    "matched": Phrase("matched", context="how an input is known"),
    "guessed": Phrase("guessed", context="how an input is known"),
}


def run(arguments: Namespace, out: TextIO) -> int:
    if arguments.out:
        check_export(arguments.out)
    spare_inputs(input_files(arguments), [arguments.out])
    spare_inputs(
        (arguments.model, arguments.data, *arguments.companions), [arguments.save_preparation]
    )
    with open_workspace(arguments) as (workspace, pairing):
        if (feeding := pairing.model.feeding) is None or not len(pairing.table):
            raise XaiError("`score` checks a model file with a table. Give --model and --data.")
        scored: Scored = workspace.run(analyses.scores(pairing))
    if arguments.save_preparation:
        write_preparation(feeding.preparation, arguments.save_preparation)
    if arguments.out:
        write_table([_sheet(scored, feeding)], arguments.out)
        wrote = (
            "Wrote {count:,} row's scores to {file}.",
            "Wrote {count:,} rows' scores to {file}.",
        )
        print(tr(wrote, count=len(scored.scores), file=arguments.out), file=sys.stderr)
    if arguments.json:
        print(json.dumps(_report(pairing, feeding, scored.scores), allow_nan=False), file=out)
        return 0
    print("\n".join(map(inert, _lines(feeding, scored.scores))), file=out)
    for notice in pairing.explainer.domain.notices:
        if notice not in feeding.notices:
            print_note(notice)
    return 0


def _report(pairing: Pairing, feeding: Feeding, scores: Floats) -> dict[str, Any]:
    model = pairing.model
    rows = (scores if model.classes else scores[:, 0]).tolist()
    return {
        "verdict": feeding.verdict,
        "evidence": [{"code": each.code, "text": each.text} for each in feeding.evidence],
        "inputs": [
            {"name": each.name, "text": each.text, "source": each.source, "why": each.why}
            for each in feeding.preparation.inputs
        ],
        "classes": plain(model.classes) if model.classes else None,
        "units": model.units,
        "identity": pairing.identity,
        "notices": [notice.to_dict() for notice in pairing.notices],
        "differences": [plain(each._asdict()) for each in feeding.differences],
        "scores": [row if ok else None for row, ok in zip(rows, _scored(scores), strict=True)],
    }


def _lines(feeding: Feeding, scores: Floats) -> Iterator[str]:
    yield _VERDICTS[feeding.verdict].text
    marks, sources = (
        1 + max(columns_of(one.text) for one in each.values()) for each in (_MARKS, _SOURCES)
    )
    sources += 1
    yield from (
        f"  {padded(_MARKS[each.finding].text, marks)}{each.text}" for each in feeding.evidence
    )
    if inputs := feeding.preparation.inputs:
        yield from ("", tr("Inputs"))
    for each in inputs:
        yield f"  {padded(_SOURCES[each.source].text, sources)}{each.name}: {each.text}"
        if each.source == "guessed" and each.why:
            yield f"  {padded('', sources)}{each.reason}"
    for step in feeding.preparation.steps or ():
        yield "  " + tr("then “{file}” ({kind})", file=step.companion, kind=step.kind)
    done = _scored(scores).sum()
    yield from ("", tr("Scored {done:,} of {total:,} rows.", done=done, total=len(scores)))


def _sheet(scored: Scored, feeding: Feeding) -> pd.DataFrame:
    model: Model = scored.model
    sheet = pd.DataFrame({"row": range(len(scored.scores))})
    if model.classes is None:
        sheet["prediction"] = scored.scores[:, 0]
    else:
        labels = pd.Series([cell_key(label) for label in model.classes]).iloc[scored.predicted]
        sheet["prediction"] = labels.reset_index(drop=True).where(_scored(scored.scores))
        for label, scores in zip(model.classes, scored.scores.T, strict=True):
            sheet[f"{model.units} {cell_key(label)}"] = scores
    if feeding.against is not None:
        sheet["differs"] = sheet["row"].isin([each.row for each in feeding.differences])
    return sheet.assign(verdict=feeding.verdict)


def _scored(scores: Floats) -> Any:
    return np.isfinite(scores[:, 0])
