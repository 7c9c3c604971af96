"""The text of structural equations to trees. Nothing here or later hands the text to Python."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from ..errors import InputError

MOST_CHARACTERS, MOST_EQUATIONS, MOST_TOKENS, MOST_DEPTH = 50_000, 200, 1_000, 100
_TOO_LONG = f"this equation has more than {MOST_TOKENS:,} parts. Split it in two."

_TOKEN = re.compile(
    r"""(?P<skip>[^\S\n]+|\#[^\n]*)
    |(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<word>[^\W\d]\w*)
    |(?P<name>`(?:[^`\n]|``)+`)
    |(?P<text>"[^"\n]*"|'[^'\n]*')
    |(?P<sign>\*\*|[<>=!]=|[-+*/%^<>=~(){}\[\],:;\n])""",
    re.VERBOSE,
)
_KEYWORDS = {"if", "else", "and", "or", "not"}
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
#: How tightly each operator binds.
_BINDING = {"if": 1, "or": 2, "and": 3, **dict.fromkeys(COMPARISONS, 5), "+": 6, "-": 6, "*": 7, "/": 7, "%": 7, "^": 9}
_NOT, _MINUS = 4, 8

Parsed = TypeVar("Parsed")


class EquationError(InputError):
    """Carries its place, so that a page can point at it."""

    place: "Place"


class Place(NamedTuple):
    line: int
    column: int

    def error(self, problem: str) -> EquationError:
        error = EquationError(f"Line {self.line}, column {self.column}: {problem}")
        error.place = self
        return error


class Token(NamedTuple):
    kind: str
    text: str
    place: Place


@dataclass(frozen=True)
class Node:
    """`kind` is "number", "text", "name", "list" or "call". Operators are calls; `value` says of what."""

    kind: str
    value: str
    place: Place
    parts: tuple["Node", ...] = ()
    depth: int = 1
    size: int = 1

    def walk(self) -> Iterator["Node"]:
        yield self
        for part in self.parts:
            yield from part.walk()


@dataclass(frozen=True)
class Statement:
    name: str
    place: Place
    tree: Node


def backticked(name: str) -> str:
    """A variable's name as an equation must spell it."""
    plain = re.fullmatch(r"[^\W\d]\w*", name) and name not in _KEYWORDS
    return name if plain else f"`{name.replace('`', '``')}`"


def _tokens(text: str) -> Iterator[Token]:
    line, line_start, position, open_brackets = 1, 0, 0, 0
    plain = text.replace("−", "-")  # The pages print a true minus sign.
    while position < len(text):
        place = Place(line, position - line_start + 1)
        match = _TOKEN.match(plain, position)
        if match is None:
            stray = text[position]
            raise place.error(
                f"this {stray} is never closed." if stray in "`\"'" else f"“{stray}” has no meaning here."
            )
        kind, found, position = str(match.lastgroup), match.group(), match.end()
        open_brackets += (found in "([{") - (found in ")]}")
        if found == "\n":
            line, line_start = line + 1, position
        if found == ";" or (found == "\n" and open_brackets <= 0):
            yield Token("end", "", place)
        elif kind == "word":
            yield Token("sign" if found in _KEYWORDS else "name", found, place)
        elif kind in ("name", "text"):
            quoted = text[match.start() + 1 : position - 1]
            yield Token(kind, quoted.replace("``", "`") if kind == "name" else quoted, place)
        elif kind != "skip" and found != "\n":
            yield Token(kind, "^" if found == "**" else found, place)
    yield Token("end", "", Place(line, position - line_start + 1))


def _branch(kind: str, value: str, place: Place, *parts: Node) -> Node:
    depth = 1 + max((part.depth for part in parts), default=0)
    if depth > MOST_DEPTH:
        raise place.error(f"this equation nests more than {MOST_DEPTH} operations. Split it in two.")
    # A chained comparison uses its middle twice, so nesting them could double the tree at every level.
    size = 1 + sum(part.size for part in parts)
    if size > MOST_TOKENS:
        raise place.error(_TOO_LONG)
    return Node(kind, value, place, parts, depth, size)


