"""Preparations as TOML, and the one that the user has applied to each model."""

import os
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

import tomli_w

from xai_desktop.engine.preparation import CompanionStep, Input, Preparation
from xai_desktop.errors import XaiError
from xai_desktop.files.atomic import replacing
from xai_desktop.files.keys import read_text
from xai_desktop.files.toml import parse_toml
from xai_desktop.messages import Phrase
from xai_desktop.paths import user_folder
from xai_desktop.wording import plain

FORMAT = 1
_WHAT = Phrase("preparation")


def read_preparation(path: str | os.PathLike[str]) -> Preparation:
    return parse_preparation(read_text(path))


def parse_preparation(text: str) -> Preparation:
    # `load_model` need not wait for pydantic.
    from xai_desktop.files.declared import from_table
    from xai_desktop.files.preparation_keys import PreparationKeys

    table = parse_toml(text, _WHAT)
    if type(table.get("format")) is int and table["format"] != FORMAT:
        raise XaiError(
            "The preparation is in format {format}, and this version of XAI Desktop reads format "
            "{other}. Update it.",
            format=table["format"],
            other=FORMAT,
        )
    stored = from_table(PreparationKeys, table, _WHAT)
    steps = tuple(CompanionStep(**each) for each in stored.get("steps", ()))
    return Preparation(
        inputs=tuple(Input(**each) for each in stored.get("inputs", ())),
        steps=steps if "steps" in stored else None,
        classes=tuple(map(str, stored.get("classes", ()))),
        outcomes=stored.get("outcomes", {}),
        outcome_scale=stored.get("outcome_scale"),
    )


def preparation_text(preparation: Preparation) -> str:
    head = {
        "format": FORMAT,
        "classes": preparation.classes,
        "outcome_scale": preparation.outcome_scale,
        "outcomes": dict(preparation.outcomes),
    }
    # Without this line, a reader would put every companion that it is given behind the inputs.
    no_steps: dict[str, Any] = {"steps": []} if preparation.steps == () else {}
    blocks = [tomli_w.dumps({name: value for name, value in head.items() if value} | no_steps)]
    blocks += [_block("inputs", each) for each in preparation.inputs]
    blocks += [_block("steps", each) for each in preparation.steps or ()]
    return "\n".join(blocks)


def write_preparation(preparation: Preparation, path: str | os.PathLike[str]) -> None:
    with replacing(path) as draft:
        draft.write_text(preparation_text(preparation), encoding="utf-8")


def remember_preparation(model_hash: str, preparation: Preparation | None) -> None:
    """Use it whenever a model file with this content is opened; None forgets it."""
    record = _record(model_hash)
    with suppress(OSError):  # saving says why it cannot
        record.unlink() if preparation is None else record.parent.mkdir(exist_ok=True)
    if preparation is not None:
        write_preparation(preparation, record)


def remembered_preparation(model_hash: str) -> Preparation | None:
    with suppress(XaiError):
        return read_preparation(_record(model_hash))
    return None


def _record(model_hash: str) -> Path:
    return user_folder() / "preparations" / f"{model_hash}.toml"


def _block(heading: str, thing: Input | CompanionStep) -> str:
    lines = (
        f"{each.name} = {_inline(plain(value))}\n"
        for each in fields(thing)
        if (value := getattr(thing, each.name)) not in (each.default, {}, [])
    )
    return f"[[{heading}]]\n{''.join(lines)}"


def _inline(value: Any) -> str:
    """On one line, as people write a code table. tomli-w would give it a heading of its own."""
    if isinstance(value, dict):
        pairs = (f"{_inline(level)} = {_inline(code)}" for level, code in value.items())
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
    return tomli_w.dumps({"_": int(value) if whole else value}).removeprefix("_ = ").rstrip("\n")
