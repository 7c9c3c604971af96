"""Typed equations to a `Model`, whole or as replacements for fitted mechanisms."""

import difflib
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from ..basics import DEFAULT_SEED, Value
from ..errors import InputError
from ..graph.dag import Graph
from ..phrasing import cell, listing, quoted
from ..table.column import Column, Kind
from .equation import Call, Equation, Expression, outcomes
from .model import Model
from .simulation import draw_terms
from .syntax import COMPARISONS, Node, Place, Statement, statements
from .vocabulary import WORDS

_SAMPLE_ROWS = 2_000
_CONSTANTS = {"pi": math.pi, "true": 1.0, "false": 0.0, "True": 1.0, "False": 0.0}
_SYNONYMS = {"where": "if", "ifelse": "if", "ln": "log", "pow": "^", "expit": "sigmoid", "table": "choice"}
_NO_VALUES = np.zeros(0)


def parse_model(text: str) -> Model:
    """Make a model from typed equations.

    Args:
        text: One equation per variable, in any order. docs/equations.md gives the language.

    Returns:
        The model, with the graph that the equations imply.
    """
    written = _by_name(text)
    if not written:
        raise InputError("There are no equations. Write one per line, such as “X = normal(0, 1)”.")
    graph = _graph(written, Graph(nodes=list(written)))
    columns: dict[str, Column] = {}
    equations = {}
    for name in graph.order:
        equations[name] = _Compiler(columns).equation(written[name])
        columns[name] = equations[name].column
    model = Model(graph, columns, equations)
    sample = _checked_sample(model, written)
    return replace(model, columns={name: replace(column, values=sample[name]) for name, column in columns.items()})


def with_equations(model: Model, text: str) -> Model:
    """Replace some of a model's mechanisms by typed equations.

    Args:
        model: From `fit` or `parse_model`.
        text: One equation for each variable to replace.

    Returns:
        A new model, in which these variables' parents are the ones that their equations read.
    """
    written = _by_name(text)
    if not written:
        return model
    for name, statement in written.items():
        if name not in model.columns:
            raise _unknown(name, statement.place, model.columns, f"“{name}” is not in the graph.")
    kept = model.graph.without_edges(edge for edge in model.graph.edges if edge[1] in written)
    graph = _graph(written, kept)
    equations = {name: _Compiler(model.columns).equation(written[name], model.columns[name]) for name in written}
    rows = {name: count for name, count in model.rows.items() if name not in written}
    edited = replace(model, graph=graph, mechanisms={**model.mechanisms, **equations}, rows=rows)
    _checked_sample(edited, written)
    return edited


def _by_name(text: str) -> dict[str, Statement]:
    written: dict[str, Statement] = {}
    for statement in statements(text):
        if first := written.get(statement.name):
            raise statement.place.error(f"“{statement.name}” already has an equation, on line {first.place.line}.")
        written[statement.name] = statement
    return written


def _unknown(name: str, place: Place, known: Iterable[str], problem: str) -> InputError:
    close = difflib.get_close_matches(name, list(known), n=1)
    return place.error(problem + (f" Did you mean “{close[0]}”?" if close else ""))


def _parents(statement: Statement, known: Iterable[str]) -> set[str]:
    names = [node for node in statement.tree.walk() if node.kind == "name"]
    for node in names:
        if node.value not in known and node.value not in _CONSTANTS:
            raise _unknown(node.value, node.place, known, f"“{node.value}” is not a variable of the model.")
    return {node.value for node in names}.intersection(known)


def _graph(written: Mapping[str, Statement], graph: Graph) -> Graph:
    """Equations join one by one, so that an error can name the line that closes a cycle."""
    for name, statement in written.items():
        edges = [(parent, name) for parent in _parents(statement, graph.nodes)]
        try:
            graph = replace(graph, edges=[*graph.edges, *edges])
        except InputError as error:
            raise statement.place.error(f"“{name}” would depend on itself. {error}") from None
    return graph


def _checked_sample(model: Model, written: Mapping[str, Statement]) -> dict[str, np.ndarray]:
    terms = draw_terms(model, _SAMPLE_ROWS, DEFAULT_SEED)
    sample: dict[str, np.ndarray] = {}
    for name in model.order:
        sample[name] = model.mechanisms[name].evaluate(sample, terms[name])
        if name in written and not np.isfinite(sample[name]).all():
            levels = model.columns[name].levels
            raise written[name].place.error(
                f"“{name}” is undefined for some units. Look for a division by zero, the log or root of a negative "
                "number, an overflow, a negative spread, or probabilities outside 0 to 1 or not adding up to 1."
                + (f" Its only values are {listing(map(cell, levels))}." if levels else "")
            )
    return sample


def _table(node: Node) -> tuple[Node, ...]:
    """The arguments of `choice` as the values, then their probabilities."""
    shapes = [(part.kind, part.value) for part in node.parts]
    if shapes == [("list", "{")]:
        return node.parts[0].parts
    if shapes == [("list", "[")]:
        values = node.parts[0].parts
        return *values, *(Node("number", repr(1 / len(values)), node.place) for _ in values)
    if shapes == [("list", "[")] * 2 and len(node.parts[0].parts) == len(node.parts[1].parts):
        return *node.parts[0].parts, *node.parts[1].parts
    raise node.place.error("write a table as choice({value: probability, …}) or choice([values], [probabilities]).")


