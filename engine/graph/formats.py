"""Graphs as text, in and out: DAGitty, DOT and edge lists."""

import csv
import difflib
import html
import re
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import pdist

from ..errors import InputError
from ..phrasing import listing
from .dag import Edge, Graph
from .diagram import Diagram, Point
from .dot_language import QUOTED, Attributes, Link, Statements, quoted, unquoted
from .id_algorithm import without_unmeasured

MOST_CHARACTERS = 500_000
MOST_NODES = 500
_OPENING = re.compile(
    rf"(?:^|(?<=dagitty\(.))[ \t]*(?:strict\s+)?(dag|pdag|mag|pag|digraph|graph)\b\s*(?:(?:{QUOTED}|\w+)\s*)?{{",
    re.I | re.M,
)
_UNSURE_ARROW = "-?>"
_LIST_ARROWS = {"<->": "<->", "↔": "<->", "-->": "->", "->": "->", "→": "->", "<-": "<-", "←": "<-", "--": "--"}
_LIST_PARTS = re.compile(f"({QUOTED})|({'|'.join(map(re.escape, [_UNSURE_ARROW, *_LIST_ARROWS]))})")
_HEADINGS = {("cause", "effect"), ("from", "to"), ("source", "target"), ("parent", "child")}
_DOT_DIRECTIONS = {"both": "<->", "back": "<-", "none": "--"}
_PIXELS_PER_DAGITTY_UNIT = 100
_LEAST_SPACING = 110


def read_graph(text: str) -> Diagram:
    """DAGitty, DOT or an edge list, told apart by how the text opens. Latent nodes become hidden common causes."""
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The text has {len(text):,} characters; a graph can have at most {MOST_CHARACTERS:,}.")
    text = text.removeprefix("\ufeff")
    opening = _OPENING.search(text)
    if opening is None:
        return _diagram(*_read_list(text))
    # Blanking what comes before, such as R's `dagitty('`, keeps the line numbers.
    body = "\n" * text.count("\n", 0, opening.start()) + text[opening.start() :].rstrip("\"') \t\r\n")
    statements = Statements(body)
    return _diagram(statements.nodes, statements.links)


def fitted_to(diagram: Diagram, columns: Collection[str], unmeasured: bool = False) -> Diagram:
    """Refuses a node that is no column, unless such nodes are to be taken as `unmeasured`."""
    strangers = frozenset(diagram.graph.nodes).difference(columns)
    if strangers and (not unmeasured or strangers == set(diagram.graph.nodes)):
        close = difflib.get_close_matches(min(strangers), list(columns), n=1)
        raise InputError(
            f"The table has no column {listing(f'“{name}”' for name in sorted(strangers))}. "
            + (f"Did you mean “{close[0]}”? " if close else "")
            + "Correct the names, or say that those variables are unmeasured."
        )
    return replace(diagram, graph=without_unmeasured(diagram.graph, strangers))


def _read_list(text: str) -> tuple[dict[str, Attributes], list[Link]]:
    nodes: dict[str, Attributes] = {}
    links: list[Link] = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), start=1):
        line = line.rstrip(" \t;")
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        names, arrows = _split_at_arrows(line)
        if not arrows and not re.fullmatch(QUOTED, line.strip()):
            names = _cells(line, number)
            if not nodes and tuple(name.lower() for name in names) in _HEADINGS:
                continue
            arrows = ["->"] * (len(names) - 1)
        if "" in names:
            raise InputError(f"Line {number}: a name is missing in “{line.strip()[:60]}”. Write cause -> effect.")
        nodes |= {name: {} for name in names}
        for first, arrow, second in zip(names, arrows, names[1:], strict=False):
            style = {"style": "dashed"} if arrow == _UNSURE_ARROW else {}
            links.append(Link(first, _LIST_ARROWS.get(arrow, "->"), second, number, style))
    return nodes, links


def _split_at_arrows(line: str) -> tuple[list[str], list[str]]:
    arrows = [match for match in _LIST_PARTS.finditer(line) if match[2]]
    starts, ends = [0, *(arrow.end() for arrow in arrows)], [*(arrow.start() for arrow in arrows), len(line)]
    names = [unquoted(line[start:end].strip()) for start, end in zip(starts, ends, strict=True)]
    return names, [arrow[0] for arrow in arrows]


