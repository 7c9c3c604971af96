"""The check of a graph in sentences: what the data contradict, whether it matters, and what would fix it."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import pandas as pd

from ...discovery.check import Contradiction, GraphCheck
from ...discovery.residual_check import DependentPair
from ...discovery.tuning import CHECK_LEVEL
from ...errors import InputError
from ...graph.claims import IndependenceClaim
from ...graph.dag import Edge, Graph
from ...graph.diagram import Diagram
from ...graph.knowledge import Knowledge
from ...graph.threats import threats
from ...phrasing import counted, listing, p_value, percent
from ..common.answer import Answer
from ..common.charts import ORANGE
from ..common.graph_drawing import draw
from .summary import arrow


@dataclass(frozen=True)
class Fault:
    sentence: str
    #: A hidden common cause of these would always mend it.
    pair: Edge
    #: Each of these edges would fix it, the likelier first.
    edges: tuple[Edge, ...]
    between_roots: bool = False
    #: Whether it could change the effect that the user asks about.
    matters: bool = True
    #: How many steps of time the edge would take.
    lag: int = 0

    @property
    def background(self) -> bool:
        return self.between_roots and not self.matters


def _claim_text(claim: IndependenceClaim) -> str:
    if claim.over_time:
        held = listing([*claim.given[:5], "its own past", "trend", "season"], 8)
        return f"{claim.subject} is unrelated to {claim.other} when you hold {held} fixed"
    held = f" when you hold {listing(claim.given, 5)} fixed" if claim.given else ""
    return f"{claim.other} and {claim.subject} are unrelated{held}"


def _contradicted(found: Contradiction, graph: Graph) -> Fault:
    tested, (cause, effect) = found.tested, found.edge
    sentence = (
        f"The graph says that {_claim_text(tested.claim)}, but they are related: one accounts for "
        f"{percent(tested.strength)} of the other's variation ({p_value(tested.p_value)})."
    )
    if found.lag:
        return Fault(f"{sentence} {cause} comes first, at lag {found.lag}.", found.edge, (found.edge,), lag=found.lag)
    either_way = cause not in graph.ancestors(effect)
    return Fault(sentence, found.edge, (found.edge, (effect, cause))[: 1 + either_way], found.between_roots)


def _dependent(found: DependentPair) -> Fault:
    first, second = found.pair
    sentence = f"What their causes leave unexplained in {first} and in {second} is related ({p_value(found.p_value)}). "
    if found.mended_by_reversing:
        return Fault(f"{sentence}With the edge between them reversed, it is not.", found.pair, ((second, first),))
    return Fault(f"{sentence}They may share a hidden cause, or the noise may just have an odd shape.", found.pair, ())


def _matters(fault: Fault, threatening: Collection[Edge], graph: Graph, focus: Edge) -> bool:
    if not fault.lag:
        return fault.pair in threatening
    return fault.pair[0] in {focus[0], *graph.reached_in_time(focus[0])}


def faults(check: GraphCheck, graph: Graph, focus: Edge) -> list[Fault]:
    """Those that could change the effect of `focus[0]` on `focus[1]` come first."""
    found = [*(_contradicted(one, graph) for one in check.contradictions), *map(_dependent, check.residuals.dependent)]
    threatening = threats(graph, *focus, [fault.pair for fault in found if not fault.lag])
    return sorted(
        (replace(fault, matters=_matters(fault, threatening, graph, focus)) for fault in found),
        key=lambda f: not f.matters,
    )


def new_conflicts(knowledge: Knowledge, old: Graph, new: Graph) -> list[str]:
    """What an edit goes against, of all that the user has said."""
    known = knowledge.about({*old.nodes, *new.nodes})
    earlier = known.conflicts(old.edges)
    return [conflict for conflict in known.conflicts(new.edges) if conflict not in earlier]


def within(fault: Fault, graph: Graph, knowledge: Knowledge) -> Fault:
    """Without the mends that go against what the user said. If that leaves none, the sentence says why."""
    if not knowledge.names or fault.lag:
        return fault
    conflicts = {}
    for edge in fault.edges:
        # A cycle is refused when the mend is tried.
        with suppress(InputError):
            conflicts[edge] = new_conflicts(knowledge, graph, Diagram(graph).with_edge(*edge).graph)
    edges = tuple(edge for edge in fault.edges if not conflicts.get(edge))
    if edges or not fault.edges:
        return replace(fault, edges=edges)
    why = f"An edge would fix it, but goes against what you said. {conflicts[fault.edges[0]][0]}"
    return replace(fault, edges=(), sentence=f"{fault.sentence} {why}")


def background_sentence(background: Sequence[Fault]) -> str:
    pairs = listing((f"{fault.pair[0]} with {fault.pair[1]}" for fault in background), 4)
    return (
        f"The graph draws no link between variables that have no cause in it, yet {counted(len(background), 'pair')} "
        f"of them {'is' if len(background) == 1 else 'are'} related: {pairs}. This is usual. It matters only if you "
        "ask about changing one of these variables."
    )


def _sentence(check: GraphCheck, found: Sequence[Fault], effect: str) -> str:
    serious = sum(fault.matters for fault in found)
    if serious:
        share = "that" if len(found) == 1 else "all" if serious == len(found) else f"{serious} of them"
        return f"The data contradict the graph in {counted(len(found), 'place')}, and {share} could change {effect}."
    if found and check.complete and all(fault.background for fault in found):
        return f"The graph leaves out how its background variables relate, which does not change {effect}."
    if found and check.complete:
        return f"The data contradict the graph in {counted(len(found), 'place')}, but not where it changes {effect}."
    if found:
        return f"The data contradict the graph in more than {counted(len(found), 'place')}."
    if check.residuals.rejected:
        return "The graph's residuals are not jointly independent, though no one pair stands out."
    if not check.claims and check.residuals.p_value is None:
        return "The data cannot check this graph: it makes no claim that they could contradict."
    return f"The tests{' that could be run' * bool(check.untested)} found nothing that contradicts this graph."


def _beyond_the_tests(check: GraphCheck, graph: Graph, focus: Edge) -> list[str]:
    """What a graph that passes has still not been shown to get right."""
    if check.rejected:
        return []
    limits = []
    if focus[1] not in graph.reached_in_time(focus[0]):
        limits.append(
            f"This does not show that {focus[0]} has no effect on {focus[1]}. An edge is left out unless the evidence "
            "for it is strong, and an effect that matters can fall short of that."
        )
    if graph.found:
        limits.append(
            "The graph was found in these same rows, so passing is what one would expect of it, right or wrong."
        )
    return limits


def _tests_made(check: GraphCheck) -> str:
    failed = sum(tested.p_value < CHECK_LEVEL for tested in check.claims)
    if check.claims:
        parts = [f"Tested: {counted(len(check.claims), 'claim')} of independence, of which {failed or 'none'} failed."]
    else:
        parts = [] if check.untested else ["The graph links every pair of variables, so it claims no independence."]
    if check.residuals.p_value is not None:
        verdict = "are not" if check.residuals.rejected else "look"
        level = p_value(check.residuals.p_value)
        start = "With those fixed, the" if failed else "The"
        parts.append(f"{start} residuals (what causes leave unexplained) {verdict} jointly independent, {level}.")
    if not check.rejected:
        parts.append("Passing does not prove the graph: others, with some arrows reversed, may pass too.")
    return " ".join(parts)


def _mend_text(fault: Fault) -> str:
    return ", or ".join([*map(arrow, fault.edges), "a hidden common cause"])


def check_answer(check: GraphCheck, diagram: Diagram, found: Sequence[Fault], focus: Edge) -> Answer:
    cautions = [] if check.complete else ["Only the strongest faults are listed. Fix these, or start from the search."]
    if check.untested:
        cautions.append(f"{counted(check.untested, 'claim')} could not be tested: too few complete rows.")
    cautions += _beyond_the_tests(check, diagram.graph, focus)
    listed = [(fault.sentence, "yes" if fault.matters else "no", _mend_text(fault)) for fault in found]
    claims = [(_claim_text(one.claim), one.p_value, round(one.strength, 4), one.rows_used) for one in check.claims]
    tables = {
        "What the data contradict": pd.DataFrame(listed, columns=["Finding", "Could change the effect", "Fixed by"]),
        "Every claim tested": pd.DataFrame(claims, columns=["Claim", "Corrected p-value", "Share explained", "Rows"]),
    }
    missing = [one.edge for one in check.contradictions if not one.between_roots]
    later = [(*one.edge, one.lag) for one in check.contradictions if one.lag]
    at_once = [one.edge for one in check.contradictions if not (one.between_roots or one.lag)]
    mended = replace(diagram.graph, edges=[*diagram.graph.edges, *at_once], lagged=[*diagram.graph.lagged, *later])
    suspect = dict.fromkeys([*missing, *(one.pair for one in check.residuals.dependent)], ORANGE)
    drawing = draw(
        mended,
        edge_colours=suspect,
        edge_notes={edge: "missing?" if edge in missing else "wrong?" for edge in suspect},
        unsure=diagram.unsure,
        positions=diagram.positions,
    )
    left_out = check.residuals.left_out
    sample = f"A random {check.rows_used:,} of " if check.rows_used < check.rows_in_table else ""
    answer = Answer(
        "The check",
        _sentence(check, found, f"the effect of {focus[0]} on {focus[1]}"),
        drawings=(drawing,),
        uncertainty=_tests_made(check),
        cautions=tuple(cautions),
        tables={caption: table for caption, table in tables.items() if len(table)},
        assumptions=("Two variables that an edge joins share no hidden cause. The data can seldom show otherwise.",),
        rows_used=f"{sample}{counted(check.rows_in_table, 'row')}. Each test uses those that are complete for it, "
        "less the far tails of what it holds fixed.",
        method=(
            "For each pair without an edge, the graph claims that one tells nothing about the other once the other's "
            "causes are fixed. Each claim is tested with splines and their products, on level and on spread, and "
            f"fails below a p-value of {CHECK_LEVEL} after Holm's correction for testing them all.",
            "One missing edge breaks several claims, so the strongest is fixed first and the rest are tested again.",
            "A residual is what is left of a variable once its mean and spread are fitted on its causes. Residuals "
            "are tested for independence by HSIC." + (f" None is taken for {listing(left_out)}." if left_out else ""),
        ),
        headline={"faults": len(found)},
    )
    if not any(one.claim.over_time for one in check.claims):
        return answer
    method = (
        "For each pair without an edge, the graph claims that neither the present nor the past of one tells anything "
        "more about the other. Linear and spline terms are tried at each lag, and a claim fails below a p-value of "
        f"{CHECK_LEVEL} after correcting for them all."
    )
    rows = f"{counted(check.rows_used, 'row')} that are complete and have a past, of {check.rows_in_table:,}."
    return replace(answer, rows_used=rows, method=(method, answer.method[1]))
