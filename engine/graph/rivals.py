"""The other graphs that the data leave open, as far as one effect goes (after IDA: Maathuis et al. 2009)."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, product
from typing import Literal

from .doubt import Leeway, OpenQuestion
from .edges import Edge, as_pairs
from .identification import Identification

MOST_ORDERS = 64


@dataclass(frozen=True)
class Rival:
    #: No adjustment is enough for the last two. If "confounded", the covariates are all the treatment's other causes.
    verdict: Literal["adjust", "no effect", "confounded", "unknown"]
    covariates: tuple[str, ...] = ()
    #: What it supposes: pairs of an earlier and a later variable, and pairs with a hidden common cause.
    order: frozenset[Edge] = frozenset()
    hidden: tuple[Edge, ...] = ()
    #: Those of `order` that go against an edge of the graph.
    turned: tuple[Edge, ...] = ()
    #: Which of the two slopes that a confounded line can have.
    slope: Literal["lower", "higher"] | None = None

    def survives(self, question: OpenQuestion, answer: str) -> bool:
        if question.kind == "hidden cause":
            return (question.pair in self.hidden) == (answer == "yes")
        return (question.pair[::-1] if answer == question.pair[0] else question.pair) not in self.order


@dataclass(frozen=True)
class Rivalry:
    """The rivals of the graph's own reading of an effect, and what could be asked to rule some out."""

    own: Rival
    rivals: tuple[Rival, ...]
    questions: tuple[OpenQuestion, ...] = ()
    #: False if there were too many to list.
    complete: bool = True
    #: The user's graph has no path. The rival then widens nothing, and only tests that.
    asserted: bool = False


def with_missed_edge(found: Identification) -> tuple[Identification, tuple[str, ...] | None] | None:
    """Where a search found no path but could have missed one: the graph with that edge, and what to adjust for.

    Any cause of the outcome may then lie on the way, so only those known to come first are adjusted for.
    """
    graph, leeway = found.graph, Leeway(found.graph)
    if found.affects or not graph.searched:
        return None
    causes = sorted(set(found.treatments) - graph.descendants(found.outcome))
    if not leeway.may_have_missed(causes, found.outcome):
        return None
    linked = replace(found, graph=replace(graph, edges=[*graph.edges, *product(causes, [found.outcome])]))
    earlier = {name for name in linked.optimal_set or () if leeway.is_earlier(name, causes)}
    safe = frozenset(earlier.union(*map(graph.parents, found.treatments)) - set(found.treatments))
    return linked, tuple(sorted(safe)) if linked.adjustment.is_valid(safe) else None


def rivalry(
    found: Identification, covariates: Collection[str] | None, stands: Callable[[Identification], bool] | None = None
) -> Rivalry | None:
    """None where nothing that bears on the effect is open.

    `covariates` are those of the graph's own estimate, if it adjusts. If it takes another route, `stands` says whether
    that is still right in a rival that allows no adjustment.
    """
    graph, treatments, outcome = found.graph, found.treatments, found.outcome
    if not graph.has_doubt:
        return _tested(found)
    leeway = Leeway(graph)
    reaches = leeway.may_reach(treatments, outcome) or leeway.may_have_missed(treatments, outcome)
    if not (reaches and leeway.bears_on({*treatments, outcome})):
        return None if reaches else _settled(found, leeway)
    drawn, *others = list(islice(leeway.orders(treatments), MOST_ORDERS + 1)) or [()]
    # A covariate that is known to come first lies on no path that was missed, and may be a cause that was.
    earlier = {name for name in covariates or () if leeway.is_earlier(name, treatments)}
    kept = earlier - graph.ancestors(treatments)
    rivals = [rival for order in (drawn, *others) for rival in _readings(found, leeway, order, kept, stands)]
    if found.affects or covariates is not None:
        rivals += _around_missed_edge(found, leeway, drawn) if not found.affects else ()
        supposed = *product(covariates or (), treatments), *product(treatments, [outcome])
        own = Rival("adjust", tuple(covariates or ()), frozenset({*drawn, *supposed}))
    else:
        # Once the treatment is said to come first, the answer will adjust for the outcome's causes.
        if reaching := [rival for rival in rivals if rival.verdict == "adjust"]:
            rivals += _around_missed_edge(found, leeway, min(reaching, key=lambda rival: len(rival.turned)).order)
        later = graph.descendants(outcome).intersection(treatments)
        own = Rival("no effect", order=frozenset({*drawn, *product([outcome], later)}))
    if covariates is not None and earlier == set(covariates):
        rivals = [
            rival
            for rival in rivals
            if rival.verdict != "adjust" or rival.turned or rival.hidden or not set(rival.covariates) <= earlier
        ]
    if not rivals and not set(treatments) & set(graph.searched):
        return None
    questions = open_questions(leeway, [own, *rivals])
    return Rivalry(own, tuple(dict.fromkeys(rivals)), questions, len(others) < MOST_ORDERS)


