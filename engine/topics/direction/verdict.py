"""The verdict on two columns, with each method's evidence."""

from dataclasses import replace

import pandas as pd
import plotly.graph_objects as go

from ...discovery.direction.additive import LEVEL
from ...discovery.direction.evidence import MethodEvidence
from ...discovery.direction.verdict import Direction
from ...discovery.series.leads import Lead
from ...discovery.tuning import CONFIDENT
from ...phrasing import counted, listing, p_value, percent
from ..common.answer import Answer
from ..common.charts import BLUE, GREY, ORANGE, chart, label, translucent

FORWARD, BACKWARD = BLUE, ORANGE

#: Weighted shares on pairs that took no part in tuning. See docs/benchmarks.md.
TRACK_RECORD = (
    "On 52 real pairs that it had never seen, release 0.1.0 of this method named a direction for 47% and was right on "
    "86% of those. Made to choose, it was right on 74%."
)

_METHODS = {
    "additive": ("Additive-noise test", "A curve, plus noise that is the same everywhere"),
    "likelihood": ("Likelihood score", "A curve, plus bell-shaped noise"),
    "lingam": ("Linear non-Gaussian (LiNGAM)", "A straight line, with data that are not bell-shaped"),
    "scale_likelihood": ("Location-scale likelihood", "A curve, plus noise whose spread may vary"),
    "scale_independence": ("Location-scale independence", "A curve, plus noise whose spread may vary"),
    "quantile": ("Quantile score", "The effect's quantiles are easier to predict than the cause's"),
    "post_nonlinear": ("Post-nonlinear, on ranks", "A curve plus noise, read on a distorted scale"),
    "discrete": ("Discrete noise", "Few or tied values, with the same noise in every group"),
}
_SUITABILITY = {"fits": "Yes", "fails": "No", "untestable": "Cannot be tested"}
#: Why the data cannot tell, and the next thing to try.
_REASONS = {
    "few_rows": ("there are too few rows", "Collect more rows: the direction usually takes a few hundred."),
    "one_to_one": (
        "each fixes the other exactly, which leaves no noise to learn from",
        "One column is probably computed from the other. Check how they were made.",
    ),
    "few_values": (
        "there are too few distinct values",
        "Use finer measurements if there are any, or say on the Graph page which came first.",
    ),
    "linear_gaussian": (
        "they are close to a straight line with bell-shaped (Gaussian) noise, which looks the same both ways",
        "More rows are unlikely to help. Bring in other columns on the Graph page, or say there which came first.",
    ),
    "no_model_fits": (
        "no model fits in either direction",
        "That often means a common cause or a mix of groups. Adjust for other columns, or look at one group.",
    ),
    "methods_disagree": (
        "the methods disagree",
        "Adjust for other columns, or search for the whole graph on the Graph page.",
    ),
    "feedback": ("each follows the other", "On the Graph page, draw an edge each way, at least one with a lag."),
    "weak_evidence": (
        "the evidence is weak",
        "Add rows, adjust for other columns, or search for the whole graph on the Graph page.",
    ),
}


def arrows(x: str, y: str) -> dict[str, str]:
    return {"forward": f"{x} → {y}", "backward": f"{y} → {x}"}


def verdict_answer(result: Direction) -> Answer:
    answer = Answer(
        title="Direction",
        sentence=verdict_sentence(result),
        charts=(_evidence_chart(result),),
        uncertainty=_uncertainty(result),
        cautions=_cautions(result),
        assumptions=(
            "No hidden common cause produces the link. The data cannot rule one out.",
            "The influence runs one way, with no feedback, and rows were not selected by these columns' values.",
            *([f"The effects of {listing(result.given)} add up, so that they can be subtracted."] * bool(result.given)),
        ),
        rows_used=_rows_used(result),
        tables={"What each method that suits these columns says": _evidence_table(result)},
        method=(
            "Each method fits its model both ways. In the true direction the noise that is left has nothing to do "
            "with the cause; in the false one it usually keeps a pattern.",
            "A method's strength is how much more often right than wrong such evidence is on simulated pairs that fit "
            f"its assumptions. They fit if the model passes an independence test at {percent(LEVEL)} in either "
            "direction.",
            "Small neural networks, trained on simulated pairs, weigh these statistics and the shapes of the two "
            "columns. A last step, fitted to pairs from about 190 real tables, corrects their vote and calibrates the "
            "probability. It falls when the networks disagree, and on data unlike the simulations. "
            f"A direction is named from {percent(CONFIDENT)} on.",
            "The unseen pairs are from the Tübingen benchmark (Mooij and others 2016), weighted as it prescribes.",
        ),
        headline={"verdict": result.verdict, "probability": result.probability},
    )
    return answer if result.leads is None else _over_time(answer, result.leads)


def _over_time(answer: Answer, leads: tuple[Lead, ...]) -> Answer:
    allowed = "Each series' own past, trend and season are allowed for."
    method = (
        "A series leads another if its earlier values predict what the other's own past, trend and season leave. "
        "Without a lead, the methods compare what is new in the two at the same step."
    )
    answer = replace(answer, rows_used=f"{answer.rows_used} {allowed}", method=(method, *answer.method))
    if not leads:
        return answer
    tests = listing(f"{lead.cause} on {lead.effect}, {p_value(lead.p_value)}" for lead in leads)
    return replace(
        answer,
        charts=(),
        tables={},
        uncertainty=f"At the strongest lag, before any correction for trying several: {tests}.",
        assumptions=("No hidden common cause reaches one series sooner than the other. The data cannot rule one out.",),
        method=(method,),
    )


