"""The flags of each command. The window's need nothing heavy, so that it opens at once."""

from argparse import ArgumentParser, ArgumentTypeError, _ActionsContainer
from contextlib import suppress
from importlib import import_module
from math import isfinite
from pathlib import Path
from typing import Any, NoReturn

from xai_desktop import __version__
from xai_desktop.errors import XaiError
from xai_desktop.examples import CATALOG

COMMANDS = {
    "explain": "explain one prediction, or write SHAP values for many rows",
    "decide": "give a credit decision's reasons and options, and write its letter",
    "key": "make the key that signs packages, or trust head office's",
    "package": "check a policy on a whole file, and sign it with its model for the branches",
    "register": "list, check or audit a register of decisions and letters",
    "score": "check how a model is fed from a table, and score every row",
    "validate": "measure how good a model is, where it is weak, and how it treats groups",
    "compare": "compare two models, two data sets or two rows",
    "report": "write a saved project's report, also on newer data",
    "verify": "check saved work against its model, and say what differs",
}


def _pair(text: str) -> tuple[str, str]:
    column, _, value = text.rpartition("=")
    if not column or not value:
        raise ArgumentTypeError(f"write a column, “=” and its value, not “{text}”")
    return column, value


def _flag(text: str) -> bool:
    if text.lower() not in ("true", "false"):
        raise ArgumentTypeError(f"write true or false, not “{text}”")
    return text.lower() == "true"


def _finite(text: str) -> float:
    with suppress(ValueError):
        if isfinite(value := float(text)):
            return value
    raise ArgumentTypeError(f"write a number such as 0.2, not “{text}”")


_MANY: dict[str, Any] = {"action": "append", "default": []}
_PAIRS: dict[str, Any] = _MANY | {"type": _pair}


class _Parser(ArgumentParser):
    def __init__(self, **keywords: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(allow_abbrev=False, **keywords)

    def error(self, message: str) -> NoReturn:
        raise XaiError("{message}. See `{prog} --help`.", message=message, prog=self.prog)


def window_parser() -> ArgumentParser:
    commands = "; ".join(f"`{name}`: {purpose}" for name, purpose in COMMANDS.items())
    parser = _Parser(
        prog="xai-desktop",
        description="Opens the window, to explain a model's predictions.",
        epilog=f"Commands that need no display, each with its own --help. {commands}.",
    )
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="a model with its companions, data, a folder, or a lesson",
    )
    parser.add_argument("--version", action="version", version=__version__)
    _add_model_flags(parser)
    return parser


def command_parser(command: str) -> ArgumentParser:
    parser = _Parser(prog=f"xai-desktop {command}", description=COMMANDS[command])
    flags = {
        "explain": _add_explain_flags,
        "score": _add_score_flags,
        "validate": _add_validate_flags,
        "compare": _add_compare_flags,
        "verify": _add_verify_flags,
    }
    # The others declare their own, in a module that may load the engine.
    (flags.get(command) or import_module(f"xai_desktop.cli.{command}").add_flags)(parser)
    return parser


def _add_model_flags(parser: _ActionsContainer) -> None:
    parser.add_argument("--example", choices=[entry.name for entry in CATALOG])
    parser.add_argument("--trust", action="store_true", help="let the model file run code")
    parser.add_argument("--python", metavar="EXE", help="the Python to run the model in")


def add_source_flags(parser: ArgumentParser) -> None:
    source = parser.add_argument_group("model and data")
    source.add_argument("--model", metavar="M", help="a model file or folder, or hf:OWNER/NAME")
    source.add_argument("--data", metavar="D", help="a table, or a folder of pictures")
    source.add_argument(
        "--label", metavar="COLUMN", help="the outcome; trains a baseline if no model"
    )
    _add_preparation_flags(source)
    _add_model_flags(source)
    source.add_argument("--rename", **_PAIRS, metavar="COLUMN=NAME", help="the model's name for it")
    source.add_argument("--ignore", **_MANY, metavar="COLUMN", help="a column that is no input")
    _add_reading_flags(parser)


def _add_preparation_flags(group: _ActionsContainer) -> None:
    group.add_argument(
        "--with",
        **_MANY,
        dest="companions",
        metavar="FILE",
        help="a scaler, encoder, vectorizer or list of columns; can be repeated",
    )
    group.add_argument("--preparation", metavar="P.toml", help="how columns become its inputs")


