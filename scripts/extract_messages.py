"""Writes the catalogues' template to the given .pot file, and compiles the translations.

Babel's own reader of Python takes a fixed list of functions, and no plural as a pair. Here a
callable takes a template if it has a positional-only parameter `template`, or inherits one.
"""

import ast
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

PACKAGE = Path(__file__).parents[1] / "xai_desktop"


class TemplateUse(NamedTuple):
    path: str  # within the package
    call: ast.Call
    template: ast.expr  # each arm of a conditional is a use, and a module's constant is looked up

    @property
    def texts(self) -> tuple[str, ...]:
        """The template, or its singular and plural. Nothing if it is not written out."""
        parts = self.template.elts if isinstance(self.template, ast.Tuple) else [self.template]
        texts = tuple(str(each.value) for each in parts if isinstance(each, ast.Constant))
        return texts if len(texts) == len(parts) and all(texts) else ()


def template_uses() -> Iterator[TemplateUse]:
    modules = {path: ast.parse(path.read_bytes()) for path in sorted(PACKAGE.rglob("*.py"))}
    nodes = {path: list(ast.walk(module)) for path, module in modules.items()}
    public = _takers([node for each in nodes.values() for node in each], {})
    public = {name: place for name, place in public.items() if not name.startswith("_")}
    for path, module in modules.items():
        takers = _takers(nodes[path], public)
        constants = {
            _name(each.targets[0]): each.value
            for each in module.body
            if isinstance(each, ast.Assign)
        }
        for call, callee in _calls(nodes[path]):
            if callee in takers and takers[callee] < len(call.args):
                for arm in _arms(call.args[takers[callee]], constants):
                    yield TemplateUse(path.relative_to(PACKAGE).as_posix(), call, arm)


def extracted(uses: Iterable[TemplateUse]) -> Catalog:
    catalog = Catalog(project="XAI Desktop", charset="utf-8")
    for use in uses:
        if texts := use.texts:
            message = catalog.add(texts if texts[1:] else texts[0])
            message.locations.append((f"{PACKAGE.name}/{use.path}", use.template.lineno))
            message.flags.discard("python-format")  # "95 % interval" is none
    return catalog


def compile_catalogues(locales: Path) -> None:
    """`pybabel compile` takes the "% i" of "95 % interval" for a field, and fails on it."""
    for path in locales.glob("*/LC_MESSAGES/*.po"):
        with path.open("rb") as source, path.with_suffix(".mo").open("wb") as target:
            write_mo(target, read_po(source))


def _takers(nodes: list[ast.AST], known: Mapping[str, int]) -> dict[str, int]:
    """The place of the template among the arguments of each callable that takes one."""
    places, bases = dict(known), {}
    for node in nodes:
        if isinstance(node, ast.FunctionDef) and node.name != "__init__":
            places |= _place(node.name, node)
        elif isinstance(node, ast.ClassDef):
            methods = {each.name: each for each in node.body if isinstance(each, ast.FunctionDef)}
            if "__init__" in methods:
                places |= _place(node.name, methods["__init__"])
            elif node.bases:
                bases[node.name] = _name(node.bases[0])
    while heirs := {n: places[b] for n, b in bases.items() if b in places and n not in places}:
        places |= heirs
    return places


def _place(name: str, function: ast.FunctionDef) -> dict[str, int]:
    parameters = [each.arg for each in function.args.posonlyargs if each.arg != "self"]
    return {name: parameters.index("template")} if "template" in parameters else {}


def _calls(nodes: list[ast.AST]) -> Iterator[tuple[ast.Call, str]]:
    for node in nodes:
        if isinstance(node, ast.Call):
            yield node, _name(node.func)
        elif isinstance(node, ast.ClassDef) and node.bases:
            for each in ast.walk(node):
                if isinstance(each, ast.Call) and _name(each.func) == "__init__":
                    yield each, _name(node.bases[0])


def _arms(node: ast.expr, constants: Mapping[str, ast.expr]) -> list[ast.expr]:
    if isinstance(node, ast.IfExp):
        return _arms(node.body, constants) + _arms(node.orelse, constants)
    if isinstance(node, ast.BoolOp):
        return [arm for each in node.values for arm in _arms(each, constants)]
    return [constants.get(node.id, node) if isinstance(node, ast.Name) else node]


def _name(node: ast.expr) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")


if __name__ == "__main__":
    target = Path(sys.argv[1])
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("wb") as file:
        write_po(file, extracted(template_uses()), width=100)
    compile_catalogues(PACKAGE.parent / "resources" / "locales")
