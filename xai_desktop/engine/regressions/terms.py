"""A factor of a patsy formula, such as np.log(x), in a preparation's words. Nothing is executed."""

import ast
import json
import re
from typing import Any

import numpy as np
import pandas as pd

from xai_desktop.engine.preparation import Input
from xai_desktop.engine.preparation.cells import as_numbers
from xai_desktop.engine.preparation.formula import LONGEST, bracketed
from xai_desktop.engine.protocols import UserValue
from xai_desktop.errors import MessageError

_SIGNS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "**",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
}
_SAME = ("log", "log1p", "log2", "log10", "sqrt", "exp", "abs", "floor", "round")
_CALLS = {
    **{(name, 1): name + "({})" for name in _SAME},
    ("I", 1): "{}",
    ("square", 1): "({} ** 2)",
    ("where", 3): "where({}, {}, {})",
    ("power", 2): "({} ** {})",
    ("pow", 2): "({} ** {})",
    ("minimum", 2): "min({}, {})",
    ("maximum", 2): "max({}, {})",
}


class Unsupported(MessageError):
    """The message names what the model uses."""


class Factor:
    """`frame` holds the training rows."""

    def __init__(self, text: str, frame: pd.DataFrame) -> None:
        self.text, self._frame = text, frame
        node = ast.Name(text) if text in frame else self._parsed()
        match node:
            case ast.Call(func=ast.Name(id="C"), args=[inner, *_]):
                node, self.is_declared = inner, True
            case _:
                self.is_declared = False  # as a category
        self.formula = self._read(node)
        column = self._column(node)
        self.origin: dict[str, Any] = {"column": column} if column else {"formula": self.formula}

    def values(self) -> pd.Series:
        return pd.Series(Input(name=self.text, **self.origin).values(self._frame))

    def levels(self) -> dict[str, Any]:
        """By the text that stands for each in the name of a coefficient."""
        values = self.values()
        found = values.cat.categories if values.dtype == "category" else values.dropna().unique()
        levels = {str(level): level for level in found.tolist()}
        if "formula" in self.origin:  # ours gives only floats
            levels |= {str(int(level)): level for level in found if level.is_integer()}
            levels |= {"False": 0.0, "True": 1.0} if set(found) <= {0, 1} else {}
        return levels

    def test(self, level: UserValue) -> str:
        """A formula that gives 1 for this level."""
        return f"({self.formula} == {_literal(level)})"

    def _parsed(self) -> ast.expr:
        if len(self.text) <= LONGEST:
            quoted = re.sub("`(.*?)`", lambda name: f"Q({name[1]!r})", self.text)
            try:
                return ast.parse(quoted, mode="eval").body
            except (SyntaxError, ValueError, RecursionError, MemoryError):
                pass
        raise self._unsupported()

    def _column(self, node: ast.expr) -> str | None:
        match node:
            case ast.Name(id=name) | ast.Call(ast.Name(id="Q"), [ast.Constant(str() as name)]):
                if name not in self._frame:  # a variable of the training script
                    raise self._unsupported()
                return name
        return None

    def _read(self, node: ast.expr) -> str:
        if column := self._column(node):
            return bracketed(column)
        match node:
            case ast.Constant(value=bool() as flag):
                return str(int(flag))
            case ast.Constant(value=int() | float() | str() as value):
                return _literal(value)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return f"(-{self._read(operand)})"
            case ast.BinOp(left, sign, right) | ast.Compare(left, [sign], [right]):
                bitwise = isinstance(sign, ast.BitAnd | ast.BitOr) and not _is_test(node)
                if type(sign) in _SIGNS and not bitwise:
                    return f"({self._read(left)} {_SIGNS[type(sign)]} {self._read(right)})"
            case ast.Call(
                func=ast.Name(id=name) | ast.Attribute(ast.Name(id="np" | "numpy"), name),
                args=given,
                keywords=[],
            ):
                parts = [self._read(each) for each in given]
                if (name, len(parts)) in _CALLS:
                    return _CALLS[name, len(parts)].format(*parts)
                if name in ("center", "standardize", "scale") and len(parts) == 1:
                    return self._standardised(parts[0], scaled=name != "center")
        raise self._unsupported()

    def _standardised(self, formula: str, scaled: bool) -> str:
        numbers = as_numbers(pd.Series(Input(name=self.text, formula=formula).values(self._frame)))
        centred = f"({formula} - {_literal(float(np.mean(numbers)))})"
        return f"({centred} / {_literal(float(np.std(numbers)))})" if scaled else centred

    def _unsupported(self) -> Unsupported:
        return Unsupported("the term “{text:.80}”", text=self.text)


def _is_test(node: ast.expr) -> bool:
    match node:
        case ast.BinOp(left, ast.BitAnd() | ast.BitOr(), right):
            return _is_test(left) and _is_test(right)
    return isinstance(node, ast.Compare)


def _literal(value: UserValue) -> str:
    if isinstance(value, str | bool):
        return json.dumps(str(value), ensure_ascii=False)
    return f"({value!r})"
