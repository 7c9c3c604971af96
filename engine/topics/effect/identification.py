"""Why an effect can or cannot be estimated, from the graph alone."""

from collections.abc import Collection, Iterable

import pandas as pd

from ...graph.identification import Identification
from ...graph.rivals import with_missed_edge
from ...phrasing import listing
from ..common.answer import Answer
from ..common.charts import GREEN, OUTCOME, RED, TREATMENT
from ..common.graph_drawing import Drawing, draw

_MOST_PATHS = 40
_MOST_NODES = 15
_AS_DRAWN = "This takes the unsure edges as they are drawn. The estimate's interval allows for their other directions."


def sets_table(sets: Iterable[Collection[str]]) -> pd.DataFrame:
    rows = [(", ".join(sorted(names)) or "(nothing)", len(names)) for names in sets]
    return pd.DataFrame(rows, columns=["Adjust for", "Variables"])


def identification_answer(found: Identification) -> Answer:
    paths = found.adjustment.biasing_paths(most=_MOST_PATHS)
    tables, notes = {}, []
    formula: tuple[str, ...] = ()
    if paths.paths:
        notes.append(f"Red: {'the' if paths.complete else 'the shortest'} paths that would bias a crude comparison.")
        tables["Open biasing paths"] = pd.DataFrame({"Path": [path.text for path in paths.paths]})
    if found.affects and found.optimal_set is not None:
        caption = "Minimal sets: valid, with nothing to spare"
        tables[caption + " (the first 500)" * (not found.all_minimal_sets_listed)] = sets_table(found.minimal_sets)
        if found.optimal_set:
            notes.append("Green: the optimal set, which of all valid sets gives the narrowest interval.")
    elif found.affects and found.instruments:
        offered = [(item.name, ", ".join(sorted(item.given))) for item in found.instruments]
        tables["Instruments: they move the treatment, and reach the outcome only through it"] = pd.DataFrame(
            offered, columns=["Instrument", "Adjusting for"]
        )
    if found.formula and found.affects:
        formula = (f"The formula: {found.formula.text}",)
    coloured = [edge for path in paths.paths for edge in (*path.edges, *path.confounded)]
    blocking = found.obstacle.hidden_causes if found.obstacle else ()
    return Answer(
        "Identification",
        _sentence(found),
        drawings=(_drawing(found, found.optimal_set or (), [*coloured, *blocking]),),
        uncertainty=" ".join(notes if found.optimal_set is not None else [*notes, *formula]),
        cautions=found.obstacle.advice if found.obstacle else (_AS_DRAWN,) * bool(found.graph.unsure),
        tables=tables,
        method=formula if found.optimal_set is not None else (),
        headline={"identified by": found.method or "nothing"},
    )


def _sentence(found: Identification) -> str:
    treatments, outcome = listing(found.treatments), found.outcome
    if with_missed_edge(found):
        return (
            f"No chain of arrows leads from {treatments} to {outcome}, but a search can miss a weak edge. The effect "
            f"is estimated anyway, adjusting only for what comes before {treatments}."
        )
    if not found.affects:
        return f"No chain of arrows leads from {treatments} to {outcome}, so by this graph the effect is zero."
    if found.obstacle:
        return found.obstacle.explanation
    subject = f"the effect of {treatments} on {outcome}"
    if found.optimal_set:
        return f"Adjusting for {listing(sorted(found.optimal_set), 12)} gives {subject}."
    if found.optimal_set is not None:
        return f"Nothing needs adjusting for: in this graph, a plain comparison gives {subject}."
    if found.front_door:
        mediators = listing(sorted(found.front_door.mediators))
        return f"No adjustment removes the confounding, but the front door, {mediators}, gives {subject}."
    return f"No adjustment removes the confounding, but the formula below gives {subject}."


def set_check_answer(found: Identification, names: Collection[str]) -> Answer:
    check = found.adjustment.check(names)
    chosen = f"Adjusting for {listing(sorted(names), 12)}"
    if check.valid:
        return Answer("Your set", f"{chosen} is valid: it closes every biasing path and no causal one.")
    paths = [problem.path for problem in check.problems if problem.path]
    return Answer(
        "Your set",
        f"{chosen} would give a biased answer.",
        drawings=(_drawing(found, names, [edge for path in paths for edge in (*path.edges, *path.confounded)]),),
        cautions=tuple(problem.sentence for problem in check.problems),
    )


def _drawing(found: Identification, adjusted: Collection[str], red: Collection[tuple[str, str]]) -> Drawing:
    """A large graph is cut down to what is marked."""
    roles = dict.fromkeys(adjusted, ("adjusted", GREEN)) | dict.fromkeys(found.treatments, ("treatment", TREATMENT))
    roles[found.outcome] = "outcome", OUTCOME
    graph = found.graph
    if len(graph.nodes) > _MOST_NODES:
        graph = graph.subgraph({*found.treatments, found.outcome, *adjusted}.union(*red, found.adjustment.causal_nodes))
    return draw(
        graph,
        node_colours={name: colour for name, (_, colour) in roles.items()},
        node_notes=dict.fromkeys(found.unmeasured, "not in the table")
        | {name: role for name, (role, _) in roles.items() if role != "adjusted"},
        edge_colours=dict.fromkeys(red, RED),
    )