class _Parser:
    """Precedence climbing over the tokens of one equation, the last of which is its end."""

    def __init__(self, tokens: list[Token]) -> None:
        self._ahead = tokens[::-1]
        self._nesting = 0

    def _accept(self, *signs: str) -> Token | None:
        return self._ahead.pop() if self._ahead[-1].kind == "sign" and self._ahead[-1].text in signs else None

    def _missing(self, wanted: str) -> InputError:
        token = self._ahead[-1]
        found = "the end of the equation" if token.kind == "end" else f"“{token.text}”"
        return token.place.error(f"expected {wanted}, but found {found}.")

    def _expect(self, sign: str) -> None:
        if not self._accept(sign):
            raise self._missing(f"“{sign}”")

    def statement(self) -> Statement:
        if self._ahead[-1].kind != "name":
            raise self._missing("the name of a variable")
        name = self._ahead.pop()
        if not self._accept("=", "~"):
            raise self._missing("“=” (a name with spaces or signs goes in `backticks`)")
        tree = self._expression()
        if self._ahead[-1].kind != "end":
            raise self._missing("an operator such as + or *")
        return Statement(name.text, name.place, tree)

    def _expression(self, floor: int = 0) -> Node:
        self._nesting += 1
        if self._nesting > MOST_DEPTH:
            raise self._ahead[-1].place.error(f"this equation nests more than {MOST_DEPTH} levels. Split it in two.")
        left = self._operand()
        compared = None
        while token := self._accept(*(sign for sign, binding in _BINDING.items() if binding > floor)):
            if token.text == "if":
                condition = self._expression(_BINDING["if"])
                self._expect("else")
                left = _branch("call", "if", token.place, condition, left, self._expression())
                continue
            right = self._expression(_MINUS - 1 if token.text == "^" else _BINDING[token.text])
            if compared and token.text in COMPARISONS:  # 0 < x < 1
                link = _branch("call", token.text, token.place, compared, right)
                left = _branch("call", "and", token.place, left, link)
            else:
                left = _branch("call", token.text, token.place, left, right)
            compared = right if token.text in COMPARISONS else None
        self._nesting -= 1
        return left

    def _operand(self) -> Node:
        token = self._ahead[-1]
        if token.kind in ("number", "text", "name"):
            self._ahead.pop()
            if token.kind == "name" and self._accept("("):
                return _branch("call", token.text, token.place, *self._items(self._expression, ")"))
            return Node(token.kind, token.text, token.place)
        if self._accept("if"):
            self._expect("(")
            return _branch("call", "if", token.place, *self._items(self._expression, ")"))
        if self._accept("+"):
            return self._expression(_MINUS)
        if self._accept("-"):
            return _branch("call", "negative", token.place, self._expression(_MINUS))
        if self._accept("not"):
            return _branch("call", "not", token.place, self._expression(_NOT))
        if self._accept("("):
            inner = self._expression()
            self._expect(")")
            return inner
        if self._accept("["):
            return _branch("list", "[", token.place, *self._items(self._expression, "]"))
        if self._accept("{"):
            pairs = self._items(self._pair, "}")
            return _branch("list", "{", token.place, *(key for key, _ in pairs), *(value for _, value in pairs))
        raise self._missing("a number, a name or “(”")

    def _pair(self) -> tuple[Node, Node]:
        key = self._expression()
        self._expect(":")
        return key, self._expression()

    def _items(self, item: Callable[[], Parsed], closing: str) -> list[Parsed]:
        items = []
        while not self._accept(closing):
            items.append(item())
            if not self._accept(","):
                self._expect(closing)
                break
        return items


def statements(text: str) -> list[Statement]:
    if not isinstance(text, str):
        raise InputError(f"Equations are text, such as “Y = 2*X + normal(0, 1)”, not {type(text).__name__}.")
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The equations run to {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}.")
    found: list[Statement] = []
    pending: list[Token] = []
    for token in _tokens(text):
        pending.append(token)
        if len(pending) > MOST_TOKENS:
            raise token.place.error(_TOO_LONG)
        if token.kind == "end":
            if len(pending) > 1:
                found.append(_Parser(pending).statement())
            pending = []
        if len(found) > MOST_EQUATIONS:
            raise found[-1].place.error(f"a model can have at most {MOST_EQUATIONS} equations.")
    return found
