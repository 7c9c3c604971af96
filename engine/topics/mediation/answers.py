"""The mediation report: whether it can be made, the effects, and how fragile they are."""

import pandas as pd
import plotly.graph_objects as go

from ...estimation.estimate import Estimate
from ...graph.mediation_conditions import MediationDesign
from ...phrasing import cell, listing, number, quoted, settings
from ...queries.mediation.result import IndirectSensitivity, Mediation
from ..common.answer import Answer
from ..common.charts import BLUE, GREEN, GREY, ORANGE, OUTCOME, PURPLE, RED, TREATMENT, band, chart
from ..common.firmness import depending, headline, open_question, without_limit
from ..common.graph_drawing import draw
from .wording import PartsWording

#: Each field of the report, with its name and its meaning.
_EFFECTS = {
    "total": ("Total", "Along all routes"),
    "natural_direct": ("Natural direct (pure)", "Mediator kept as it would be under control"),
    "total_indirect": ("Natural indirect (total)", "Only the mediator responds; treatment is on"),
    "natural_indirect": ("Natural indirect (pure)", "Only the mediator responds; treatment is off"),
    "total_direct": ("Natural direct (total)", "Mediator kept as it would be under treatment"),
    "interventional_direct": ("Interventional direct (pure)", "Mediator drawn from similar controls"),
    "interventional_total_indirect": (
        "Interventional indirect (total)",
        "The mediator's distribution shifts; treatment is on",
    ),
    "interventional_indirect": (
        "Interventional indirect (pure)",
        "The mediator's distribution shifts; treatment is off",
    ),
    "interventional_total_direct": ("Interventional direct (total)", "Mediator drawn from similar treated units"),
    "controlled_direct": ("Controlled direct", "Everyone held at {held}"),
    "eliminated": ("Eliminated", "Total minus controlled direct: what that hold removes"),
    "reference_interaction": ("Reference interaction", "Needs the mediator, but not a change in it"),
    "mediated_interaction": ("Mediated interaction", "Needs both the treatment and the change it makes"),
    "controlled_indirect": ("Controlled indirect, control", "No share of the total: {moved}"),
    "controlled_indirect_treated": ("Controlled indirect, treated", "No share of the total: {moved}"),
}
_FOUR_PARTS = {
    "controlled_direct": ("Controlled<br>direct", BLUE),
    "reference_interaction": ("Reference<br>interaction", BLUE),
    "mediated_interaction": ("Mediated<br>interaction", ORANGE),
    "natural_indirect": ("Pure<br>indirect", ORANGE),
    "total": ("Total", GREY),
}


def conditions_answer(design: MediationDesign) -> Answer:
    graph, failed = design.graph, [condition for condition in design.conditions if not condition.met]
    verdict = f"No: of Pearl's four conditions, it fails {listing(condition.label for condition in failed)}."
    rows = [
        {"Condition": f"{one.label}. {one.statement}", "Met": "yes" if one.met else "no", "Why": one.reason}
        for one in design.conditions
    ]
    roles = dict.fromkeys(design.covariates, (GREEN, "adjusted for")) | dict.fromkeys(
        design.mediators, (PURPLE, "mediator")
    )
    roles |= dict.fromkeys(design.induced_confounders, (RED, "confounder caused by the treatment"))
    roles |= {design.treatment: (TREATMENT, "treatment"), design.outcome: (OUTCOME, "outcome")}
    drawing = draw(
        graph.subgraph(graph.ancestors(design.outcome) | {design.outcome}),
        node_colours={name: colour for name, (colour, _) in roles.items()},
        node_notes={name: note for name, (_, note) in roles.items()},
        edge_colours={edge: RED for path in design.open_paths for edge in path.edges + path.confounded},
    )
    return Answer(
        "Conditions for natural effects",
        "Can this graph split the effect into direct and indirect parts? "
        + (verdict if failed else "Yes: all four of Pearl's conditions are met."),
        drawings=(drawing,),
        tables={"Pearl's conditions": pd.DataFrame(rows)},
    )


