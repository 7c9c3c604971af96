"""The formats with one edge a line: edge lists, and the text of Tetrad and causal-learn."""

import csv
import re
from collections.abc import Collection

from .written import QUOTED, WrittenEdge, WrittenGraph, marks_of, refusal, unquoted

UNSURE_ARROW = "-?>"
TETRAD_OPENING = re.compile(r"^[ \t]*Graph Nodes:[ \t]*$", re.M)
_ARROWS = re.compile(rf"{QUOTED}|(-\?>|(?<=\s)o-[->o]|[<-]-o(?=\s)|<-+>|-+>|<-+|--+|[↔→←])")
_HEADINGS = {("cause", "effect"), ("from", "to"), ("source", "target"), ("parent", "child")}
#: What marks another notation, a list item or a comment, and so needs quotes in a name.
_SIGNS = re.compile(r"""^\d+\)|[][{}<>=~|@;,"`\t\u2190-\u21ff\u27f0-\u27ff]|\s(?:[-–—+*#]|//)|^[-–—*+•/']|[-:]$""")
_NUMBERED = re.compile(r"\d+\.\s+(.*?)(?:\s(?:dd|nl|pd|pl)){0,4}(?:\s?\[[^][]*\]:\d.*)?")
_TETRAD_SECTION = re.compile(r"Graph (Nodes|Edges|(?:Node )?Attributes):|(?:Ambiguous|Underline|Dotted) .*triples.*:")


def read_edge_list(text: str, columns: Collection[str]) -> WrittenGraph:
    written, alone = WrittenGraph(), {}
    for number, line in enumerate(text.split("\n"), start=1):
        line = line.strip().rstrip("; \t")
        if not line or line.startswith("#"):
            continue
        names, arrows = _split_at_arrows(line)
        if not arrows and not re.fullmatch(QUOTED, line):
            names = _cells(line, number)
            if not written.nodes and tuple(name.lower() for name in names) in _HEADINGS:
                continue
            arrows = ["->"] * (len(names) - 1)
        exact = set(map(unquoted, re.findall(QUOTED, line)))
        for name in (name for name in names if name not in exact and name not in columns):
            if _SIGNS.search(name):
                raise refusal(number, _not_understood(name))
            if not arrows and len(name.split()) > 1:
                alone[name] = number
        _add(written, names, arrows, number)
    linked = {name for edge in written.edges for name in (edge.first, edge.second)}
    for name, number in alone.items():
        if name not in linked:
            raise refusal(number, _not_understood(name))
    return written


def read_tetrad(text: str) -> WrittenGraph:
    """Only the sections of nodes and edges count: a log may come before them, and scores and triples after."""
    written, section = WrittenGraph(), None
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if heading := _TETRAD_SECTION.fullmatch(line):
            section = heading[1]
            if section == "Nodes" and written.nodes:
                raise refusal(number, "a second graph begins. Import one at a time.")
        elif line and section == "Nodes":
            for name in map(str.strip, line.rstrip(";").split(";" if ";" in line else ",")):
                latent = re.fullmatch(r"\((.*)\)", name)
                written.add_node(latent[1] if latent else name, number, {"latent": "true"} if latent else {})
        elif line and section == "Edges":
            names, arrows = _split_at_arrows(line)
            if not arrows or not written.nodes.keys() >= set(names):
                raise refusal(number, f"“{line[:60]}” is not an edge between two of the graph's nodes.")
            _add(written, names, arrows, number)
    return written


def _not_understood(text: str) -> str:
    return (
        f"“{text[:60]}” is not understood. Write one edge a line, as in cause -> effect. "
        'If this is a name, put it in "quotes".'
    )


def _add(written: WrittenGraph, names: list[str], arrows: list[str], line: int) -> None:
    for name in names:
        written.add_node(name, line)
    for first, arrow, second in zip(names, arrows, names[1:], strict=False):
        written.edges.append(WrittenEdge(first, second, marks_of(arrow), line, dashed=arrow == UNSURE_ARROW))


def _split_at_arrows(line: str) -> tuple[list[str], list[str]]:
    """Tetrad numbers its edges, and may follow one with its properties and its bootstrap shares."""
    if numbered := _NUMBERED.fullmatch(line):
        line = numbered[1]
    arrows = [match for match in _ARROWS.finditer(line) if match[1]]
    starts, ends = [0, *(arrow.end() for arrow in arrows)], [*(arrow.start() for arrow in arrows), len(line)]
    names = [unquoted(line[start:end].strip()) for start, end in zip(starts, ends, strict=True)]
    return names, [arrow[0] for arrow in arrows]


def _cells(line: str, number: int) -> list[str]:
    """A row of a two-column table, or the one name of a variable without edges."""
    separator = next((mark for mark in "\t,;" if mark in re.sub(QUOTED, "", line)), ",")
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error as error:
        raise refusal(number, f"{error}.") from error
    if len(cells) > 2:
        raise refusal(number, f"there are {len(cells)} cells. An edge list has two: the cause and the effect.")
    return [cell.strip() for cell in cells]
