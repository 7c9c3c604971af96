"""What a text says, in the same terms for every format."""

import re
from dataclasses import dataclass, field

from ...errors import InputError

QUOTED = r'(?<!\\)"(?:\\.|[^"\\])*"'
#: The marks that an end of an edge can have.
TAIL, HEAD, CIRCLE = "->o"
MOST_EDGES = 20_000

Attributes = dict[str, str]


def in_quotes(name: str) -> str:
    return '"' + name.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\r") + '"'


def unquoted(text: str) -> str:
    if not re.fullmatch(QUOTED, text, re.DOTALL):
        return text
    escapes = {"n": "\n", "r": "\r", '"': '"', "\\": "\\", "\n": ""}
    return re.sub(r"\\(.)", lambda escape: escapes.get(escape[1], escape[0]), text[1:-1], flags=re.DOTALL)


def marks_of(arrow: str) -> tuple[str, str]:
    """The marks at the two ends of an arrow such as `->`, `o->` or `<-@`."""
    either = {"o": CIRCLE, "@": CIRCLE, "↔": HEAD}
    first, second = either | dict.fromkeys("<←", HEAD), either | dict.fromkeys(">→", HEAD)
    return first.get(arrow[0], TAIL), second.get(arrow[-1], TAIL)


def refusal(line: int | None, problem: str) -> InputError:
    return InputError(f"Line {line}: {problem}" if line else problem[0].upper() + problem[1:])


@dataclass(frozen=True)
class WrittenEdge:
    first: str
    second: str
    marks: tuple[str, str]
    line: int | None = None
    dashed: bool = False


@dataclass
class WrittenGraph:
    nodes: dict[str, Attributes] = field(default_factory=dict)
    edges: list[WrittenEdge] = field(default_factory=list)
    #: Where each node is first named.
    lines: dict[str, int] = field(default_factory=dict)
    #: Whether the text calls itself a maximal or partial ancestral graph.
    ancestral: bool = False

    def add_node(self, name: str, line: int, attributes: Attributes | None = None) -> None:
        if not name:
            raise refusal(line, "a name is missing. Write cause -> effect.")
        self.nodes.setdefault(name, dict(attributes or {}))
        self.lines.setdefault(name, line)
