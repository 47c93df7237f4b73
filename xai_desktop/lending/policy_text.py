"""A policy as its author typed it: changed in one key, moved, and given its next version."""

import re
import tomllib
from dataclasses import replace
from pathlib import Path

import tomli_w

from xai_desktop.lending.policy import Policy, parse_policy, toml_text
from xai_desktop.messages import tr


def with_key(text: str, key: str, value: str) -> str:
    """Sets a key outside the tables, or with "" takes it out. Comments stay where they can."""
    table = {**tomllib.loads(text), key: value}
    if not value:
        del table[key]
    afresh = toml_text(table)
    wanted = tomllib.loads(afresh)
    for name in (key, "format"):
        text = _with_line(text, name, tomli_w.dumps({name: wanted[name]}) if name in wanted else "")
    try:
        return text if tomllib.loads(text) == wanted else afresh
    except tomllib.TOMLDecodeError:
        return afresh


def _with_line(text: str, key: str, line: str) -> str:
    top, *tables = re.split(r"(?m)^(?=[ \t]*\[)", text, maxsplit=1)
    top, found = re.subn(rf"(?m)^[ \t]*{key}[ \t]*=.*\n?", lambda _: line, top, count=1)
    if not found:
        top = re.sub(r"\A([ \t]*#.*\n)*", lambda comments: comments[0] + line, top)
    return "".join([top, *tables])


def moved_text(text: str, origin: Path | None, target: Path, group: Path) -> str:
    """For the file `target`, with `group` beside it. Its template and its logo stay the same."""
    text = with_key(text, "comparison", group.name)
    policy = replace(parse_policy(text, origin), comparison=group.name)
    is_same = replace(parse_policy(text, target), comparison=group.name) == policy
    return text if is_same else policy.to_toml()


def content_of(policy: Policy) -> Policy:
    """For comparing. A group's file is named for what it holds, wherever it lies."""
    return replace(policy, comparison=Path(policy.comparison).name)


def needs_version(before: Policy | None, after: Policy) -> bool:
    """Whether a named policy has changed under the same name and version."""
    if not (before and after.name and (before.name, before.version) == (after.name, after.version)):
        return False
    if not before.comparison:  # its first group is yet to be drawn
        after = replace(after, comparison="")
    return content_of(before) != content_of(after)


def next_version(version: str) -> str:
    """With its last number raised: "2026.09" gives "2026.10"."""
    if not (found := re.search(r"([0-9]{1,9})([^0-9]*)$", version)):
        return f"{version} 2".strip()
    return f"{version[: found.start()]}{int(found[1]) + 1:0{len(found[1])}}{found[2]}"


def with_version(name: str, version: str) -> str:
    """What a policy or a package is called."""
    if name and version:
        return tr("{name}, version {version}", name=name, version=version)
    return name or version
