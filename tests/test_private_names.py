"""The source uses no library's private names, which may change in any release."""

import ast
import importlib
import inspect
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGES = ("annotator", "corpus", "ranking")
FILES = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py") if path.stem != "__main__"]
# Django and Python document these, for all their underscores.
DOCUMENTED = {"_meta", "_base_manager", "_save", "_asdict", "_fields", "_make", "_replace", "_exit"}


def private(names):
    return {name for name in names if name.startswith("_") and not name.endswith("__")} - DOCUMENTED


def foreign_names(source):
    """The private names that it reads or imports, and that it does not itself define."""
    used, defined = set(), set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Attribute(ctx=ast.Store(), value=ast.Name(id="self" | "cls")):
                defined.add(node.attr)
            case ast.Attribute():
                used.add(node.attr)
            case ast.FunctionDef() | ast.ClassDef():
                defined.add(node.name)
            case ast.Name(ctx=ast.Store()):
                defined.add(node.id)
            case ast.alias(name=name) | ast.ImportFrom(module=str(name)):
                used.update(name.split("."))
    return private(used - defined)


def test_the_search_finds_each_way_of_using_one():
    source = "from a._b import _c\nclass D:\n def _e(self): self._f = self._e() + self._g + x._meta; x._h = 1"
    assert foreign_names(source) == {"_b", "_c", "_g", "_h"}


def test_no_private_name_is_used():
    assert {path: names for path in FILES if (names := foreign_names(path.read_text()))} == {}


def test_no_private_method_is_overridden():
    overridden = []
    for path in FILES:
        methods = private(
            n.name for n in ast.walk(ast.parse(path.read_text())) if isinstance(n, ast.FunctionDef)
        )
        if not methods:
            continue
        name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        for _, ours in inspect.getmembers(importlib.import_module(name), inspect.isclass):
            libraries = [base for base in ours.__mro__ if not base.__module__.startswith(PACKAGES)]
            if ours.__module__ == name:
                overridden += [
                    (ours, m) for m in methods & set(vars(ours)) for b in libraries if m in vars(b)
                ]
    assert overridden == []
