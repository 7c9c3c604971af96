"""No two types share a name, and every public function documents its parameters and its result."""

import ast
import inspect
import re
from collections import defaultdict

import pytest

import engine

from .conftest import ROOT

FUNCTIONS = [name for name in engine.__all__ if inspect.isfunction(inspect.unwrap(getattr(engine, name)))]


def type_names(source):
    """Classes, and the aliases at the top level, which are told from constants by their small letters."""
    module = ast.parse(source)
    names = [node.name for node in ast.walk(module) if isinstance(node, ast.ClassDef)]
    for node in module.body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and "TypeVar(" not in ast.unparse(node):
            target = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
            names += re.findall(r"^_?[A-Z]\w*[a-z]\w*$", target)
    return [name.lstrip("_") for name in names]


def test_type_names_are_found():
    source = "class _Fit: ...\nEdge = tuple[str, str]\nData: TypeAlias = int\nItem = TypeVar('Item')\nMOST = 3"
    assert type_names(source) == ["Fit", "Edge", "Data"]


def test_no_two_types_share_a_name():
    places = defaultdict(list)
    for path in [*(ROOT / "engine").rglob("*.py"), *(ROOT / "pages").rglob("*.py")]:
        for name in type_names(path.read_text(encoding="utf-8")):
            places[name].append(str(path.relative_to(ROOT)))
    assert {name: paths for name, paths in places.items() if len(paths) > 1} == {}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_public_function_documents_its_parameters_and_result(name):
    function = getattr(engine, name)
    arguments, _, result = inspect.getdoc(function).partition("\nArgs:\n")[2].partition("\nReturns:\n")
    documented = re.findall(r"\w+", " ".join(re.findall(r"(?m)^    ([\w*][\w*, ]*): \S", arguments)))
    assert sorted(documented) == sorted(inspect.signature(function).parameters)
    assert result.strip()
