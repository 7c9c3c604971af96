"""Share a table without some of its columns. An answer is then either the same as before or not shared."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

from ..analysis import Analysis
from ..errors import InputError, NotIdentified
from ..phrasing import counted, quoted
from ..table.preparation import Preparation
from ..table.table import Table
from ..topics.common.study import Runner, Study
from ..topics.registry import TOPICS
from .snapshot import Snapshot

#: These look around the table, so they give way. Without a column, any other topic would give a different answer.
_EXPLORING = ("data", "intake", "direction", "structure")
#: Every other field of an analysis, or of a table, needs the columns that it names.
_NEEDING_NO_COLUMN = {
    Analysis: {"name", "example", "preparation", "knowledge", "treatment", "outcome", "page", "tabs", "visited"}
    | {"withheld", "design", *TOPICS},
    Table: {"frame", "kinds", "former_kinds", "notes", "real_values", "made_from", "censored", "copies"},
}
_SHARER = "Whoever shared this table"


@dataclass(frozen=True)
class Trimmed:
    snapshot: Snapshot
    #: What the user should know before it goes out.
    remarks: tuple[str, ...] = ()


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _texts([*value, *value.values()])
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from _texts(item)
    elif is_dataclass(value):
        skipped = _NEEDING_NO_COLUMN.get(type(value), set())
        given = [(field, getattr(value, field.name)) for field in fields(value) if field.name not in skipped]
        # A default such as "all" or "score" is no mention of a column with that name.
        yield from _texts([item for field, item in given if not (isinstance(item, str) and item == field.default)])


def _resolved(question: Any, study: Study) -> Any:
    with suppress(InputError, NotIdentified):
        return question.resolved(study)
    return question


def _columns_read(question: Any, study: Study) -> set[str]:
    with suppress(InputError, NotIdentified):
        return question.resolved(study).columns(study)
    return set()


def _columns_in_answers(analysis: Analysis, study: Study) -> set[str]:
    used = set(_texts([analysis, study.table]))
    for name, question in analysis.asked().items():
        if name not in _EXPLORING:
            used |= _columns_read(question, study) | set(_texts(_resolved(question, study)))
    return used


def needed_columns(analysis: Analysis, study: Study) -> list[str]:
    """Those that the graph and the questions about it rest on, and any whose values these give away."""
    needed = _columns_in_answers(analysis, study)
    for copy, source in reversed(_copies(analysis.preparation).items()):
        if copy in needed:
            needed.add(source)
    return [name for name in study.table.kinds if name in needed]


def _copies(preparation: Preparation) -> dict[str, str]:
    """Each logarithm and lag, with the column whose values it gives away."""
    lags = {name: source for name, (source, _) in preparation.lags.names.items()}
    return {log.name: log.column for log in preparation.logs} | lags


def left_out(analysis: Analysis, table: Table) -> list[str]:
    """The columns that the user withholds, with their logarithms and lags."""
    names = set(analysis.withheld)
    for copy, source in _copies(analysis.preparation).items():
        if source in names:
            names.add(copy)
    return [name for name in table.kinds if name in names]


def trimmed(snapshot: Snapshot, run: Runner | None = None) -> Trimmed:
    """Holds the prepared table and none of its preparation or notes, since both can quote a column that is left out."""
    analysis = snapshot.analysis
    if snapshot.table is None or not analysis.withheld:
        return Trimmed(snapshot)
    whole = analysis.study(snapshot.table, run)
    if not (names := left_out(analysis, whole.table)):
        return Trimmed(replace(snapshot, analysis=replace(analysis, withheld=())))
    _check_not_needed(names, analysis, whole)
    table = _without(whole.table, names, _notes(snapshot.table, analysis.preparation, whole.table, names))
    narrow, asked = replace(whole, loaded=table), analysis.asked()
    cut_short = [name for name in asked if not _columns_read(asked[name], whole).isdisjoint(names)]
    questions: dict[str, Any] = {name: _narrowed(question, names, whole, narrow) for name, question in asked.items()}
    questions |= {name: type(getattr(analysis, name))() for name in TOPICS if name not in asked}
    unasked = [name for name in cut_short if questions[name] == type(asked[name])()]
    shared = replace(
        analysis,
        example=None,
        preparation=Preparation(),
        knowledge=analysis.knowledge.about(table.kinds),
        treatment=whole.treatment,
        outcome=whole.outcome,
        visited=tuple(name for name in analysis.visited if name not in unasked),
        withheld=(),
        **questions,
    )
    outdated = {"data", *(TOPICS[name].page for name in cut_short)}
    headlines = {page: figures for page, figures in snapshot.headlines.items() if page not in outdated}
    remarks = tuple(_remarks(analysis.preparation, names, cut_short))
    return Trimmed(replace(snapshot, analysis=shared, headlines=headlines).with_table(table), remarks)


def _check_not_needed(names: Collection[str], analysis: Analysis, study: Study) -> None:
    if len(names) == len(study.table.kinds):
        raise InputError("That leaves no column. Keep at least one.")
    used = _columns_in_answers(analysis, study)
    if needed := [name for name in names if name in used]:
        source = _copies(analysis.preparation).get(needed[0])
        reveals = f" “{needed[0]}” gives away “{source}”, so they go out together." if source in names else ""
        raise InputError(
            f"The answers rest on {quoted(needed)}.{reveals} Share what they rest on, or first take it out of the "
            "graph and the questions."
        )


def _narrowed(question: Any, names: Collection[str], whole: Study, narrow: Study) -> Any:
    """The question without its parts that read or name these columns. A part is a field that is switched on."""

    def clear(candidate: Any) -> bool:
        return _columns_read(candidate, whole).isdisjoint(names)

    blank = type(question)()
    # Defaults depend on which columns there are, so they are settled on all of them.
    question = _resolved(question, whole)
    if not clear(question):
        parts = [field.name for field in fields(question) if getattr(question, field.name) is True]
        question = replace(question, **dict.fromkeys(parts, False))
        if not clear(question):
            return blank
        for part in parts:
            if clear(wider := replace(question, **{part: True})):
                question = wider
    if set(_texts(question)).isdisjoint(names):
        return question
    question = _resolved(question, narrow)
    stale = [field.name for field in fields(question) if set(_texts(getattr(question, field.name))) & set(names)]
    return replace(question, **{name: getattr(blank, name) for name in stale})


def _notes(source: Table, preparation: Preparation, prepared: Table, names: Collection[str]) -> Iterator[str]:
    yield from (note for note in source.notes if note.startswith(_SHARER))
    yield f"{_SHARER} left out {counted(len(names), 'column')}."
    if preparation.filters:
        clauses = [
            "a column that is left out meets a condition" if condition.column in names else str(condition)
            for condition in preparation.filters
        ]
        kept = f"{len(prepared.frame):,} of {counted(len(source.frame), 'row')}"
        yield f"{_SHARER} filtered its rows, and kept the {kept} where {' and '.join(dict.fromkeys(clauses))}."


def _without(table: Table, names: Collection[str], notes: Iterator[str]) -> Table:
    kinds = {name: kind for name, kind in table.kinds.items() if name not in names}
    former_kinds = {name: kind for name, kind in table.former_kinds.items() if name in kinds}
    frame = table.frame[list(kinds)]
    for name, series in frame.select_dtypes("category").items():
        # Or the text of rows that were filtered out would travel as unused levels.
        frame[name] = series.cat.remove_unused_categories()
    real_values = {name: own for name in kinds if (own := table.real_values.get(table.made_from.get(name, name)))}
    made_from = {name: source for name, source in table.made_from.items() if name in kinds and source in kinds}
    narrow = replace(table, frame=frame, kinds=kinds, former_kinds=former_kinds, notes=tuple(notes), censored=None)
    narrow = replace(narrow, real_values=real_values, made_from=made_from)
    return narrow.with_censoring({name: table.censoring(name) for name in kinds})


def _remarks(preparation: Preparation, names: Collection[str], cut_short: Collection[str]) -> Iterator[str]:
    filtered = " So are the rows that you filtered out." if preparation.filters else ""
    yield f"Left out: {quoted(names, len(names))}.{filtered}"
    for copy, source in _copies(preparation).items():
        if source in names:
            yield f"“{copy}” would give away “{source}”, so it is left out with it."
    for cut in preparation.cuts:
        if cut.column in names and cut.name not in names:
            yield f"“{cut.name}” still goes out, and it is made from “{cut.column}”."
    for name in cut_short:
        yield f"Under “{TOPICS[name].title}”, the results that read a column left out are not shared."
