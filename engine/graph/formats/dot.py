"""DOT, and DAGitty's dialect of it: nodes, chains of edges, groups and attributes."""

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NoReturn

from .written import (
    CIRCLE,
    HEAD,
    MOST_EDGES,
    QUOTED,
    TAIL,
    Attributes,
    WrittenEdge,
    WrittenGraph,
    marks_of,
    refusal,
    unquoted,
)

_SKIPPED = r"\s+|//[^\n]*|\#[^\n]*|/\*.*?\*/"
OPENING = rf"(?:{_SKIPPED})*+(?:strict\s+)?(?:dag|pdag|mag|pag|digraph|graph)\b\s*(?:(?:{QUOTED}|[\w.-]+)\s*)?{{"
# As in Graphviz, all beyond ASCII is a letter; but the block of dashes, curly quotes and arrows is no part of a name.
_WORD = r"(?:[\w.]|[^\s\x00-\x7f\u2000-\u2bff])+"
_TOKENS = re.compile(
    rf"""(?P<html>(?<==)\s*<(?:[^<>]|<[^<>]*>)*>)
      |(?P<skip>{_SKIPPED})
      |(?P<arrow>[<@]-[->@]|--@|->|<-|--)
      |(?P<name>{QUOTED}|(?:-(?=[\d.]))?{_WORD}(?:-{_WORD})*)
      |(?P<mark>/\*.*|.)""",
    re.VERBOSE | re.DOTALL,
)
_DEEPEST = 20
#: DAGitty's flags, by each of their spellings.
_FLAGS = {
    spelling: spellings.split()[0]
    for spellings in ("latent l unobserved u", "exposure e source", "outcome o target", "adjusted a", "selected s")
    for spelling in spellings.split()
}
_DIRECTIONS = {"forward": "->", "back": "<-", "both": "<->", "none": "--"}
_SHAPES = {"none": TAIL, "odot": CIRCLE, "dot": CIRCLE}


@dataclass(frozen=True)
class _DotToken:
    kind: str
    text: str
    line: int


def _tokens(text: str) -> Iterator[_DotToken]:
    line = 1
    for match in _TOKENS.finditer(text):
        if match.lastgroup != "skip":
            yield _DotToken(str(match.lastgroup), match[0], line)
        line += match[0].count("\n")
    yield _DotToken("end", "", line)


def read_dot(text: str) -> WrittenGraph:
    return _DotParser(text).written


def _drawn(first: str, second: str, arrow: _DotToken, attributes: Attributes) -> Iterator[WrittenEdge]:
    """The edge as Graphviz draws it: `dir` says which ends have a shape, and that shape may be none or a circle."""
    direction, styles = attributes.get("dir", ""), re.findall(r"\w+", attributes.get("style", ""))
    if direction and direction not in _DIRECTIONS:
        raise refusal(arrow.line, f"dir is forward, back, both or none, not “{direction[:40]}”.")
    tail, head = (
        _SHAPES.get(attributes.get(end, ""), mark) if mark == HEAD else mark
        for end, mark in zip(("arrowtail", "arrowhead"), marks_of(_DIRECTIONS.get(direction, arrow.text)), strict=True)
    )
    if not {"invis", "invisible"}.intersection(styles):
        yield WrittenEdge(first, second, (tail, head), arrow.line, "dashed" in styles)


