"""The effect under each of the graphs that the data leave open."""

import pandas as pd

from ...estimation.effect import Effect
from ...estimation.estimate import Estimate
from ...estimation.response import Response
from ...phrasing import counted, listing
from ..common.answer import Answer
from ..common.firmness import open_question, supposition, without_limit
from .wording import scale_of

_MOST_DRAWN = 8


def rivals_answer(response: Response, effect: Effect) -> Answer:
    """For an effect whose rivals disagree."""
    assert effect.doubt is not None
    doubt = effect.doubt
    named = {f"If {supposition(one.rival)}": one for one in sorted(doubt.rivals, key=lambda one: len(one.rival.turned))}
    others = {name: Estimate(one.value, one.low, one.high, 0) for name, one in named.items() if one in doubt.dissenting}
    bounded = [name for name, one in others.items() if one.is_bounded]
    extremes = [pick(bounded, key=lambda name: others[name].value) for pick in (min, max) if bounded]
    drawn = list(dict.fromkeys([*extremes, *bounded]))[:_MOST_DRAWN]
    shown = {"The graph as drawn": effect.on_best_graph} | {name: others[name] for name in bounded if name in drawn}
    values = [effect.value, *(one.value for one in doubt.rivals if one.is_bounded)]
    sentence = (
        f"On the graphs that the data leave open, the estimate runs from {scale_of(response).size(min(values))} to "
        f"{scale_of(response).size(max(values))}."
    )
    reason = without_limit(doubt)
    rows = [
        (name, listing(one.rival.covariates, 12), one.value if one.is_bounded else None, one.low, one.high)
        for name, one in {"The graph as drawn": doubt.best, **named}.items()
    ]
    return Answer(
        "Rival graphs",
        f"On one of the graphs that the data leave open, the effect could be anything: {reason}."
        if reason
        else sentence,
        (scale_of(response).forest(shown, "The effect on each graph, with its interval"),),
        uncertainty=f"Of {counted(len(doubt.rivals) + 1, 'reading')} of the graph, {len(doubt.dissenting):,} clearly "
        f"{'differs' if len(doubt.dissenting) == 1 else 'differ'} from the one drawn.",
        question=open_question(effect),
        tables={"By graph": pd.DataFrame(rows, columns=["Graph", "Adjusted for", "Effect", "Low", "High"])},
        method=(
            "Each way to point the unsure edges at the treatment gives it other causes, and the effect is estimated "
            "again with those held fixed, by a spline regression whose interval is widened by 30% for its roughness.",
        ),
    )
