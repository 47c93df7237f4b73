"""Formulas over a table's columns, such as log([Income] + [Co-income]). Nothing is executed."""

import ast
import re
from collections.abc import Callable, Mapping
from functools import lru_cache, reduce
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from xai_desktop.engine.data.units import leading_number
from xai_desktop.engine.preparation.cells import as_numbers, by_level, is_among
from xai_desktop.errors import XaiError
from xai_desktop.messages import Phrase

LONGEST = 1000
Operand: TypeAlias = pd.Series | np.ndarray | float | str
Term = Callable[[Mapping[str, pd.Series]], Operand]
Trend = Literal["constant", "straight", "monotone", "other"]

_TOKEN = re.compile(r"""\[((?:[^\]]|\]\])+)\]|"(?:[^"\\]|\\.)*"|'[^']*'|<>|[<>!=]=|[×÷−^=≤≥≠]""")
_SIGNS = {"×": "*", "÷": "/", "−": "-", "^": "**", "=": "==", "≤": "<=", "≥": ">="}
_SIGNS |= {"≠": "!=", "<>": "!="}
_OPERATORS: dict[type, np.ufunc] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.Pow: np.power,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
}
_RISING = ("log", "log1p", "log2", "log10", "sqrt")


def bracketed(column: object) -> str:
    return f"[{str(column).replace(']', ']]')}]"


def _numbers(value: Operand) -> np.ndarray:
    if isinstance(value, str):
        raise XaiError(
            "A formula can compare the text “{value}”, but not compute with it.", value=value
        )
    return as_numbers(value) if isinstance(value, pd.Series) else np.asarray(value, np.float64)


def _of_numbers(function: Callable[..., Operand]) -> Callable[..., Operand]:
    return lambda *values: function(*map(_numbers, values))


def _keeping_gaps(test: Callable[..., Operand]) -> Callable[..., Operand]:
    return _of_numbers(lambda a, b: np.where(np.isnan(a) | np.isnan(b), np.nan, test(a, b)))


def _series(value: Operand) -> pd.Series:
    return value if isinstance(value, pd.Series) else pd.Series(np.atleast_1d(value))


def _part(texts: Operand, mark: Operand, place: Operand) -> pd.Series:
    pieces = _series(texts).astype("str").str.strip().str.split(str(mark), regex=False)
    return pieces.str.get(int(place) - 1)


def _of_date(name: str) -> Callable[[Operand], Operand]:
    def part(values: Operand) -> Operand:
        dates = pd.to_datetime(_series(values), errors="coerce", format="mixed")
        return as_numbers(getattr(dates.dt, name))

    return part


# Each with its number of arguments.
FUNCTIONS: dict[str, tuple[int, Callable[..., Operand]]] = {
    **{name: (1, _of_numbers(getattr(np, name))) for name in (*_RISING, "exp", "abs", "floor")},
    "round": (1, _of_numbers(np.round)),
    "min": (2, _of_numbers(np.minimum)),
    "max": (2, _of_numbers(np.maximum)),
    "where": (3, _of_numbers(lambda t, a, b: np.where(np.isnan(t), t, np.where(t != 0, a, b)))),
    "fill": (2, _of_numbers(lambda value, other: np.where(np.isnan(value), other, value))),
    "missing": (1, lambda values: _series(values).isna().to_numpy(np.float64)),
    "number": (1, lambda values: by_level(_series(values), leading_number)),
    "part": (3, _part),
    **{name: (1, _of_date(name)) for name in ("year", "month", "day", "weekday", "hour", "minute")},
}