def open_questions(leeway: Leeway, rivals: Collection[Rival]) -> tuple[OpenQuestion, ...]:
    """About what these rivals suppose, less those that the user could not answer."""
    ordered, hidden = (
        as_pairs(chain(*pairs)) for pairs in ([one.order for one in rivals], [one.hidden for one in rivals])
    )
    questions = [
        *(OpenQuestion("order", pair) for pair in ordered if leeway.is_open(*pair)),
        *(OpenQuestion("hidden cause", pair) for pair in hidden),
    ]
    return tuple(question for question in questions if question.pair not in leeway.graph.skipped)


def _settled(found: Identification, leeway: Leeway) -> Rivalry | None:
    """No rival has a path either. That is the search's finding if it put the outcome first, and else the user's."""
    graph, outcome = found.graph, found.outcome
    told = Leeway(replace(graph, edges=sorted(set(graph.edges) - set(graph.found))))
    if all(leeway.precedes(outcome, name) and not told.precedes(outcome, name) for name in found.treatments):
        return Rivalry(Rival("no effect", order=frozenset(product([outcome], found.treatments))), ())
    return _tested(found)


def _tested(found: Identification) -> Rivalry | None:
    """Without a path, the treatments' own causes leave them unrelated to the outcome. The data can dispute that."""
    if found.affects:
        return None
    graph, treatments = found.graph, set(found.treatments)
    parents = set().union(*map(graph.parents, treatments)) - treatments
    if (
        found.outcome in parents
        or parents & found.unmeasured
        or not graph.separated(treatments, found.outcome, parents)
    ):
        return None
    return Rivalry(Rival("no effect"), (Rival("adjust", tuple(sorted(parents))),), asserted=True)


def _readings(
    found: Identification,
    leeway: Leeway,
    order: tuple[Edge, ...],
    earlier: Collection[str],
    stands: Callable[[Identification], bool] | None,
) -> Iterator[Rival]:
    """What to do if the edges at the treatments point this way: without the suspected hidden causes, and with.

    A treatment's own causes serve however the other edges point, and whatever path from it was missed. Any
    variables that are surely `earlier` may join them.
    """
    graph, treatments, outcome = found.graph, found.treatments, found.outcome
    turned = tuple(edge for edge in order if edge not in graph.edges)
    forward = [(name, outcome) for name in treatments if leeway.is_possible([*order, (name, outcome)])]
    if not forward or not leeway.is_possible([*order, *forward]):
        yield Rival("no effect", order=frozenset({*order, *product([outcome], treatments)}), turned=turned)
        return
    supposing = Rival("adjust", order=frozenset({*order, *forward}), turned=turned)
    edges = {*graph.edges, *order} - {edge[::-1] for edge in order}
    parents = frozenset(cause for cause, effect in edges if effect in treatments)
    suspected, known = (
        [pair for pair in pairs if not set(pair).isdisjoint(treatments)]
        for pairs in (graph.possibly_confounded, graph.confounded)
    )
    if len(treatments) == 1 and not (suspected or known or parents & found.unmeasured):
        yield replace(supposing, covariates=tuple(sorted(parents.union(earlier))))
        return
    rival = leeway.rival([*order, *forward])
    if not replace(found, graph=rival).affects:
        rival = replace(rival, edges=[*rival.edges, *forward])
    for hidden in dict.fromkeys([(), *((pair,) for pair in suspected), tuple(suspected)]):
        other = replace(found, graph=replace(rival, confounded=[*rival.confounded, *hidden]))
        names = parents if other.adjustment.is_valid(parents) else other.optimal_set
        if names is not None:
            yield replace(supposing, covariates=tuple(sorted(names)), hidden=hidden)
        elif stands and stands(other):
            continue
        elif len(treatments) == 1 and hidden and not (known or parents & found.unmeasured):
            yield replace(supposing, verdict="confounded", covariates=tuple(sorted(parents)), hidden=hidden)
        else:
            yield replace(supposing, verdict="unknown", hidden=hidden)


def _around_missed_edge(found: Identification, leeway: Leeway, drawn: Collection[Edge]) -> Iterator[Rival]:
    """An edge that was missed could point either way, and so could one to a cause of the outcome."""
    graph, treatments, outcome = found.graph, found.treatments, found.outcome

    def may_be_cause(name: str) -> bool:
        pairs = list(product([name], treatments))
        return all(graph.knowledge.allows(*pair) for pair in pairs) and leeway.is_possible([*drawn, *pairs])

    if may_be_cause(outcome):
        yield Rival("no effect", order=frozenset({*drawn, *product([outcome], treatments)}))
    causes = set(graph.parents(outcome)).union(*map(graph.parents, treatments)) - found.unmeasured - set(treatments)
    earlier = sorted(filter(may_be_cause, causes))
    order = [*drawn, *product(earlier, treatments), *product(treatments, [outcome])]
    if earlier and leeway.is_possible(order):
        yield Rival("adjust", tuple(earlier), frozenset(order))
