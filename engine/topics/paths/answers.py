"""The effect along chosen paths, drawn on the graph."""

from collections.abc import Sequence
from itertools import pairwise

import pandas as pd

from ...graph.causal_paths import CausalPaths, path_text
from ...phrasing import counted, listing
from ...queries.path_effects import PathEffect
from ..common.answer import Answer
from ..common.charts import ORANGE, OUTCOME, RED, TREATMENT
from ..common.firmness import headline, open_question
from ..common.graph_drawing import draw
from ..mediation.wording import PartsWording

_MOST_NAMED = 2


def path_answer(effect: PathEffect, routes: CausalPaths) -> Answer:
    words, witness = PartsWording(effect, routes.treatment), effect.witness
    named = (
        listing(map(path_text, effect.paths))
        if len(effect.paths) <= _MOST_NAMED
        else f"the {len(effect.paths):,} chosen paths"
    )
    drawing = draw(
        routes.graph.subgraph([routes.treatment, *routes.nodes]),
        node_colours={routes.treatment: TREATMENT, routes.outcome: OUTCOME} | ({witness: RED} if witness else {}),
        node_notes={witness: "recanting witness"} if witness else {},
        edge_colours={edge: ORANGE for path in effect.paths for edge in pairwise(path)},
    )
    recanting = (
        f"Only the model's form supplies this number: no data and no experiment could. “{witness}” is a recanting "
        "witness: it would have to pass the treatment on along one path and withhold it along another. Choose all "
        f"paths through “{witness}” or none to get an effect that data can identify."
    )
    along = f"{'by the model alone, along' if witness else 'along'} {named}{'' if witness else ' alone'}"
    disputed = words.doubted().claim(effect)
    claim = disputed or f"{words.action} {words.change(effect)}."
    return Answer(
        "Paths",
        headline(f"{along}, {claim}", effect.unsupported) if effect.is_bounded or disputed else words.unknown,
        drawings=(drawing,),
        uncertainty=(
            f"95% interval: {words.span(effect)}. Along all paths together the effect is "
            f"{words.amount(effect.total.value)}{words.unit} ({words.span(effect.total)})."
        ),
        cautions=(
            *([recanting] if witness else []),
            *effect.cautions,
        ),
        question=open_question(effect, effect.total),
        assumptions=effect.assumptions,
        rows_used=words.rows_used,
        method=(
            "The chosen paths, in orange, carry the treated value, and every other path carries the control value. "
            "The result is compared with giving the control value to all.",
            "Where the graph identifies the effect and there is a table, it is estimated by a chain of regressions "
            "that allow for interactions with the treatment. Otherwise it is simulated from the model.",
        ),
        headline={"Along the chosen paths": effect.value, "Along all paths": effect.total.value},
    )


def each_path_answer(effects: Sequence[PathEffect], routes: CausalPaths) -> Answer:
    words = PartsWording(effects[0], routes.treatment)
    strongest = max(effects, key=lambda effect: abs(effect.value))
    rows = [
        {
            "Path": path_text(effect.paths[0]),
            **words.columns(effect),
            "Rests on": f"the model's form: {effect.witness} recants" if effect.witness else "the graph",
        }
        for effect in effects
    ]
    among = (
        f"the {len(effects)} shortest of {routes.count:,} paths"
        if len(effects) < routes.count
        else counted(routes.count, "path")
    )
    return Answer(
        "Each path alone",
        headline(
            f"of {among}, {path_text(strongest.paths[0])} has the largest "
            f"estimate{', by the model alone' * bool(strongest.witness)}."
            + " Other graphs fit the data about as well, and differ on this."
            * any(one.is_disputed for one in effects),
            strongest.unsupported,
        ),
        (
            words.bars(
                {path_text(one.paths[0]) + " (model only)" * bool(one.witness): one for one in effects},
                "Each path alone",
            ),
        ),
        uncertainty="Where variables interact or act along curves, the single paths do not add up to the total.",
        tables={"Effects by path": pd.DataFrame(rows)},
    )
