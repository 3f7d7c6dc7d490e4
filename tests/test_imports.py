"""Imports run one way: there is no cycle among the modules, nor among the folders."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest

from tests.support import ROOT

# These two load what they need only when it is asked for: the public names, and `Transcript.save`.
_LAZY = {("vidtext", "__init__"), ("vidtext", "transcript")}


def imports():
    """Yield (importer, imported) within the package, each as the parts of its name."""
    for path in (ROOT / "vidtext").rglob("*.py"):
        importer = path.relative_to(ROOT).with_suffix("").parts
        tree = ast.parse(path.read_bytes())
        for node in tree.body if importer in _LAZY else ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                for alias in node.names:
                    name = ".".join(filter(None, [getattr(node, "module", None), alias.name]))
                    if name.split(".")[0] == "vidtext":
                        yield importer, module_of(tuple(name.split(".")))


def module_of(parts):
    if ROOT.joinpath(*parts).with_suffix(".py").exists():
        return parts
    return (*parts, "__init__") if ROOT.joinpath(*parts).is_dir() else module_of(parts[:-1])


@pytest.mark.parametrize("depth", [2, None], ids=["folders", "modules"])
def test_there_is_no_import_cycle(depth):
    graph = defaultdict(set)
    for importer, imported in imports():
        if importer[:depth] != imported[:depth]:
            graph[importer[:depth]].add(imported[:depth])
    assert len(list(TopologicalSorter(graph).static_order())) > 10  # Or it raises, with the cycle.
