"""The examples in `data/`: each a table with a graph and a question."""

import tomllib
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from .analysis import Analysis
from .errors import InputError
from .table.reading import read_table
from .table.table import Table

_FOLDER = Path(__file__).parent.parent / "data"


@dataclass(frozen=True)
class Example:
    position: int
    title: str
    question: str
    source: str
    licence: str
    analysis: Analysis


def examples() -> dict[str, Example]:
    """By folder name, in the order they are offered."""
    found = {
        path.parent.name: msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8")), Example)
        for path in _FOLDER.glob("*/example.toml")
    }
    return dict(sorted(found.items(), key=lambda item: item[1].position))


def load_example(name: str) -> tuple[Table, Analysis]:
    """One of the examples that come with Elsewise.

    Args:
        name: The example's folder in `data/`, such as "greenhouse". An unknown name is refused with a list of them.

    Returns:
        The table, and an `Analysis` with the example's graph, treatment and outcome.
    """
    shipped = examples()
    if name not in shipped:
        raise InputError(f"There is no example “{name}”. The examples are: {', '.join(shipped)}.")
    table = read_table(_FOLDER / name / "data.csv")
    example = shipped[name]
    return table, replace(example.analysis, name=example.title, fingerprint=table.fingerprint, example=name)
