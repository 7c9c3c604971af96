"""One mechanism, as an answer."""

import plotly.graph_objects as go

from ...model.continuous import Continuous
from ...model.discrete import Count, Nominal, Ordered
from ...model.equation import Equation
from ...model.mechanism import Mechanism
from ...model.model import Model
from ...phrasing import cell, counted, listing, p_value, percent
from ...queries.mechanism_check import MechanismCheck
from ..common.answer import Answer
from ..common.charts import chart, label
from .live_charts import level_labels
from .wording import axis_title

_MOST_CHARTS = 12
_SUSPECT = 0.01


def mechanism_answer(model: Model, check: MechanismCheck) -> Answer:
    name, mechanism, parents = check.name, model.mechanisms[check.name], model.parents[check.name]
    form, traits = _form(mechanism, listing(parents))
    findings, cautions = list(traits), []
    if check.explained is not None:
        findings.append(f"It explains {percent(max(check.explained, 0))} of the variation in held-out rows.")
    if suspects := [source for source, p in check.noise_p_values.items() if p < _SUSPECT]:
        cautions.append(
            f"Its noise seems to depend on {listing(suspects)} ({p_value(min(check.noise_p_values.values()))}). A "
            "cause may be missing, an edge reversed, or the noise's shape may change. Be wary of what-ifs through it."
        )
    elif check.noise_p_values:
        findings.append(f"Its noise looks independent of its causes ({p_value(min(check.noise_p_values.values()))}).")
    if stand_ins := [source for source in mechanism.inputs if source not in parents]:
        findings.append(f"It also reads {listing(stand_ins)}, held fixed, to stand in for a hidden common cause.")
    return Answer(
        f"The mechanism of {name}",
        f"{name} {form}.",
        charts=tuple(_curve(model, check, parent) for parent in list(check.curves)[:_MOST_CHARTS]),
        uncertainty=" ".join(findings),
        cautions=tuple(cautions),
        rows_used=f"Fitted on {counted(model.rows[name], 'row')}." if name in model.rows else "",
        method=(
            "Each chart sets one cause for every row, leaves the others as they are, and averages the result. Curves, "
            "interactions and a varying spread are kept only where they predict held-out rows better. Independence "
            "is tested by HSIC on up to 2,000 rows.",
        ),
        headline={} if check.explained is None else {"share explained": check.explained},
    )


def _form(mechanism: Mechanism, causes: str) -> tuple[str, list[str]]:
    """What kind of rule it is, and sentences on its shape."""
    if isinstance(mechanism, Equation):
        return f"follows its equation{f' from {causes}' if mechanism.inputs else ''}", []
    if isinstance(mechanism, Continuous):
        surfaces, form = [mechanism.mean], "a number" + " (modelled as its logarithm)" * mechanism.logged
    elif isinstance(mechanism, Count):
        surfaces, form = [mechanism.log_mean], f"a {'negative binomial' if mechanism.dispersion else 'Poisson'} count"
    elif isinstance(mechanism, Ordered):
        surfaces, form = (
            [mechanism.score],
            "one of several ordered values, each with a chance"
            if len(mechanism.cuts) > 1
            else "one of two values, with a chance",
        )
    elif isinstance(mechanism, Nominal):
        surfaces, form = list(mechanism.scores), "one of several categories, each with a chance"
    else:
        return "has no cause in the graph, so it is drawn from the data's own rows", []
    curved = sorted({name for surface in surfaces for name in surface.curved})
    products = sorted({" × ".join(names) for surface in surfaces for names in surface.interactions})
    traits = [f"It curves in {listing(curved)}." if curved else "It needs no curves."]
    traits.append(f"Causes that interact: {listing(products, 4)}." if products else "No causes interact.")
    if absorbed := sorted({own.name for surface in surfaces for own in surface.intercepts}):
        traits.append(f"Each value of {listing(absorbed)} has an intercept of its own.")
    if isinstance(mechanism, Continuous):
        varying = mechanism.log_spread.used
        traits.append(f"Its spread varies with {listing(varying)}." if varying else "Its spread is even.")
    return f"is {form} that depends on {causes}", traits


def _curve(model: Model, check: MechanismCheck, parent: str) -> go.Figure:
    (at, averages), cause, single = check.curves[parent], model.columns[parent], len(check.outcomes) == 1
    lines = [
        go.Scatter(
            x=level_labels(cause, at) if cause.levels else at,
            y=average,
            name="" if outcome.position is None else label(cell(outcome.levels[outcome.position])),
            mode="markers" if cause.kind == "nominal" else "lines+markers" if cause.levels else "lines",
            marker={"size": 10},
            showlegend=not single,
        )
        for outcome, average in zip(check.outcomes, averages, strict=True)
    ]
    figure = chart(*lines, x=parent, y=axis_title(check.outcomes[0]) if single else "chance", height=240)
    # One scale for all the causes, so that a weak one looks weak.
    low, high = (pick(pick(curves.flat) for _, curves in check.curves.values()) for pick in (min, max))
    margin = 0.06 * (high - low) or 1
    up = {"range": [low - margin, high + margin], "tickformat": ".0%" if check.outcomes[0].is_chance else None}
    return figure.update_layout(xaxis_type="category" if cause.levels else "linear", yaxis=up)