def _call(node: Node) -> tuple[str, tuple[Node, ...], range]:
    """The word, its arguments, and the positions of those among which it picks its result."""
    word = _SYNONYMS.get(node.value, node.value)
    if word not in WORDS:
        raise _unknown(word, node.place, WORDS, f"there is no function “{node.value}”.")
    parts = _table(node) if word == "choice" else node.parts
    if len(parts) not in WORDS[word].takes:
        raise node.place.error(f"“{node.value}” is written {WORDS[word].usage}.")
    return word, parts, {"choice": range(len(parts) // 2), "if": range(1, 3)}.get(word, range(0))


def _results(node: Node) -> Iterator[Node]:
    """The expressions, inside any conditionals and tables, of which one becomes the value."""
    _, parts, picked = _call(node) if node.kind == "call" else ("", (), range(0))
    yield from (result for position in picked for result in _results(parts[position])) if picked else [node]


class _Compiler:
    """Checks one equation's tree against the vocabulary, and turns its text values into level positions."""

    def __init__(self, columns: Mapping[str, Column]) -> None:
        self._columns = columns
        self._sources: dict[str, Column] = {}
        # A chained comparison repeats its middle, which must keep one noise term.
        self._terms: dict[Place, int] = {}

    def equation(self, statement: Statement, column: Column | None = None) -> Equation:
        if column is not None:
            expression = self._compile(statement.tree, column.levels if column.has_text_levels else ())
            return Equation(expression, len(self._terms), column, self._sources)
        results = {node: self._texts(node) for node in _results(statement.tree)}
        levels = tuple(sorted({text for texts in results.values() for text in texts}))
        if levels and (numbers := [node for node, texts in results.items() if not texts]):
            raise numbers[0].place.error(f"“{statement.name}” is text elsewhere, but found a number here.")
        expression = self._compile(statement.tree, levels)
        kind = ("binary" if len(levels) == 2 else "nominal") if levels else self._kind(expression)
        column = Column(statement.name, kind, _NO_VALUES, levels or ((0, 1) if kind == "binary" else ()))
        return Equation(expression, len(self._terms), column, self._sources)

    def _texts(self, node: Node) -> list[str]:
        if node.kind == "name" and node.value in self._columns and self._columns[node.value].has_text_levels:
            return [str(level) for level in self._columns[node.value].levels]
        return [node.value] if node.kind == "text" else []

    def _kind(self, expression: Expression) -> Kind:
        if isinstance(expression, str):
            return self._columns[expression].kind
        if not isinstance(expression, Call):
            return "continuous"
        branches = outcomes(expression)
        if WORDS[expression.word].yes_no or (
            branches and all(branch in (0.0, 1.0) or self._kind(branch) == "binary" for branch in branches)
        ):
            return "binary"
        return "count" if expression.word in ("poisson", "binomial") else "continuous"

    def _compile(self, node: Node, levels: tuple[Value, ...] = ()) -> Expression:
        """`levels` are the text values that the result is one of; without them it is a number."""
        if node.kind == "list":
            raise node.place.error("a list belongs inside choice(…).")
        if node.kind == "text":
            if node.value not in levels:
                choices = f"one of {quoted(levels)}" if levels else "a number"
                raise node.place.error(f"expected {choices}, but found the text “{node.value}”.")
            return float(levels.index(node.value))
        if node.kind == "name" and node.value in self._columns:
            return self._variable(node, levels)
        if node.kind == "call":
            word, parts, picked = _call(node)
            if len(levels) <= 2 or picked:
                return self._applied(node, word, parts, dict.fromkeys(picked, levels))
        if len(levels) > 2 or (levels and node.value not in ("0", "1")):
            raise node.place.error(f"expected one of {quoted(levels)}, but found a number.")
        return float(node.value) if node.kind == "number" else _CONSTANTS[node.value]

    def _applied(self, node: Node, word: str, parts: tuple[Node, ...], levels: dict[int, tuple[Value, ...]]) -> Call:
        if word in COMPARISONS:
            named = [self._columns[part.value] for part in parts if part.kind == "name" and part.value in self._columns]
            if texts := [column for column in named if column.has_text_levels]:
                if texts[0].kind == "nominal" and word not in ("==", "!="):
                    raise node.place.error(f"the values of “{texts[0].name}” have no order. Compare them with ==.")
                levels = dict.fromkeys((0, 1), texts[0].levels)
        arguments = tuple(self._compile(part, levels.get(position, ())) for position, part in enumerate(parts))
        return Call(
            word, arguments, self._terms.setdefault(node.place, len(self._terms)) if WORDS[word].random else None
        )

    def _variable(self, node: Node, levels: tuple[Value, ...]) -> Expression:
        column = self._sources[node.value] = self._columns[node.value]
        if not column.has_text_levels:
            if len(levels) > 2:
                raise node.place.error(f"“{node.value}” is a number, and text is needed here.")
            return node.value
        if not levels and column.kind == "nominal":
            raise node.place.error(f'“{node.value}” is text. Test it, as in … == "{column.levels[0]}".')
        if not levels or levels == column.levels:
            return node.value
        if not set(column.levels) <= set(levels):
            raise node.place.error(f"“{node.value}” has values other than {quoted(levels)}.")
        # Its positions differ among these levels, so look each one up.
        tests = (Call("==", (node.value, float(position))) for position in range(len(column.levels)))
        positions = (float(levels.index(level)) for level in column.levels)
        return Call("max", (0.0, *(Call("*", pair) for pair in zip(tests, positions, strict=True))))
