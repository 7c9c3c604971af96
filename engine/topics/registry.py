"""Every topic, in the order of the pages. The analysis, the report and the script all read this one list."""

from dataclasses import dataclass, field, fields
from typing import Any, TypeVar

from .causation.question import CausationQuestion
from .change.question import ChangeQuestion
from .common.design import Offer
from .cutoff.question import CutoffQuestion
from .data.question import DataQuestion
from .direction.question import DirectionQuestion
from .drivers.question import DriversQuestion
from .duration.question import DurationQuestion
from .effect.question import EffectQuestion
from .experiment.question import ExperimentQuestion
from .graph.question import GraphQuestion
from .intake.question import IntakeQuestion
from .mediation.question import MediationQuestion
from .over_time.replay import ReplayQuestion
from .over_time.response import ResponseQuestion
from .paths.question import PathsQuestion
from .policy.question import PolicyQuestion
from .what_if.question import WhatIfQuestion

Asked = TypeVar("Asked")


@dataclass(frozen=True)
class Topic:
    page: str
    #: Its heading in a report.
    title: str
    #: A typed model has no table, and skips these topics.
    needs_table: bool = False
    #: A study design has its page to itself while it is the analysis's `design`, and is not asked otherwise.
    is_design: bool = False
    offer: Offer | None = None
    #: True if it is asked only of series, and False if never.
    of_series: bool | None = None
    #: It is asked as soon as there is an outcome, though its page otherwise waits for a treatment too.
    of_outcome: bool = False


def _topic(question: type[Asked], page: str, title: str, **traits: Any) -> Asked:
    return field(default_factory=question, metadata={"topic": Topic(page, title, **traits)})


def _design(question: type[Asked], title: str, offer: Offer | None = None) -> Asked:
    return field(default_factory=question, metadata={"topic": Topic("intervene", title, True, True, offer)})


@dataclass(frozen=True, kw_only=True)
class Questions:
    """The field names are stored in links."""

    data: DataQuestion = _topic(DataQuestion, "data", "The data", needs_table=True)
    intake: IntakeQuestion = _topic(IntakeQuestion, "data", "The question", needs_table=True)
    direction: DirectionQuestion = _topic(DirectionQuestion, "direction", "Which causes which?")
    structure: GraphQuestion = _topic(GraphQuestion, "graph", "What causes what?", needs_table=True)
    effect: EffectQuestion = _topic(EffectQuestion, "intervene", "What would an intervention do?")
    over_time: ResponseQuestion = _topic(ResponseQuestion, "intervene", "What follows over time?", of_series=True)
    mediation: MediationQuestion = _topic(
        MediationQuestion, "intervene", "How much of the effect is indirect?", of_series=False
    )
    paths: PathsQuestion = _topic(PathsQuestion, "intervene", "Which paths carry the effect?", of_series=False)
    causation: CausationQuestion = _topic(
        CausationQuestion, "intervene", "Was the cause necessary, or enough?", of_series=False
    )
    drivers: DriversQuestion = _topic(DriversQuestion, "intervene", "What drives the outcome?", of_outcome=True)
    change: ChangeQuestion = _topic(
        ChangeQuestion, "intervene", "Why did the outcome change?", needs_table=True, of_outcome=True
    )
    experiment: ExperimentQuestion = _design(
        ExperimentQuestion,
        "What did the experiment show?",
        Offer("random", "At random", "An experiment or an A/B test.", builds_graph=True),
    )
    duration: DurationQuestion = _design(DurationQuestion, "What happens to the time until the event?")
    policy: PolicyQuestion = _design(
        PolicyQuestion, "What did the policy do?", Offer("policy", "From a date", "A policy or a launch.", False)
    )
    cutoff: CutoffQuestion = _design(
        CutoffQuestion, "What happens at the cutoff?", Offer("cutoff", "By a cutoff", "A score decided.", False)
    )
    what_if: WhatIfQuestion = _topic(WhatIfQuestion, "what_if", "What would have happened?", of_series=False)
    replay: ReplayQuestion = _topic(ReplayQuestion, "what_if", "What would the series have been?", of_series=True)
    #: The study design that answers on the Intervene page, in place of the graph.
    design: str | None = None


TOPICS: dict[str, Topic] = {item.name: item.metadata["topic"] for item in fields(Questions) if item.metadata}
DESIGNS = tuple(name for name, topic in TOPICS.items() if topic.is_design)
#: Each page, with its topics. The first is the one that it opens with.
PAGE_TOPICS = {
    topic.page: tuple(name for name in TOPICS if TOPICS[name].page == topic.page) for topic in TOPICS.values()
}
