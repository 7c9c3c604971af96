"""A Python script that reproduces an analysis through the public API. Users' text enters it only as `repr`."""

from dataclasses import fields
from typing import Any

from ..errors import InputError, NotIdentified
from ..topics.common.study import Runner
from ..topics.registry import TOPICS
from ..version import __version__
from .findings import questions
from .snapshot import Snapshot

_OPENING = f'''"""Reproduces an analysis made with Elsewise {__version__}."""

try:
    from elsewise import engine
except ImportError:  # In a checkout, the package is plain `engine`.
    import engine
'''


def _call(value: Any) -> str:
    """The constructor call for a graph or for knowledge, without its empty arguments."""
    given = {field.name: list(getattr(value, field.name)) for field in fields(value)}
    arguments = ", ".join(f"{name}={items!r}" for name, items in given.items() if items)
    return f"engine.{type(value).__name__}({arguments})"


def script(snapshot: Snapshot, file_name: str, run: Runner | None = None) -> str:
    """The script takes its table from the saved analysis called `file_name`."""
    analysis = snapshot.analysis
    study = analysis.study(snapshot.table, run)
    lines = [_OPENING]
    if snapshot.table is None:
        lines.append("table = None")
    else:
        lines.append(f"saved = engine.read_saved({str(file_name)!r})")
        lines.append("table = engine.prepare(saved.table, saved.analysis.preparation)")
    lines += [
        f"graph = {_call(analysis.graph)}",
        f"knowledge = {_call(analysis.knowledge)}",
        f"equations = {analysis.equations!r}",
        f"seed = {analysis.seed}",
    ]
    for name, question in questions(analysis, study):
        try:
            body = question.resolved(study).script(study)
        except (InputError, NotIdentified) as error:
            body = [f"print({str(error)!r})"]
        if body:
            lines += ["", f"# {TOPICS[name].title}", *body]
    return "\n".join(lines) + "\n"