def _add_reading_flags(parser: ArgumentParser) -> None:
    reading = parser.add_argument_group("if the table is ambiguous")
    reading.add_argument("--sheet", metavar="NAME")
    reading.add_argument("--delimiter", metavar="MARK")
    reading.add_argument("--encoding", metavar="NAME")
    reading.add_argument("--header", type=int, metavar="LINE", help="counted from 1; 0 for none")
    reading.add_argument("--decimal", choices=[".", ","], metavar="MARK", help=". or ,")
    reading.add_argument("--dates", choices=["day-first", "month-first"])
    reading.add_argument("--dayfirst", nargs="?", const=True, type=_flag, metavar="true|false")
    reading.add_argument("--missing", **_MANY, metavar="WORD", help="stands for a missing value")
    reading.add_argument(
        "--types", **_PAIRS, metavar="COLUMN=TYPE", help="number, date, boolean, category or text"
    )


def _add_explain_flags(parser: ArgumentParser) -> None:
    from xai_desktop.cli.methods import add_method_flags  # it loads the engine

    add_source_flags(parser)
    what = parser.add_argument_group("what to explain").add_mutually_exclusive_group(required=True)
    what.add_argument("--row", type=int, metavar="N", help="a data row, counted from 0")
    what.add_argument("--rows", choices=["all"], help="SHAP values of every row; needs --out")
    what.add_argument("--text", metavar="STRING")
    what.add_argument("--image", metavar="FILE")
    add_method_flags(parser.add_argument_group("how"))
    output = parser.add_argument_group("output")
    output.add_argument("--json", action="store_true")
    output.add_argument("--plot", metavar="FILE", help="also draw it, as PNG, SVG or PDF")
    output.add_argument(
        "--out",
        metavar="FILE",
        help="for --rows all: CSV, XLSX or Parquet. For a picture: its heat map, as PNG or JPEG",
    )


def _add_score_flags(parser: ArgumentParser) -> None:
    add_source_flags(parser)
    parser.add_argument("--against", metavar="COLUMN", help="production scores to reconcile with")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--out", metavar="FILE", help="write the scores: CSV, XLSX or Parquet")
    parser.add_argument("--save-preparation", metavar="P.toml", help="to correct it, or pass it on")


def _add_validate_flags(parser: ArgumentParser) -> None:
    _add_judging_flags(parser)
    parser.add_argument("--by", default="", metavar="COLUMN", help="compare its groups' approvals")


def _add_compare_flags(parser: ArgumentParser) -> None:
    _add_judging_flags(parser)
    group = parser.add_argument_group("what to compare with")
    other = group.add_mutually_exclusive_group(required=True)
    other.add_argument("--other-model", metavar="M2", help="on the same data")
    other.add_argument("--other-data", metavar="D2", help="under the same model")
    other.add_argument("--split", default="", metavar="FILTER", help="these rows against the rest")
    other.add_argument("--other-row", type=int, metavar="K", help="from --row to this one")
    group.add_argument("--row", type=int, metavar="N", help="a data row, counted from 0")
    group.add_argument("--other-with", **_MANY, metavar="FILE", help="as --with, for M2")
    group.add_argument("--other-preparation", metavar="P.toml", help="as --preparation, for M2")


def _add_judging_flags(parser: ArgumentParser) -> None:
    add_source_flags(parser)
    add = parser.add_argument
    add("--event", metavar="CLASS", help="the class of interest")
    add("--cutoff", type=_finite, metavar="X", help="a row is flagged from this score upward")
    add("--where", default="", metavar="FILTER", help="only such rows, as in 'age > 40'")
    add("--weights", default="", metavar="COLUMN", help="sampling weights")
    add("--json", action="store_true")
    add("--report", type=Path, metavar="FILE", help="also write a report: DOCX, PDF, HTML or XLSX")


def _add_verify_flags(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="F.xai")
    parser.add_argument("--trust", action="store_true", help="let the model file run code")
    parser.add_argument("--model", metavar="M", help="where the model is now, if it has moved")
    parser.add_argument("--python", metavar="EXE", help="the Python to run the model in")
    _add_preparation_flags(parser)
    _add_reading_flags(parser)