class _DotParser:
    def __init__(self, text: str) -> None:
        self._left = list(_tokens(text))[::-1]
        self._strict = self._accept("strict")
        kind = self._name().lower()
        self._dagitty = kind not in ("graph", "digraph")
        self.written = WrittenGraph(ancestral=kind in ("mag", "pag"))
        self._edges: dict[object, tuple[str, str, _DotToken, Attributes]] = {}
        self._subgraphs: dict[str, list[str]] = {}
        if self._next.kind == "name":
            self._name()
        self._group({"node": {}, "edge": {}, "graph": {}}, depth=1)
        self._accept(";")
        if self._next.kind != "end":
            self._refuse("nothing after the closing brace")
        self.written.edges = [edge for stated in self._edges.values() for edge in _drawn(*stated)]

    @property
    def _next(self) -> _DotToken:
        return self._left[-1]

    def _accept(self, *texts: str) -> bool:
        found = self._next.text.lower() in texts
        if found:
            self._left.pop()
        return found

    def _refuse(self, wanted: str) -> NoReturn:
        found = f"“{self._next.text[:40]}”" if self._next.text else "the end of the text"
        raise refusal(self._next.line, f"expected {wanted}, but found {found}.")

    def _name(self) -> str:
        if self._next.kind == "html":
            return re.sub("<[^<>]*>", "", self._left.pop().text.strip()[1:-1]).strip()
        if self._next.kind != "name":
            self._refuse('a name (in "quotes" if it has spaces or signs)')
        name = unquoted(self._left.pop().text)
        while self._next.text == "+" and self._left[-2].text.startswith('"') and self._accept("+"):
            name += unquoted(self._left.pop().text)
        return name

    def _group(self, inherited: dict[str, Attributes], depth: int) -> list[str]:
        """The nodes named between braces. Defaults hold from where they are set to the closing brace."""
        if depth > _DEEPEST or not self._accept("{"):
            self._refuse(f"an opening brace, at most {_DEEPEST} deep")
        defaults, names = dict(inherited), []
        keywords = ["graph"] if self._dagitty else list(defaults)
        while not self._accept("}"):
            word = self._next.text.lower()
            if self._next.kind == "end":
                self._refuse("a closing brace")
            elif self._left[-2].text == "=":
                self._name(), self._accept("="), self._name()
            elif self._left[-2].text == "[" and word in keywords and self._accept(word):
                defaults[word] = defaults[word] | self._attributes(of_nodes=word == "node")
            elif not self._accept(";", ","):
                names += self._chain(defaults, depth)
        return list(dict.fromkeys(names))

    def _end(self, defaults: dict[str, Attributes], depth: int) -> list[str]:
        if self._accept("subgraph") and self._next.kind == "name":
            members = self._subgraphs.setdefault(self._name(), [])
            members[:] = dict.fromkeys([*members, *self._group(defaults, depth + 1)])
            return list(members)
        if self._next.text == "{":
            return self._group(defaults, depth + 1)
        names = [self._node(defaults["node"])]
        while self._next.text == "," and self._left[-2].kind == "name":
            if self._dagitty and depth == 1:  # It could end a statement or continue a list.
                self._refuse("a semicolon between statements, or names in braces as in { a b } -> c")
            self._accept(",")
            names.append(self._node(defaults["node"]))
        return names

    def _node(self, defaults: Attributes) -> str:
        line, name = self._next.line, self._name()
        while not self._dagitty and self._accept(":"):  # A port says only where on the node an edge is drawn.
            self._name()
        self.written.add_node(name, line, defaults)
        return name

    def _chain(self, defaults: dict[str, Attributes], depth: int) -> list[str]:
        ends, arrows = [self._end(defaults, depth)], []
        while self._next.kind == "arrow":
            arrows.append(self._left.pop())
            ends.append(self._end(defaults, depth))
        attributes = self._attributes(of_nodes=not arrows)
        for name in () if arrows else ends[0]:
            self.written.nodes[name] |= attributes
        for firsts, arrow, seconds in zip(ends, arrows, ends[1:], strict=False):
            if len(self._edges) + len(firsts) * len(seconds) > MOST_EDGES:
                raise refusal(arrow.line, f"a graph can have at most {MOST_EDGES:,} edges.")
            for first, second in ((first, second) for first in firsts for second in seconds):
                # In a strict graph, stating an edge again changes the first one.
                key = (first, arrow.text, second) if self._strict else len(self._edges)
                self._edges.setdefault(key, (first, second, arrow, dict(defaults["edge"])))[-1].update(attributes)
        return [name for end in ends for name in end]

    def _attributes(self, of_nodes: bool) -> Attributes:
        attributes = {}
        while self._accept("["):
            while not self._accept("]"):
                token, key = self._next, self._name().lower()
                if self._accept("="):
                    value = self._name()
                    attributes[key] = html.unescape(value) if key == "label" else value
                elif of_nodes and key in _FLAGS:
                    attributes[_FLAGS[key]] = "true"
                else:
                    hint = "A variable can be latent, exposure or outcome, in a statement of its own."
                    raise refusal(token.line, f"“{token.text[:40]}” is not understood here. {hint}")
                self._accept(",", ";")
        return attributes