class Formula:
    def __init__(self, text: str) -> None:
        self.text = text
        self.columns: list[str] = []
        if len(text) > LONGEST:
            raise XaiError("A formula can have at most {longest:,} characters.", longest=LONGEST)
        try:
            self._tree = ast.parse(_TOKEN.sub(self._token, text).strip(), mode="eval").body
            self._term = self._read(self._tree)
        except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
            raise self._fault("Check its brackets and signs.") from None

    def values(self, columns: Mapping[str, pd.Series], count: int) -> pd.Series:
        """What cannot be computed, such as the log of 0, is a gap."""
        try:
            with np.errstate(all="ignore"):
                found = self._term(columns)
        except (TypeError, ValueError, OverflowError) as error:
            raise self._fault("A function is given the wrong kind of value.") from error
        if isinstance(found, pd.Series) and len(found) == count:
            return found
        numbers = np.broadcast_to(_numbers(found), count)
        return pd.Series(np.where(np.isfinite(numbers), numbers, np.nan))

    @property
    def trend(self) -> Trend:
        """How the result follows a lone column. "monotone" may be undefined below zero."""
        return _trend(self._tree)

    def _token(self, token: re.Match[str]) -> str:
        if token[1] is None:
            return _SIGNS.get(token[0], token[0])
        if (name := token[1].replace("]]", "]")) not in self.columns:
            self.columns.append(name)
        return f" _{self.columns.index(name)} "

    def _read(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(value=int() | float() | str() as value):
                constant = value if isinstance(value, str) else float(value)
                return lambda columns: constant
            case ast.Name(id=name):
                if name not in (f"_{at}" for at in range(len(self.columns))):
                    raise self._fault(
                        'Write a column as [{name}], and a text as "{name}".', name=name
                    )
                return lambda columns: columns[self.columns[int(name[1:])]]
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                factor = -1.0 if isinstance(sign, ast.USub) else 1.0
                return self._applied(lambda value: factor * _numbers(value), operand)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return self._applied(lambda value: _keeping_gaps(np.equal)(value, 0), operand)
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
                return self._applied(_of_numbers(_OPERATORS[type(sign)]), left, right)
            case ast.BoolOp(op=sign, values=values):
                join = _keeping_gaps(_OPERATORS[type(sign)])
                return self._applied(lambda *tests: reduce(join, tests), *values)
            case ast.Compare(left=left, ops=signs, comparators=rights):
                pairs = zip(signs, [left, *rights], rights, strict=False)
                tests = [self._comparison(*each) for each in pairs]
                return lambda columns: reduce(np.multiply, (test(columns) for test in tests))
            case ast.Call(func=ast.Name(id=name), args=given, keywords=[]):
                if name.lower() not in FUNCTIONS:
                    raise self._fault(
                        "It can use {functions:listing,99}, but not {name}.",
                        functions=FUNCTIONS,
                        name=name,
                    )
                count, function = FUNCTIONS[name.lower()]
                if len(given) != count:
                    raise self._fault(
                        ("{name} takes {count} value.", "{name} takes {count} values."),
                        name=name,
                        count=count,
                    )
                return self._applied(function, *given)
        raise self._fault("Use numbers, [columns], + - * / **, comparisons and functions.")

    def _applied(self, function: Callable[..., Operand], *nodes: ast.expr) -> Term:
        terms = [self._read(node) for node in nodes]
        return lambda columns: function(*(term(columns) for term in terms))

    def _comparison(self, sign: ast.cmpop, left: ast.expr, right: ast.expr) -> Term:
        if type(sign) not in _OPERATORS:
            raise self._fault("Compare with ==, !=, <, <=, > or >=.")

        def compare(first: Operand, second: Operand) -> Operand:
            text, other = (first, second) if isinstance(first, str) else (second, first)
            if isinstance(text, str) and isinstance(sign, ast.Eq | ast.NotEq):
                return 1.0 * (is_among(_series(other), [text]) == isinstance(sign, ast.Eq))
            return _keeping_gaps(_OPERATORS[type(sign)])(first, second)

        return self._applied(compare, left, right)

    def _fault(self, template: str | tuple[str, str], /, **values: object) -> XaiError:
        remedy = Phrase(template, **values)
        return XaiError("“{text:.80}” is not a formula. {remedy}", text=self.text, remedy=remedy)


parsed = lru_cache(maxsize=4096)(Formula)


def _trend(node: ast.expr) -> Trend:
    match node:
        case ast.Constant():
            return "constant"
        case ast.Name():
            return "straight"
        case ast.UnaryOp(op=ast.USub() | ast.UAdd(), operand=operand):
            return _trend(operand)
        case ast.BinOp(left=left, op=ast.Add() | ast.Sub() | ast.Mult() | ast.Div(), right=right):
            if _trend(right) == "constant":
                return _trend(left)
            if _trend(left) == "constant" and not isinstance(node.op, ast.Div):
                return _trend(right)
        case ast.Call(func=ast.Name(id=name), args=[ast.Name()]) if name in _RISING:
            return "monotone"
    return "other"
