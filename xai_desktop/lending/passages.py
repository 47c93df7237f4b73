"""The named passages of the shipped letters, and a lender's own wording for them."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from xai_desktop.engine.direction import isolate
from xai_desktop.errors import XaiError
from xai_desktop.files.keys import suggest
from xai_desktop.files.toml import parse_toml
from xai_desktop.lending.policy import Policy
from xai_desktop.messages import Message, Phrase
from xai_desktop.notation import language_of

SOURCE = "en"  # the other shipped languages are model-made translations of this one
COMMON = ("name", "reference", "lender", "contact")  # every passage may use these
Shipped = Mapping[str, str]  # the shipped files' texts, by their paths
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_LONGEST = 5000


def shipped_languages(shipped: Shipped) -> list[str]:
    found = (re.fullmatch(r"shared/(\w{2,3})\.toml", name) for name in shipped)
    return sorted((each[1] for each in found if each), key=lambda code: (code != SOURCE, code))


def shipped_sections(shipped: Shipped, language: str = SOURCE) -> Mapping[str, Mapping[str, str]]:
    """By the kind of letter that they belong to."""
    return _parsed(shipped.get(f"shared/{language}.toml", ""))


def shipped_passages(shipped: Shipped, language: str = SOURCE) -> Mapping[str, str]:
    return _flat(shipped.get(f"shared/{language}.toml", ""))


def shipped_parts(shipped: Shipped) -> Mapping[str, str]:
    """The pieces of layout that a template may include."""
    return _parsed(shipped.get("shared/parts.toml", ""))


def in_language(tables: Mapping[str, Mapping[str, str]], tag: str) -> dict[str, str]:
    """From a policy's tables by language. One for the very region, such as es-MX, comes first."""
    same = [name for name in tables if language_of(name) == language_of(tag)]
    same.sort(key=lambda name: (_spelled(name) == _spelled(tag), name == language_of(tag)))
    return {key: text for name in same for key, text in tables[name].items()}


def own_placeholders(original: str) -> list[str]:
    """Those that carry what the passage is there to say."""
    return [name for name in _PLACEHOLDER.findall(original) if name not in COMMON]


def passage_fault(text: str, original: str) -> Message | None:
    """What is wrong with a lender's `text` for a passage, if anything."""
    needed, used = own_placeholders(original), _PLACEHOLDER.findall(text)
    known = [f"{{{name}}}" for name in (*needed, *COMMON)]
    if not text.strip():
        return Phrase("It is empty. Give it words, or use the shipped ones.")
    if len(text) > _LONGEST:
        return Phrase("It has more than {most:,} characters. Shorten it.", most=_LONGEST)
    if unknown := [f"{{{name}}}" for name in used if name not in (*needed, *COMMON)]:
        advice = suggest(unknown[0], known)
        return Phrase("Nothing fills in “{name}”. {advice}", name=unknown[0], advice=advice)
    if re.search("[{}]", _PLACEHOLDER.sub("", text)):
        return Phrase("Curly brackets go only round a name, as in “{name}”.", name=known[0])
    if dropped := [f"{{{name}}}" for name in needed if name not in used]:
        return Phrase("It must keep {names:quoted}.", names=dropped)
    return None


def check_wording(shipped: Shipped, policy: Policy) -> None:
    originals = shipped_passages(shipped)
    for language, wording in policy.letter.wording.items():
        for key, text in wording.items():
            path = f"letter.wording.{language}.{key}"
            if key not in originals:
                raise XaiError(
                    "In the policy, “{path}” is no passage of the letters. {advice}",
                    path=path,
                    advice=suggest(key, originals),
                )
            if fault := passage_fault(text, originals[key]):
                raise XaiError(
                    "In the policy, the passage “{path}” cannot be used. {fault}",
                    path=path,
                    fault=fault,
                )


class Passages:
    """In one language: the lender's own, else the shipped ones, else the English ones."""

    def __init__(self, shipped: Shipped, policy: Policy, tag: str) -> None:
        self._own = in_language(policy.letter.wording, tag)
        self._shipped = shipped_passages(shipped, language_of(tag))
        self._english = shipped_passages(shipped)
        self._is_translation = language_of(tag) != SOURCE
        self.model_made: set[str] = set()  # the keys of such passages that were said
        self.left_in_english: set[str] = set()

    def say(self, key: str, /, **values: object) -> str:
        if key not in self._english:
            raise XaiError(
                "there is no passage “{key}”. {advice}", key=key, advice=suggest(key, self._english)
            )
        if self._is_translation and key not in self._own:
            (self.model_made if key in self._shipped else self.left_in_english).add(key)
        text = self._own.get(key) or self._shipped.get(key) or self._english[key]
        if absent := set(_PLACEHOLDER.findall(text)) - values.keys():
            raise XaiError(
                "the passage “{key}” needs {names:quoted}", key=key, names=sorted(absent)
            )
        return _PLACEHOLDER.sub(lambda name: isolate(values[name[1]]), text)


def _spelled(tag: str) -> str:
    return tag.replace("_", "-").lower()


@lru_cache(maxsize=32)
def _parsed(text: str) -> dict[str, Any]:
    return parse_toml(text, Phrase("template"))


@lru_cache(maxsize=32)
def _flat(text: str) -> dict[str, str]:
    return {key: words for section in _parsed(text).values() for key, words in section.items()}
