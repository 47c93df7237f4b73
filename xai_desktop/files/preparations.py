"""Preparations as TOML, and the one that the user has applied to each model."""

# ruff: noqa: RUF009  (`key` returns a dataclass field)

import os
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, get_args

import tomli_w

from xai_desktop.engine.preparation import SOURCES, CompanionStep, Input, Preparation
from xai_desktop.engine.preparation.recipe import OutcomeScale
from xai_desktop.errors import XaiError
from xai_desktop.files.atomic import replacing
from xai_desktop.files.keys import from_table, key, parse, read_text, to_table
from xai_desktop.paths import user_folder
from xai_desktop.wording import plain

FORMAT = 1
_WHAT = "preparation"


@dataclass(frozen=True, kw_only=True)
class _Input:
    name: str = key("text", "Name")
    column: str | None = key("column", "Column", None)
    missing: tuple[Any, ...] = key("values", "Gaps", ())
    fill: Any = key("value", "Fill", None)
    formula: str | None = key("text", "Formula", None)
    equals: Any = key("value", "Equals", None)
    codes: dict[str, float] | None = key("numbers", "Codes", None)
    other: float | None = key("number", "Others", None)
    center: float = key("number", "Center", 0.0)
    scale: float = key("number", "Scale", 1.0)
    source: str = key("text", "Source", "stated", choices=SOURCES)
    why: str = key("text", "Why", "")


@dataclass(frozen=True, kw_only=True)
class _Step:
    companion: str = key("text", "Companion")
    kind: str = key("text", "Kind", "")
    inputs: tuple[str, ...] = key("columns", "Inputs", ())


@dataclass(frozen=True, kw_only=True)
class _File:
    format: int = key("whole", "Format")
    classes: tuple[Any, ...] = key("values", "Class names", ())
    outcome_scale: Any = key("text", "Outcome scale", None, choices=get_args(OutcomeScale))
    outcomes: dict[str, int] | None = key("wholes", "Outcomes", None)
    steps: tuple[_Step, ...] | None = key("list", "Steps", None, of=_Step)
    inputs: tuple[_Input, ...] = key("list", "Inputs", (), of=_Input)


def read_preparation(path: str | os.PathLike[str]) -> Preparation:
    return parse_preparation(read_text(path))


def parse_preparation(text: str) -> Preparation:
    table = parse(text, _WHAT)
    if type(table.get("format")) is int and table["format"] != FORMAT:
        raise XaiError(
            f"The preparation is in format {table['format']}, and this version of XAI Desktop "
            f"reads format {FORMAT}. Update it."
        )
    stored = from_table(_File, table, _WHAT)
    return Preparation(
        inputs=tuple(Input(**vars(each)) for each in stored.inputs),
        steps=None
        if stored.steps is None
        else tuple(CompanionStep(**vars(one)) for one in stored.steps),
        classes=tuple(map(str, stored.classes)),
        outcomes=stored.outcomes or {},
        outcome_scale=stored.outcome_scale,
    )


def preparation_text(preparation: Preparation) -> str:
    head = _File(
        format=FORMAT,
        classes=preparation.classes,
        outcome_scale=preparation.outcome_scale,
        outcomes=dict(preparation.outcomes),
    )
    # Without this line, a reader would put every companion that it is given behind the inputs.
    no_steps: dict[str, Any] = {"steps": []} if preparation.steps == () else {}
    blocks = [tomli_w.dumps(to_table(head) | no_steps)]
    blocks += [_block("inputs", _Input, each) for each in preparation.inputs]
    blocks += [_block("steps", _Step, each) for each in preparation.steps or ()]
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


def _block(heading: str, declared: Any, thing: Any) -> str:
    table = to_table(declared(**{one.name: getattr(thing, one.name) for one in fields(declared)}))
    lines = (f"{name} = {_inline(plain(value))}\n" for name, value in table.items())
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