def mediation_answer(report: Mediation) -> Answer:
    words = PartsWording(report, report.design.treatment)
    found: dict[str, Estimate] = {name: part for name in _EFFECTS if (part := getattr(report, name))}
    moves = listing(f"{name} from {cell(report.held[name])} to {cell(level)}" for name, level in report.moved.items())
    rows = [
        {
            "Effect": _EFFECTS[name][0],
            **words.columns(part),
            "Meaning": _EFFECTS[name][1].format(held=settings(report.held), moved=moves),
        }
        for name, part in found.items()
    ]
    charts = []
    if found.keys() >= _FOUR_PARTS.keys() and not any(part.is_disputed for part in found.values()):
        charts.append(_waterfall(report, words))
    elif found:
        shown = {_EFFECTS[name][0]: part for name, part in found.items() if not name.startswith("controlled_indirect")}
        charts.append(words.bars(shown, "What can be estimated"))
    if report.sensitivity:
        charts.append(_sensitivity_chart(report.sensitivity, words))
    sentence, uncertainty = _headline(report, words)
    return Answer(
        "Why (mediation)",
        sentence,
        tuple(charts),
        uncertainty=" ".join(filter(None, [uncertainty, _fractions(report), _pure_indirect(report, words)])),
        cautions=(
            *_withheld(report.design),
            *report.cautions,
        ),
        question=open_question(report.total, report.total_indirect, report.natural_direct, report.controlled_direct),
        assumptions=report.assumptions if found else (),
        rows_used=words.rows_used if found else "",
        tables={"Direct and indirect effects": pd.DataFrame(rows)} if rows else {},
        tables_open=True,
        method=tuple(filter(None, [report.method, *(_READING if report.natural_direct else ())])),
        headline={_EFFECTS[name][0]: part.value for name, part in found.items()},
    )


_READING = (
    "The sentence at the top splits the total into the total indirect and the pure direct effect. The pure indirect "
    "and the total direct effect also add up to it. The two splits differ by the mediated interaction.",
    "The total is the Effect tab's estimate. The regressions behind the split imply a slightly different "
    "one, and the difference is shared between the direct and the indirect part in proportion to their variances.",
    "The waterfall is VanderWeele's four-way decomposition. Its first two bars make the pure direct effect, and the "
    "next two the total indirect effect. The level at which the mediator is held moves only the first two.",
    "The controlled indirect effect is what moving the mediator does while the treatment stays fixed. It would exist "
    "even if the treatment did nothing to the mediator, so it is no share of the total.",
    "The sensitivity curve supposes a hidden cause that correlates the unexplained parts of mediator and outcome. It "
    "is exact for linear models, and otherwise takes that cause to act additively. With several mediators, the cause "
    "acts on the combination of them that the treatment raises most.",
)


def _headline(report: Mediation, words: PartsWording) -> tuple[str, str]:
    mediators, action = quoted(sorted(report.design.mediators)), words.action
    total, direct, indirect = report.total, report.natural_direct, report.total_indirect
    disputed = total and words.doubted().claim(total)
    if total and direct and indirect:
        split = f"{_signed(words, indirect)} through {mediators}, and {_signed(words, direct)} by other routes"
        claim = f"{action} {words.change(total)}: {split}."
        if doubt := next((one.doubt for one in (indirect, direct, total) if one.is_disputed), None):
            reason = without_limit(doubt) or f"that part is {words.span(indirect)}{words.unit}, {depending(doubt)}"
            whole = disputed or f"{action} {words.change(total)}."
            claim = f"{whole} The data cannot tell how much passes through {mediators}: {reason}."
        return (
            headline(claim, total.unsupported),
            f"95% intervals: {words.span(total)} in all, {words.span(indirect)} through {mediators}, and "
            f"{words.span(direct)} by other routes.",
        )
    claims, spans = [], []
    if total:
        claim = disputed or f"{action} {words.change(total)}."
        claims.append(headline(claim, total.unsupported) if total.is_bounded or disputed else words.unknown)
        spans.append(f"{words.span(total)} in all")
    if held := report.controlled_direct:
        claim = words.doubted().claim(held) or f"{'it' if total else words.action} {words.change(held)}."
        claims.append(f"With everyone held at {settings(report.held)}, {claim}")
        spans.append(f"{words.span(held)} with the mediator held")
    claims.append(f"The data cannot tell how much of the effect naturally passes through {mediators}.")
    return " ".join(claims), f"95% interval{'s' * (len(spans) > 1)}: {listing(spans)}." if spans else ""


def _signed(words: PartsWording, estimate: Estimate) -> str:
    return "+" * (words.scaled(estimate.value) > 0) + words.amount(estimate.value)


