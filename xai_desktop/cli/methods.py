"""The flags that choose a method and set it. They follow from each method's settings."""

from argparse import ArgumentTypeError, Namespace, _ActionsContainer
from typing import Any

from xai_desktop.catalogue import in_english
from xai_desktop.engine.method import Method
from xai_desktop.engine.methods import METHODS
from xai_desktop.engine.settings import Choice, Number, RowCount, Setting, settings_of
from xai_desktop.errors import XaiError

DEFAULT_METHOD = "shap"


@in_english()
def add_method_flags(group: _ActionsContainer) -> None:
    group.add_argument("--method", choices=list(METHODS), default=DEFAULT_METHOD)
    titles = ", ".join(method.title for method in METHODS.values() if method.takes_target)
    group.add_argument(
        "--target",
        metavar="CLASS",
        help=f"{titles}: the class to explain; by default the predicted one. Counterfactuals: the "
        "class to reach, or a range such as 100..150, 100.. or ..150",
    )
    group.add_argument(
        "--versus", metavar="CLASS", help="SHAP: why the target rather than this one"
    )
    group.add_argument(
        "--locked",
        action="extend",
        nargs="+",
        metavar="COLUMN",
        help="Counterfactuals: columns, or words, that must stay as they are",
    )
    for key, users in _flags().items():
        controls = [setting.control for _, setting in users]
        choices = [each for one in controls if isinstance(one, Choice) for each in one.choices]
        whole = all(isinstance(one, Number) and one.is_whole for one in controls)
        rows = all(isinstance(one, RowCount) for one in controls)
        group.add_argument(
            _spelled(key),
            type=str if choices else _rows if rows else int if whole else float,
            choices=list(dict.fromkeys(choices)) or None,
            help=_help(users).replace("%", "%%"),
        )


def method_options(arguments: Namespace) -> dict[str, Any]:
    """The keywords of the chosen method's `run`."""
    method = METHODS[arguments.method]
    applies = {key: method in dict(users) for key, users in _flags().items()}
    applies |= {"target": method.takes_target or method.takes_goal, "locked": method.takes_goal}
    applies["versus"] = method.name == "shap"
    given = {key: value for key in applies if (value := getattr(arguments, key)) is not None}
    if foreign := sorted(key for key in given if not applies[key]):
        raise XaiError(
            "{flag} does not apply to --method {name}.", flag=_spelled(foreign[0]), name=method.name
        )
    if method.takes_goal and "target" in given:
        given["reach"] = given.pop("target")
    return given


def _flags() -> dict[str, list[tuple[Method, Setting]]]:
    """Methods that have a setting of the same name share its flag."""
    found: dict[str, list[tuple[Method, Setting]]] = {}
    for method in METHODS.values():
        for setting in settings_of(method.settings):
            if setting.flag:
                found.setdefault(setting.key, []).append((method, setting))
    return found


def _help(users: list[tuple[Method, Setting]]) -> str:
    titles: dict[str, list[str]] = {}
    for method, setting in users:
        default = "" if setting.default is None else f" Default: {setting.default}."
        titles.setdefault(f"{setting.control.about}{default}", []).append(method.title)
    return " ".join(f"{', '.join(names)}: {text}" for text, names in titles.items())


def _rows(text: str) -> int | str:
    try:
        return text if text == "all" else int(text)
    except ValueError:
        raise ArgumentTypeError(f"give a number of rows or “all”, not “{text}”") from None


def _spelled(key: str) -> str:
    return "--" + key.replace("_", "-")
