"""What every question is asked about, and what every question can do."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, ParamSpec, Protocol, Self, TypeVar

from ...basics import DEFAULT_SEED
from ...errors import InputError
from ...estimation.route import Approach
from ...graph.dag import Graph
from ...graph.knowledge import Knowledge
from ...table.table import Table
from ...table.timeline import Timeline
from .answer import Answer
from .call_keys import key_of

P = ParamSpec("P")
R = TypeVar("R")
#: How it was decided who got a treatment.
Assignment = Literal["random", "choice"]


class Runner:
    """Makes each engine call once. The dashboard's runners also bound their memory, show progress and queue."""

    def __init__(self) -> None:
        self._results: dict[Hashable, Any] = {}

    def __call__(self, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """For work of up to about a second."""
        key = key_of((function, args, kwargs))
        if key not in self._results:
            self._results[key] = function(*args, **kwargs)
        return self._results[key]

    def long(self, label: str, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        """For a module-level function that takes `progress`. Its arguments and result must pickle."""
        return self(function, *args, **kwargs)


@dataclass(frozen=True)
class Study:
    """The prepared table and what the user has said about it. A typed model has no table."""

    loaded: Table | None
    graph: Graph = field(default_factory=Graph)
    knowledge: Knowledge = field(default_factory=Knowledge)
    equations: str = ""
    treatment: str | None = None
    outcome: str | None = None
    seed: int = DEFAULT_SEED
    run: Runner = field(default_factory=Runner)
    #: How the effect is to be estimated, which every question about it follows.
    approach: Approach = field(default_factory=Approach)
    assigned: Mapping[str, Assignment] = field(default_factory=dict)
    #: Whether to suggest a change that the user has not asked about.
    guesses: bool = True

    @property
    def table(self) -> Table:
        if self.loaded is None:
            raise InputError("This question needs a table. Upload a file or pick an example.")
        return self.loaded

    @property
    def series(self) -> Timeline | None:
        """None unless the rows are series that their own past can explain."""
        line = None if self.loaded is None else self.loaded.timeline
        return line if line is not None and line.is_long else None

    @property
    def focus(self) -> tuple[str, str]:
        """The treatment and the outcome, which follow the user from page to page."""
        if self.treatment is None or self.outcome is None:
            raise InputError("Choose what to change and which outcome to look at.")
        return self.treatment, self.outcome


class Question(Protocol):
    """A frozen dataclass of JSON-typed fields, each with a default."""

    def resolved(self, study: Study) -> Self:
        """This question with a sensible value in place of each that is unset or no longer fits the study."""

    def columns(self, study: Study) -> set[str]:
        """The columns that the answers depend on, beside those in the graph."""

    def answers(self, study: Study) -> list[Answer]:
        """What a report shows. May raise `InputError` or `NotIdentified`."""

    def script(self, study: Study) -> list[str]:
        """Python lines that print the same numbers through the public API, with users' text as `repr`.

        They can use the names `engine`, `table`, `graph`, `knowledge`, `equations` and `seed`.
        """