def _cells(line: str, number: int) -> list[str]:
    """A row of a two-column table, or the one name of a variable without edges."""
    separator = next((mark for mark in "\t,;" if mark in re.sub(QUOTED, "", line)), ",")
    try:
        cells = next(csv.reader([line.strip()], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"Line {number} cannot be read: {error}.") from error
    if len(cells) > 2:
        raise InputError(f"Line {number} has {len(cells)} cells. An edge list has two: the cause and the effect.")
    return [cell.strip() for cell in cells]


def _diagram(nodes: Mapping[str, Attributes], links: list[Link]) -> Diagram:
    if not nodes:
        raise InputError("The text names no variables. Write one edge a line, as in: smoking -> cancer")
    if len(nodes) > MOST_NODES:
        raise InputError(f"The text names {len(nodes):,} variables; a graph can have at most {MOST_NODES}.")
    names = _names(nodes)
    edges, confounded, unsure = [], [], []
    for link in links:
        if link.attributes.get("style") == "invis":
            continue
        first, second = names[link.first], names[link.second]
        arrow = _DOT_DIRECTIONS.get(link.attributes.get("dir", ""), link.arrow)
        if arrow == "<->":
            confounded.append((first, second))
        elif arrow in ("->", "<-"):
            edges.append((first, second) if arrow == "->" else (second, first))
            unsure += edges[-1:] if link.attributes.get("style") == "dashed" else []
        else:
            raise InputError(
                f"Line {link.line}: the edge between “{first}” and “{second}” has no direction. "
                "Use -> for a cause, or <-> for a hidden common cause."
            )
    latent = [
        names[name] for name, own in nodes.items() if {"latent", "unobserved"} & set(own) or own.get("observed") == "no"
    ]
    graph = without_unmeasured(Graph(edges, confounded, list(names.values())), frozenset(latent))
    positions = _positions({names[name]: own.get("pos", "") for name, own in nodes.items()})
    return Diagram(graph, tuple(unsure), positions)


def _names(nodes: Mapping[str, Attributes]) -> dict[str, str]:
    """Programs that write DOT often number the nodes and put the names in labels."""
    labels = {
        name: html.unescape(own["label"]) for name, own in nodes.items() if own.get("label", "\\N") not in ("", "\\N")
    }
    names = {name: labels.get(name, name) for name in nodes}
    if len(set(names.values())) < len(names):
        shared = next(label for label in labels.values() if list(names.values()).count(label) > 1)
        raise InputError(f"Two nodes are called “{shared}”. Give each its own name.")
    return names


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


def _edge_lines(graph: Graph, unsure: Collection[Edge]) -> list[str]:
    return [
        f"{quoted(cause)} -> {quoted(effect)}"
        + (' [style="dashed"]' if (cause, effect) in (*graph.unsure, *unsure) else "")
        for cause, effect in graph.edges
    ]


def _braced(opening: str, lines: list[str]) -> str:
    return "\n".join([f"{opening} {{", *(f"  {line}" for line in lines), "}\n"])


def to_dagitty(graph: Graph, unsure: Collection[Edge] = (), positions: Mapping[str, Point] | None = None) -> str:
    def node(name: str) -> str:
        if name not in (positions or {}):
            return quoted(name)
        x, y = np.divide((positions or {})[name], _PIXELS_PER_DAGITTY_UNIT)
        return f'{quoted(name)} [pos="{x:.3f},{y:.3f}"]'

    hidden = [f"{quoted(first)} <-> {quoted(second)}" for first, second in graph.confounded]
    return _braced("dag", [*map(node, graph.order), *_edge_lines(graph, unsure), *hidden])


def to_dot(graph: Graph, unsure: Collection[Edge] = ()) -> str:
    hidden = [
        f'{quoted(a)} -> {quoted(b)} [dir="both", style="dotted", constraint="false"]' for a, b in graph.confounded
    ]
    return _braced("digraph", ['rankdir="LR"', *map(quoted, graph.order), *_edge_lines(graph, unsure), *hidden])


def to_edge_list(graph: Graph, unsure: Collection[Edge] = ()) -> str:
    def written(name: str) -> str:
        return name if re.fullmatch(r"\w([\w ().%]*[\w)])?", name) else quoted(name)

    links = [(edge, _UNSURE_ARROW if edge in (*graph.unsure, *unsure) else "->") for edge in graph.edges]
    links += [(pair, "<->") for pair in graph.confounded]
    alone = set(graph.nodes).difference(*graph.edges, *graph.confounded)
    lines = [f"{written(first)} {arrow} {written(second)}" for (first, second), arrow in links]
    return "".join(f"{line}\n" for line in [*lines, *map(written, sorted(alone))])
