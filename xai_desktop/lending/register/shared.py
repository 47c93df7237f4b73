"""What many entries have in common is stored once, by its SHA-256."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from sqlite3 import Connection
from typing import Any

from xai_desktop.errors import XaiError
from xai_desktop.lending.casework import Casework
from xai_desktop.lending.comparison import ComparisonGroup
from xai_desktop.lending.package import peek_package
from xai_desktop.lending.policy import Policy, parse_policy
from xai_desktop.lending.register.chain import digest, storable
from xai_desktop.lending.register.findings import part_name

# In HTML, a quote that a user typed is escaped, so this is never personal.
_LOGO = re.compile(r"""(?<=src=["'])(data:image/[\w+.-]+;base64,[A-Za-z0-9+/=]+)""")


class SharedParts:
    """Parsing is slow, so what has been read is kept. Its hash says that it is still the same."""

    def __init__(self) -> None:
        self._parsed: dict[tuple[str, str], Any] = {}
        self._policy: tuple[Policy | None, str] = (None, "")

    def forget(self) -> None:
        self._parsed, self._policy = {}, (None, "")

    def store(self, db: Connection, work: Casework, package: bytes | None) -> list[tuple[str, str]]:
        """Gives the kind and hash of each part that the work needs."""
        policy, text = self._policy
        if policy is not work.policy:
            text = storable(work.policy.to_toml())
            parse_policy(text)  # what cannot be read again must not be confirmed
            self._policy = (work.policy, text)
        parts = [_put(db, "policy", text)]
        if work.package:
            part = ("package", work.package.sha256)
            if package and not _has(db, *part) and digest(package) == work.package.sha256:
                _put(db, "package", package)
            if _has(db, *part):
                parts.append(part)
                with suppress(XaiError):  # a damaged copy must not take new entries with it
                    if self._group(db, *part).sha256 == work.comparison.sha256:
                        return parts
        part = ("comparison", work.comparison.sha256)
        if not _has(db, *part):
            _put(db, "comparison", json.dumps(work.comparison.to_dict(), sort_keys=True))
        return [*parts, part]

    def policy(self, db: Connection, parts: dict[str, str]) -> Policy:
        return self._read(db, "policy", parts.get("policy", ""), parse_policy)

    def group(self, db: Connection, parts: dict[str, str]) -> ComparisonGroup:
        kind = "comparison" if "comparison" in parts else "package"
        return self._group(db, kind, parts.get(kind, ""))

    def group_by_hash(self, db: Connection, sha256: str) -> ComparisonGroup | None:
        if _has(db, "comparison", sha256):
            return self._group(db, "comparison", sha256)
        packages = db.execute("SELECT sha256 FROM shared WHERE kind = 'package'").fetchall()
        groups = (self._group(db, "package", each) for (each,) in packages)
        return next((group for group in groups if group.sha256 == sha256), None)

    def _group(self, db: Connection, kind: str, sha256: str) -> ComparisonGroup:
        if kind == "package":
            return self._read(db, kind, sha256, lambda content: peek_package(content)[2])
        return self._read(db, kind, sha256, lambda it: ComparisonGroup.from_dict(json.loads(it)))

    def _read(self, db: Connection, kind: str, sha256: str, parse: Callable[[Any], Any]) -> Any:
        if (found := self._parsed.get((kind, sha256))) is None:
            found = self._parsed[kind, sha256] = parse(content_of(db, kind, sha256))
        return found


def whole_content(db: Connection, kind: str, sha256: str) -> Any:
    """None if it is missing or changed."""
    query = "SELECT content FROM shared WHERE kind = ? AND sha256 = ?"
    (content,) = db.execute(query, (kind, sha256)).fetchone() or [None]
    fits = isinstance(content, bytes if kind == "package" else str) and digest(content) == sha256
    return content if fits else None


def content_of(db: Connection, kind: str, sha256: str) -> Any:
    if (content := whole_content(db, kind, sha256)) is None:
        raise XaiError(
            "A copy that the register keeps ({part}) is missing or was changed. Check the "
            "register, and look for it in a backup.",
            part=part_name(kind),
        )
    return content


def cut_logos(db: Connection, letter: dict[str, Any]) -> list[tuple[str, str]]:
    """HTML with a logo becomes a list: text, the logo's hash, text, and so on."""
    logos: list[tuple[str, str]] = []
    for name, markup in letter.items():
        if name.endswith("html") and markup and (pieces := _LOGO.split(markup))[1:]:
            stored = [_put(db, "logo", address) for address in pieces[1::2]]
            pieces[1::2] = [sha256 for _, sha256 in stored]
            letter[name], logos = pieces, logos + stored
    return list(dict.fromkeys(logos))


def restore_logos(db: Connection, letter: dict[str, Any]) -> None:
    for name, pieces in letter.items():
        if name.endswith("html") and isinstance(pieces, list):
            pieces[1::2] = [content_of(db, "logo", sha256) for sha256 in pieces[1::2]]
            letter[name] = "".join(pieces)


def _has(db: Connection, kind: str, sha256: str) -> bool:
    query = "SELECT 1 FROM shared WHERE kind = ? AND sha256 = ?"
    return db.execute(query, (kind, sha256)).fetchone() is not None


def _put(db: Connection, kind: str, content: str | bytes) -> tuple[str, str]:
    if not _has(db, kind, sha256 := digest(content)):
        db.execute("INSERT INTO shared VALUES (?, ?, ?)", (kind, sha256, content))
    return kind, sha256