def _lead_text(lead: Lead) -> str:
    if not lead.lag:
        return f"{lead.cause} affects {lead.effect} within the same {lead.step_name}"
    return f"{lead.cause} leads {lead.effect} by {counted(lead.lag, lead.step_name)}"


def verdict_sentence(result: Direction) -> str:
    x, y = result.x, result.y
    if result.leads:
        first, *back = result.leads
        claim = "feedback" if back else f"{first.cause} causing {first.effect}"
        core = f"The data point to {claim}: {listing(map(_lead_text, result.leads))}"
    elif result.reason:
        core = f"The data cannot tell whether {x} causes {y} or the reverse: {_REASONS[result.reason][0]}"
    elif result.verdict == "independent":
        core = f"The data show no link between {x} and {y}"
    else:
        cause, effect = (x, y) if result.verdict == "forward" else (y, x)
        core = f"The data point to {cause} causing {effect}, and not the reverse"
    return f"Adjusted for {listing(result.given)}, t{core[1:]}." if result.given else f"{core}."


def _uncertainty(result: Direction) -> str:
    if result.verdict == "independent":
        return f"Test of independence: {p_value(result.link_p)}. A weak link could still hide in this many rows."
    named = arrows(result.x, result.y)
    leaning = named["forward" if result.probability >= 0.5 else "backward"]
    chance = max(result.probability, 1 - result.probability)
    short = f", short of the {percent(CONFIDENT)} that a verdict takes" if result.reason else ""
    return f"If one causes the other, the probability of {leaning} is {percent(chance)}{short}. {TRACK_RECORD}"


def _cautions(result: Direction) -> tuple[str, ...]:
    if result.reason:
        return (_REASONS[result.reason][1],)
    if result.verdict == "independent":
        return ()
    doubts = ["A hidden common cause is not ruled out. If another column could drive both, adjust for it."]
    if result.leads:
        return (f"{doubts[0]} People can also act ahead of what they expect, so that an effect seems to come first.",)
    if not any(line.assumptions == "fits" for line in result.evidence):
        doubts.append(
            "No model fits exactly, as is usual with real data, so this rests on which direction fits better."
        )
    if result.familiarity < 0.8:
        doubts.append("These data are unlike those that the method learned from, so the probability was lowered.")
    return (" ".join(doubts),)


def _rows_used(result: Direction) -> str:
    parts = [f"Based on {counted(result.rows_used, 'row')}."]
    if result.rows_left_out:
        lack = "had missing values" if result.leads is None else "had missing values or no past,"
        parts.append(f"{counted(result.rows_left_out, 'row')} {lack} and could not be used.")
    if result.rows_sampled < result.rows_used:
        parts.append(f"The probability, and all methods but the first two, use a random {result.rows_sampled:,}.")
    return " ".join(parts)


def _applicable(result: Direction) -> list[MethodEvidence]:
    lines = [line for line in result.evidence if line.assumptions != "inapplicable"]
    return [replace(line, assumptions="fails") for line in lines] if is_blurred(result) else lines


def is_blurred(result: Direction) -> bool:
    """Adjusting smears a column of few values into many, so that it passes tests that were made for measurements."""
    return (bool(result.given) or result.leads is not None) and result.reason == "few_values"


def _evidence_table(result: Direction) -> pd.DataFrame:
    named = arrows(result.x, result.y)
    return pd.DataFrame(
        {
            "Method": _METHODS[line.method][0],
            "Points to": named.get(line.lean, "Neither"),
            "How strongly": _strength(line),
            "It assumes": _METHODS[line.method][1],
            "True of these data?": _SUITABILITY[line.assumptions],
        }
        for line in _applicable(result)
    )


def _strength(line: MethodEvidence) -> str:
    if line.lean == "neither":
        return ""
    return "Strongly" if line.strength > 0.8 else "Moderately" if line.strength > 0.5 else "Weakly"


def _evidence_chart(result: Direction) -> go.Figure:
    lines = _applicable(result)
    sides = [{"forward": 1, "backward": -1, "neither": 0}[line.lean] for line in lines]
    names = ["<b>All together</b>", *(_METHODS[line.method][0] for line in lines)]
    lengths = [2 * result.probability - 1, *(side * line.strength for side, line in zip(sides, lines, strict=True))]
    colours = [FORWARD if length > 0 else BACKWARD for length in lengths]
    solid = [True, *(line.assumptions != "fails" for line in lines)]
    fills = [colour if whole else translucent(colour, 0.15) for colour, whole in zip(colours, solid, strict=True)]
    bars = go.Bar(
        x=lengths,
        y=names,
        orientation="h",
        marker={"color": fills, "line": {"color": colours, "width": 1}},
        hoverinfo="skip",
    )
    figure = chart(
        bars,
        title="Which way the evidence points (hollow: the method's assumptions fail)",
        height=100 + 22 * len(names),
    )
    named = arrows(result.x, result.y)
    ticks = [label(named["backward"]), "neither", label(named["forward"])]
    figure.update_xaxes(
        range=[-1.02, 1.02], tickvals=[-0.6, 0, 0.6], ticktext=ticks, tickangle=0, zeroline=True, zerolinecolor=GREY
    )
    return figure.update_yaxes(autorange="reversed", dtick=1).update_layout(margin_t=32)
