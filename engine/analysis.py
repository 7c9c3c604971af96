"""Everything a user has chosen, as one value: the content of a link, a saved file and a report."""

from dataclasses import dataclass, field, replace

from .basics import DEFAULT_SEED, Value
from .errors import InputError
from .estimation.duration import Duration
from .estimation.route import Approach
from .graph.dag import Graph
from .graph.knowledge import Knowledge
from .table.preparation import Preparation, prepare
from .table.table import Table
from .topics.causation.question import CausationQuestion
from .topics.common.comparison import Comparison
from .topics.common.study import Assignment, Question, Runner, Study
from .topics.effect.question import EffectQuestion
from .topics.mediation.question import MediationQuestion
from .topics.paths.question import PathsQuestion
from .topics.registry import DESIGNS, PAGE_TOPICS, TOPICS, Questions, Topic


@dataclass(frozen=True)
class Analysis(Questions):
    #: The file's name or the example's title, and the fingerprint of the table before preparation.
    name: str = ""
    fingerprint: str = ""
    #: The folder in `data/`, when the table is a shipped example.
    example: str | None = None
    preparation: Preparation = field(default_factory=Preparation)
    knowledge: Knowledge = field(default_factory=Knowledge)
    graph: Graph = field(default_factory=Graph)
    #: A whole model when there is no table; otherwise replacements for fitted mechanisms.
    equations: str = ""
    treatment: str | None = None
    outcome: str | None = None
    #: By treatment, how the user said that it was decided.
    assigned: dict[str, Assignment] = field(default_factory=dict)
    #: Whether a question that the user has not chosen is guessed. An upload waits to be asked.
    guesses: bool = True
    seed: int = DEFAULT_SEED
    #: The open page, and the open tab of each set of tabs.
    page: str = "data"
    tabs: dict[str, str] = field(default_factory=dict)
    #: The questions that the user has looked at.
    visited: tuple[str, ...] = ()
    #: The columns that the user keeps out of links and downloads of this analysis.
    withheld: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.page not in PAGE_TOPICS:
            raise InputError(f"There is no page “{self.page}”. The pages are: {', '.join(PAGE_TOPICS)}.")
        if self.design not in (None, *DESIGNS):
            raise InputError(f"There is no study design “{self.design}”.")
        if self.seed < 0:
            raise InputError(f"The seed must be 0 or more, not {self.seed}.")

    def asked(self) -> dict[str, Question]:
        """The questions that are open, were looked at or were changed, by field name and in the pages' order."""
        untouched = Analysis()
        seen = {*self.visited, PAGE_TOPICS[self.page][0]}
        replaced = PAGE_TOPICS["intervene"] if self.design else DESIGNS
        names = [name for name in TOPICS if name in seen or getattr(self, name) != getattr(untouched, name)]
        names = [name for name in names if name not in replaced and self._is_posed(TOPICS[name])]
        return {name: getattr(self, name) for name in TOPICS if name in names or name == self.design}

    def inputs_of(self, page: str) -> "Analysis":
        """Only what this page's numbers depend on: while it stays equal, so do they."""
        untouched = Analysis()
        others = "page", "tabs", "visited", "withheld", *(name for name in TOPICS if name not in PAGE_TOPICS[page])
        return replace(self, **{name: getattr(untouched, name) for name in others})

    def refocused(self, treatment: str | None, outcome: str | None) -> "Analysis":
        """Another treatment or outcome. Levels and mediators chosen for the last pair no longer apply."""
        return replace(
            self,
            treatment=treatment,
            outcome=outcome,
            effect=EffectQuestion(),
            mediation=MediationQuestion(),
            paths=PathsQuestion(),
            causation=CausationQuestion(),
            over_time=replace(self.over_time, by=None),
            replay=replace(self.replay, by=None, level=None),
        )

    def comparing(self, **values: Value | None) -> "Analysis":
        """With `treated`, `control` or `event` changed on every tab that has been opened, so that they all agree."""
        topics = "effect", *(name for name in self.visited if isinstance(getattr(self, name), Comparison))
        return replace(self, **{name: replace(getattr(self, name), **values) for name in topics})

    def study(self, source: Table | None, run: Runner | None = None) -> Study:
        run = run or Runner()
        table = None if source is None else run(prepare, source, self.preparation)
        treatment, outcome = self._focus()
        # Choices made for several treatments at once may not suit the first alone.
        approach = Approach(cluster=self.effect.cluster) if self.effect.also_set else self.effect.approach
        study = Study(table, self.graph, self.knowledge, self.equations, treatment, outcome, self.seed, run, approach)
        return replace(study, assigned=self.assigned, guesses=self.guesses)

    def timed_outcome(self, study: Study) -> Duration | None:
        """The duration that the outcome is, or may be, part of."""
        return None if self.awaits_question("what_if") else self.duration.pair(study, study.treatment, study.outcome)

    def routed(self, study: Study) -> "Analysis":
        """With the design that the outcome calls for, unless the user has chosen one."""
        if self.design not in (None, "duration"):
            return self
        timed = self.timed_outcome(study) and not self.awaits_question("intervene")
        return replace(self, design="duration" if timed else None)

    def awaits_question(self, page: str) -> bool:
        """Whether this page's answers would be about a treatment or an outcome that nobody chose."""
        needed = {"intervene": (self.treatment, self.outcome), "what_if": (self.outcome,)}.get(page, ())
        return not self.guesses and not set(needed) <= set(self.graph.nodes)

    def _is_posed(self, topic: Topic) -> bool:
        return not self.awaits_question(topic.page) or (topic.of_outcome and self.outcome in self.graph.nodes)

    def explores(self, study: Study) -> bool:
        """Whether the user has an outcome and no treatment yet, and so starts from what drives it."""
        has_outcome = self.outcome in self.graph.nodes and not self.duration.pair(study, None, self.outcome)
        return self.awaits_question("intervene") and has_outcome

    def _focus(self) -> tuple[str | None, str | None]:
        """The user's pair where the graph holds it; otherwise the last effect and its nearest cause."""
        order = self.graph.order
        treatment = self.treatment if self.treatment in order else None
        outcome = self.outcome if self.outcome in order and self.outcome != treatment else None
        others = [name for name in order if name not in (treatment, outcome)]
        if outcome is None and others:
            reached = self.graph.descendants(treatment or order)
            outcome = ([name for name in others if name in reached] or others)[-1]
            others.remove(outcome)
        if treatment is None and outcome is not None and others:
            treatment = ([name for name in others if name in self.graph.parents(outcome)] or others)[-1]
        return treatment, outcome