def _fractions(report: Mediation) -> str:
    def share(part: Estimate) -> str:
        value, low, high = (f"{number(round(100 * one, 1), 2)}%" for one in (part.value, part.low, part.high))
        return f"{value} ({low} to {high})"

    necessary, sufficient = report.necessary_fraction, report.sufficient_fraction
    if not (necessary and sufficient):
        unclear = report.natural_direct and not (report.total and report.total.excludes_zero)
        return "The total may be zero, so no shares of it are given." if unclear else ""
    opposed = not (-0.005 <= necessary.value <= 1.005 and -0.005 <= sufficient.value <= 1.005)
    return (
        f"Mediation is necessary for {share(necessary)} of the effect, and alone would produce {share(sufficient)} "
        "of it." + opposed * " A share beyond 0% to 100% means that the routes pull in opposite directions."
    )


def _pure_indirect(report: Mediation, words: PartsWording) -> str:
    if not (pure := report.natural_indirect):
        return ""
    sentence = (
        "The pure indirect effect, where the mediator responds but the treatment itself stays off, is "
        f"{_signed(words, pure)} ({words.span(pure)})."
    )
    if report.sensitivity and pure.excludes_zero:
        correlation = number(report.sensitivity.tipping_point, 2)
        sentence += f" A hidden cause that correlated mediator and outcome by {correlation} would explain it away."
    return sentence


def _withheld(design: MediationDesign) -> list[str]:
    if design.natural:
        return []
    if induced := design.induced_confounders:
        cure = (
            "Measuring it would give the controlled direct effect."
            if induced & design.unmeasured
            else f"Add {quoted(sorted(induced))} to the mediators to get their joint natural effects."
        )
        analogues = (
            " The interventional effects are their analogues: they draw the mediator from similar units, and need "
            "not add up to the total." * (design.route.reaches_outcome and design.route.reaches_mediators)
        )
        return [
            f"The natural effects are withheld, because “{design.treatment}” causes {quoted(sorted(induced))}, which "
            f"confounds mediator and outcome.{analogues} {cure}"
        ]
    reason = next(condition.reason for condition in design.conditions if not condition.met)
    return [
        f"The natural effects are withheld. {reason} Measure the hidden cause on that path and add it to the graph."
    ]


def _waterfall(report: Mediation, words: PartsWording) -> go.Figure:
    parts: list[Estimate] = [getattr(report, name) for name in _FOUR_PARTS]
    sizes = [words.scaled(part.value) for part in parts]
    starts = [sum(sizes[:place]) for place in range(4)] + [0.0]
    names, colours = zip(*_FOUR_PARTS.values(), strict=True)
    bars = go.Bar(
        x=[f"{name}<br><b>{_signed(words, part)}</b>" for name, part in zip(names, parts, strict=True)],
        y=sizes,
        base=starts,
        marker={"color": colours, "line": {"color": colours, "width": 1}},
        width=0.6,
        error_y={
            "array": [words.scaled(part.high - part.value) for part in parts],
            "arrayminus": [words.scaled(part.value - part.low) for part in parts],
            "color": GREY,
            "thickness": 1.5,
        },
        hovertext=[f"{words.amount(part.value)} ({words.span(part)})" for part in parts],
        hoverinfo="text",
    )
    figure = chart(
        bars, title="The four parts of the total: direct (blue) and indirect (orange)", y=words.axis, height=360
    )
    figure.layout.xaxis.update(tickangle=0)
    figure.layout.shapes = [
        {
            "type": "line",
            "x0": place + 0.3,
            "x1": place + 0.7,
            "y0": level,
            "y1": level,
            "line": {"color": GREY, "width": 1},
        }
        for place, level in enumerate([*starts[1:4], sizes[4]])
    ]
    return figure


def _sensitivity_chart(sensitivity: IndirectSensitivity, words: PartsWording) -> go.Figure:
    x, curve = sensitivity.correlations, sensitivity.indirect
    interval = band(x, [words.scaled(one.low) for one in curve], [words.scaled(one.high) for one in curve], ORANGE)
    line = go.Scatter(
        x=x, y=[words.scaled(one.value) for one in curve], mode="lines", line={"color": ORANGE}, hoverinfo="x+y"
    )
    assumed = go.Scatter(
        x=[0],
        y=[words.scaled(curve[x.index(0)].value)],
        mode="markers+text",
        text=["none, as assumed"],
        textposition="top right",
        marker={"color": ORANGE, "size": 10},
        hoverinfo="y",
    )
    figure = chart(
        interval,
        line,
        assumed,
        title="The pure indirect effect, if a common cause is hidden",
        x="Correlation that it gives mediator and outcome",
        y=words.axis,
        height=360,
    )
    figure.layout.update(showlegend=False)
    figure.layout.yaxis.update(zeroline=True, zerolinecolor=GREY)
    return figure
