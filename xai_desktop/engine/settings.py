"""How a method's settings are offered: each field of its dataclass says so, once."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, MISSING, dataclass, field, fields
from functools import cache
from typing import Any, NamedTuple

from xai_desktop.messages import Message, Phrase

TABLES = frozenset({"table"})
ALL_KINDS = frozenset({"table", "text", "image"})


@dataclass(frozen=True)
class SettingControl:
    label: Message
    about: Message
    _: KW_ONLY
    # It applies to a case that is any of these: a kind of input, "probability" or "regression".
    cases: frozenset[str] = ALL_KINDS


@dataclass(frozen=True)
class Choice(SettingControl):
    choices: Mapping[str, Message]  # value: text, the default first


@dataclass(frozen=True)
class Number(SettingControl):
    least: float
    most: float
    step: float = 1
    decimals: int = 0
    is_share: bool = False  # shown as a percentage; `decimals` are the percentage's

    @property
    def is_whole(self) -> bool:
        return not (self.decimals or self.is_share)


@dataclass(frozen=True)
class RowCount(Number):
    """A number of rows, or "all"."""


class Setting(NamedTuple):
    key: str
    default: Any  # None leaves it to the engine
    control: Choice | Number
    flag: bool  # whether the command line has it too


def setting(default: Any, *controls: Choice | Number, flag: bool = False) -> Any:
    """A dataclass field. It has several controls if its choices depend on the kind of input."""
    return field(default=default, metadata={"controls": controls, "flag": flag})


def seed_setting() -> Any:
    about = Phrase("The same seed gives the same result. Change it to see how much is chance.")
    return setting(0, Number(Phrase("Random seed"), about, 0, 2**31 - 1), flag=True)


def background_setting() -> Any:
    """How many reference rows to draw, "all", or a DataFrame."""
    about = Phrase(
        "How many reference rows this case is compared with, or all. A sample is quicker for some "
        "models, and its error is part of each interval."
    )
    return setting(
        100, RowCount(Phrase("Background rows"), about, 1, 100_000, cases=TABLES), flag=True
    )


@cache
def settings_of(declared: type) -> tuple[Setting, ...]:
    return tuple(
        Setting(
            each.name,
            None if each.default is MISSING else each.default,
            control,
            each.metadata["flag"],
        )
        for each in fields(declared)
        for control in each.metadata.get("controls", ())
    )
