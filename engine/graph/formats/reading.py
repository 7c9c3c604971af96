"""From text in any of the formats to a graph, with the question that the text marks."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import pdist

from ...errors import InputError
from ...phrasing import quoted
from ..diagram import Diagram, Point
from ..id_algorithm import without_unmeasured
from . import dot, gml
from .lines import TETRAD_OPENING, read_edge_list, read_tetrad
from .marks import as_graph
from .names import node_names, unmeasured_names
from .remark import with_remark
from .written import CIRCLE, HEAD, MOST_EDGES, Attributes, WrittenGraph, refusal

MOST_CHARACTERS = 500_000
MOST_NODES = 500
#: Code up to the string that holds a graph, such as R's `g <- dagitty("` or Python's `graph = """`.
_CODE = re.compile(
    rf"""^[\w.:<=( \t-]{{0,80}}(?:[(=]|<-)\s*(["'])\1{{0,2}}(?=\s*+(?![#/])(?:{dot.OPENING}|{gml.OPENING}))""",
    re.I | re.M | re.S,
)
_LEAST_SPACING = 110


@dataclass(frozen=True)
class ImportedGraph(Diagram):
    #: The variables that the text marks as exposure and outcome.
    treatment: str | None = None
    outcome: str | None = None
    #: What the text says that the graph does not show.
    notes: tuple[str, ...] = ()


def read_graph(text: str, columns: Collection[str] | None = None, unmeasured: bool = False) -> ImportedGraph:
    """Read DAGitty, DOT, GML, Tetrad's text or an edge list, told apart by how the text opens.

    Args:
        text: The graph, alone or as a string in a line of R or Python.
        columns: The table's column names. With them, a node whose id is a column keeps that name whatever its label,
            and a name that is no column is refused.
        unmeasured: Take a name that is no column as an unmeasured variable, unless it looks like a misspelt column.

    Returns:
        The `graph`, its `unsure` edges, the nodes' `positions`, the marked `treatment` and `outcome`, and `notes`.
        Unmeasured variables are left out, and the paths through them become edges and hidden common causes.
    """
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The text has {len(text):,} characters; a graph can have at most {MOST_CHARACTERS:,}.")
    known = dict.fromkeys(map(str, () if columns is None else columns))
    written = _named(_parsed(re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")), known), known)
    for name in _flagged(written, "selected"):
        raise refusal(
            written.lines.get(name),
            f"the graph says that rows were selected on “{name}”. That can bias every effect, and Elsewise cannot "
            "correct for it. Remove the mark only if the table is not such a selection.",
        )
    latent = {*_flagged(written, "latent"), *_flagged(written, "unobserved")}
    latent |= {name for name, own in written.nodes.items() if not _is_set(own, "observed", default="yes")}
    if columns is not None:
        latent |= unmeasured_names(written.nodes.keys() - latent, known, unmeasured)
    if len(latent) == len(written.nodes):
        raise InputError("Every variable in the text is unmeasured.")
    for edge in written.edges:
        if (HEAD not in edge.marks or CIRCLE in edge.marks) and (hidden := latent & {edge.first, edge.second}):
            raise refusal(edge.line, f"“{min(hidden)}” is unmeasured, so each of its edges needs a direction.")
    graph = without_unmeasured(as_graph(list(written.nodes), written.edges, written.ancestral), latent)
    searched = set(_flagged(written, "searched"))
    graph = replace(graph, searched=sorted(searched), found=[edge for edge in graph.edges if searched.issuperset(edge)])
    graph = with_remark(graph, text)
    treatment, outcome = (_only(_flagged(written, role), latent) for role in ("exposure", "outcome"))
    if treatment and treatment == outcome:
        raise refusal(written.lines.get(treatment), f"“{treatment}” cannot be both the exposure and the outcome.")
    positions = _positions({name: own.get("pos", "") for name, own in written.nodes.items()})
    return ImportedGraph(graph, (), positions, treatment, outcome, tuple(_notes(written, latent)))


def _parsed(text: str, columns: Collection[str]) -> WrittenGraph:
    if not re.match(dot.OPENING, text, re.I | re.S) and (code := _CODE.search(text)):
        # Blank lines in place of the code keep the line numbers.
        string = text[code.end() :].rstrip("\"'); \t\n").replace(f"\\{code[1]}", code[1])
        text = "\n" * text.count("\n", 0, code.end()) + string
    if re.match(dot.OPENING, text, re.I | re.S):
        return dot.read_dot(text)
    if re.match(gml.OPENING, text):
        return gml.read_gml(text)
    return read_tetrad(text) if TETRAD_OPENING.search(text) else read_edge_list(text, columns)


def _named(written: WrittenGraph, columns: Collection[str]) -> WrittenGraph:
    if not written.nodes:
        raise InputError("The text names no variables. Write one edge a line, as in: smoking -> cancer")
    for what, count, most in (("variables", len(written.nodes), MOST_NODES), ("edges", len(written.edges), MOST_EDGES)):
        if count > most:
            raise InputError(f"The text names {count:,} {what}; a graph can have at most {most:,}.")
    names = node_names(written.nodes, columns)
    return WrittenGraph(
        {names[node]: own for node, own in written.nodes.items()},
        [replace(edge, first=names[edge.first], second=names[edge.second]) for edge in written.edges],
        {names[node]: line for node, line in written.lines.items()},
        written.ancestral or any(CIRCLE in edge.marks for edge in written.edges),
    )


def _is_set(attributes: Attributes, flag: str, default: str = "no") -> bool:
    return attributes.get(flag, default).lower() not in ("no", "false", "0")


def _flagged(written: WrittenGraph, flag: str) -> list[str]:
    return [name for name, own in written.nodes.items() if _is_set(own, flag)]


def _only(names: list[str], latent: set[str]) -> str | None:
    return names[0] if len(names) == 1 and names[0] not in latent else None


def _notes(written: WrittenGraph, latent: set[str]) -> Iterator[str]:
    if latent:
        yield f"Left out as unmeasured: {quoted(sorted(latent))}. Paths through them became edges and hidden causes."
    if written.ancestral:
        yield (
            "This is an ancestral graph (a MAG or a PAG). An edge that could hide a common cause is read as unsure. "
            "Mark the hidden causes that you believe in: estimates allow only for those."
        )
    for role in ("exposure", "outcome"):
        if (names := _flagged(written, role)) and not _only(names, latent):
            yield f"A question needs one measured {role}, and the text marks {quoted(names)}. Choose it yourself."
    if adjusted := _flagged(written, "adjusted"):
        yield f"The mark “adjusted” on {quoted(adjusted)} is not used: what to adjust for follows from the graph."


def _positions(written: Mapping[str, str]) -> dict[str, Point]:
    """The text's own arrangement, enlarged until the nodes are apart; nothing if it is incomplete or too uneven."""
    found = [re.fullmatch(r"(-?\d{1,6}(?:\.\d*)?),(-?\d{1,6}(?:\.\d*)?)", text) for text in written.values()]
    if len(found) < 2 or not all(found):
        return {}
    points = np.array([match.groups() for match in found if match], float)
    distances = pdist(points)
    if distances.min() * 30 <= distances.max():
        return {}
    points *= _LEAST_SPACING / distances.min()
    return {name: (round(x), round(y)) for name, (x, y) in zip(written, points.tolist(), strict=True)}
