"""Linked columns: + − × ÷, brackets, numbers, [columns] and old([column]). Nothing is executed."""

import ast
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from xai_desktop.engine.arrays import Floats
from xai_desktop.errors import XaiError

_LONGEST = 300
_OPERATORS: dict[type, Any] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
}
_SIGNS = str.maketrans("×÷−", "*/-")
_TOKEN = re.compile(r"\[([^\[\]]+)\]|(?<![\w.])(?!old\s*\()([^\W\d]\w*)|[×÷−]")
Term = Callable[[Floats, Floats], Any]  # of the changed rows, and the application's own row


class LinkFormula:
    def __init__(self, text: str, position: Callable[[str], int], path: str) -> None:
        self.inputs: set[int] = set()  # the columns whose new values it reads
        self.named: set[int] = set()
        self._fault = XaiError(
            "In the policy, “{path}” is not a formula. Use numbers, [column names], old([column "
            "name]), + - * / and brackets, in at most {longest} characters.",
            path=path,
            longest=_LONGEST,
        )
        if len(text) > _LONGEST:
            raise self._fault

        def numbered(token: re.Match[str]) -> str:
            name = token[1] or token[2]
            return f" c{position(name)} " if name else token[0].translate(_SIGNS)

        try:
            self._term = self._read(ast.parse(_TOKEN.sub(numbered, text).strip(), mode="eval").body)
        except (SyntaxError, ValueError, OverflowError, RecursionError) as error:
            raise self._fault from error

    def values(self, cells: Floats, origin: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.broadcast_to(self._term(cells, origin), len(cells)).astype(np.float64)

    def _read(self, node: ast.expr) -> Term:
        match node:
            case ast.Constant(value=int() | float() as number):
                constant = float(number)
                return lambda cells, origin: constant
            case ast.Name(id=name):
                at = self._column(name)
                self.inputs.add(at)
                return lambda cells, origin: cells[:, at]
            case ast.Call(func=ast.Name(id="old"), args=[ast.Name(id=name)], keywords=[]):
                at = self._column(name)
                return lambda cells, origin: origin[at]
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                inner = self._read(operand)
                return lambda cells, origin: -inner(cells, origin)
            case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
                first, second, join = self._read(left), self._read(right), _OPERATORS[type(sign)]
                return lambda cells, origin: join(first(cells, origin), second(cells, origin))
        raise self._fault

    def _column(self, name: str) -> int:
        at = int(name.removeprefix("c"))
        self.named.add(at)
        return at
