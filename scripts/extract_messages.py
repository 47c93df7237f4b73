"""Writes the catalogues' template to the given .pot file, and brings the catalogues up to date.

Babel's own reader of Python takes a fixed list of functions, and no plural as a pair. Here a
callable takes a template if it has a positional-only parameter `template`, or inherits one.
"""

import ast
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from babel.messages.catalog import Catalog
from babel.messages.pofile import read_po, write_po

from xai_desktop import paths
from xai_desktop.lessons.texts import LESSON_CONTEXT, shipped_texts

PACKAGE = Path(__file__).parents[1] / "xai_desktop"
_LONE_FIELD = re.compile(r"\{[^{}]*\}")  # leaves a translator nothing to choose


class TemplateUse(NamedTuple):
    path: str  # within the package
    call: ast.Call
    template: ast.expr  # each arm of a conditional is a use, and a variable is looked up

    @property
    def texts(self) -> tuple[str, ...]:
        """The template, or its singular and plural. Nothing if it is not written out."""
        parts = self.template.elts if isinstance(self.template, ast.Tuple) else [self.template]
        texts = tuple(str(each.value) for each in parts if isinstance(each, ast.Constant))
        return texts if len(texts) == len(parts) and all(texts) else ()

    @property
    def context(self) -> str | None:
        given = (each.value for each in self.call.keywords if each.arg == "context")
        return next((str(each.value) for each in given if isinstance(each, ast.Constant)), None)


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
        variables = _variables(nodes[path])
        for call, callee in _calls(nodes[path]):
            if callee in takers and takers[callee] < len(call.args):
                given = call.args[takers[callee]]
                for arm in _arms(variables.get(given, given), constants):
                    yield TemplateUse(path.relative_to(PACKAGE).as_posix(), call, arm)


def extracted(uses: Iterable[TemplateUse]) -> Catalog:
    """Those templates, and the words of the lessons."""
    catalog = Catalog(project="XAI Desktop", charset="utf-8")
    for use in uses:
        if (texts := use.texts) and not _LONE_FIELD.fullmatch(texts[0]):
            place = f"{PACKAGE.name}/{use.path}", use.template.lineno
            catalog.add(texts if texts[1:] else texts[0], locations=[place], context=use.context)
    for name, text in shipped_texts():
        catalog.add(
            text, locations=[(f"resources/lessons/{name}.toml", None)], context=LESSON_CONTEXT
        )
    return catalog


def write_catalogue(path: Path, catalog: Catalog, with_places: bool = False) -> None:
    for message in catalog:
        message.flags -= {"python-format", "python-brace-format"}  # "95 % interval" is none
    with path.open("wb") as file:
        write_po(file, catalog, width=0, no_location=not with_places, ignore_obsolete=True)


def update_catalogue(path: Path, template: Catalog) -> None:
    """New messages come in empty, and those that are gone go."""
    with path.open("rb") as file:
        catalog = read_po(file)
    catalog.update(template, no_fuzzy_matching=True, update_creation_date=False)
    write_catalogue(path, catalog)
    if lacking := sum(
        not all(each.string if each.pluralizable else [each.string]) for each in catalog
    ):
        print(f"{path.name} lacks {lacking} translations")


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


def _variables(nodes: list[ast.AST]) -> dict[ast.expr, ast.expr]:
    """For each name that a function reads, the literal template that it last assigned to it."""
    found: dict[ast.expr, ast.expr] = {}
    for function in (each for each in nodes if isinstance(each, ast.FunctionDef)):
        inside = list(ast.walk(function))
        values = {each.targets[0]: each.value for each in inside if isinstance(each, ast.Assign)}
        held: dict[str, ast.expr | None] = {}
        names = (each for each in inside if isinstance(each, ast.Name))
        for name in sorted(names, key=lambda each: (each.lineno, each.col_offset)):
            if isinstance(name.ctx, ast.Store):
                held[name.id] = values.get(name)
            elif isinstance(value := held.get(name.id), ast.Constant | ast.Tuple | ast.IfExp):
                found[name] = value
    return found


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
    write_catalogue(target, template := extracted(template_uses()), with_places=True)
    for path in sorted(paths.resource("locales").glob("*.po")):
        update_catalogue(path, template)
