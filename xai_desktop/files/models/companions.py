"""Reading what was saved with a model, and telling the model from the rest of its file."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from xai_desktop.engine.preparation.companions import Companion, parts_of
from xai_desktop.engine.results import Notice
from xai_desktop.errors import XaiError
from xai_desktop.files.access import unreadable
from xai_desktop.files.models.errors import Unsound

MOST_LIST_BYTES = 5_000_000
LIST_SUFFIXES = (".json", ".txt")
_THE_MODEL = re.compile(r"(?i)(best_?|final_?)?(model|clf|classifier|estimator|pipeline)")
_THRESHOLD = re.compile(r"(?i)thresh|cut_?off")


def split_model(name: str, held: Any) -> tuple[Any, list[Companion]]:
    """People often save a model in a dictionary or tuple, beside its scaler and its columns."""
    if not isinstance(held, dict | list | tuple):
        return held, []
    parts = list(parts_of(name, held))
    models = [each for each in parts if each.role == "model"]
    if len(models) > 1:
        called = [each for each in models if _THE_MODEL.fullmatch(each.key)]
        if len(called) != 1:
            raise XaiError(
                "“{name}” holds several models ({kinds:listing}) and does not say how they work "
                "together. Save one, or open a .py file whose predict function uses them.",
                name=name,
                kinds=(each.kind for each in models),
            )
        models = called
    if not models:
        return held, []
    return models[0].thing, [each for each in parts if each.role != "model"]


def unused_notices(companions: Iterable[Companion]) -> tuple[Notice, ...]:
    """For what may change the model's answers, and is not understood."""
    names = [
        each.name
        for each in companions
        if each.role == "other" and (_THRESHOLD.search(each.key) or callable(each.thing))
    ]
    notice = Notice(
        "bundle",
        "{names:quoted,3} came with the model, and is not used. If it prepares the input or moves "
        "the threshold, open a .py file whose predict function does that.",
        names=names,
    )
    return (notice,) if names else ()


def read_list(path: Path) -> Any:
    """A JSON file, or a text file with one column's name on each line."""
    try:
        if path.suffix.lower() not in LIST_SUFFIXES or path.stat().st_size > MOST_LIST_BYTES:
            raise Unsound("it is no pickle, and no JSON or text file of at most 5 MB")
        text = path.read_text(encoding="utf-8-sig")
        if path.suffix.lower() == ".json":
            return json.loads(text)
    except OSError as error:
        raise unreadable(path, error) from error
    except (ValueError, RecursionError) as error:
        raise XaiError(
            "“{name}” cannot be used with a model ({error}). Give a saved scaler, imputer, encoder "
            "or vectorizer, or a list of columns.",
            name=path.name,
            error=error,
        ) from error
    return [name for line in text.splitlines() if (name := line.strip())]
