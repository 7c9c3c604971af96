"""The verdict on an effect. A new check is one function, added to `_CHECKS`."""

from collections.abc import Callable, Iterator, Sequence

from ...discovery.check import check_graph
from ...errors import InputError
from ...estimation.estimate import Estimate
from ...phrasing import counted, listing, percent
from ...queries.effects import comparison
from ...queries.effects.confounding import hidden_confounding
from ...queries.effects.randomisation import unbalanced_columns
from ..common.answer import Answer
from ..common.checklist import VERDICTS, Check, worst_first
from ..graph.check import faults
from .inquiry import Inquiry
from .trust import BALANCED
from .wording import scale_of

#: A greater share of rows lost to missing values could bias the answer noticeably.
_MOST_LOST = 0.1
#: An interval that the rival graphs widen by more than this factor is mostly a matter of the graph.
_MOST_WIDENING = 1.5


def _precision(inquiry: Inquiry) -> Iterator[Check]:
    response, effect = inquiry.response(), inquiry.estimate()
    if not response.has_estimate and effect.low == effect.high:
        return
    interval = f"The 95% interval, {scale_of(response).span(effect)},"
    if not effect.is_bounded:
        yield Check("Precision", "failed", "The data put no limit on the size of the effect.")
    elif effect.excludes_zero:
        yield Check("Precision", "passed", f"{interval} excludes zero.")
    else:
        yield Check("Precision", "caution", f"{interval} includes zero, so there may be no effect.")


def _is_randomised(inquiry: Inquiry) -> bool:
    """The user said so, and has not since drawn a cause of the treatment."""
    study, treatments = inquiry.study, inquiry.route.treatments
    said = all(study.assigned.get(name) == "random" for name in treatments)
    drawn = {effect for _, effect in study.graph.edges}.union(*study.graph.confounded)
    return said and drawn.isdisjoint(treatments)


def _randomisation(inquiry: Inquiry) -> Iterator[Check]:
    if not _is_randomised(inquiry):
        return
    study, title = inquiry.study, "Random assignment"
    for name in inquiry.route.treatments:
        earlier = inquiry.route.covariates
        if unlike := study.run(unbalanced_columns, study.table, name, earlier, study.seed):
            finding = f"You said that {name} was assigned at random, yet it goes with {listing(unlike, 4)}."
            yield Check(title, "failed", f"{finding} Unless that was by design, it was not random.")
        else:
            finding = f"You said that {name} was assigned at random, which rules out confounding."
            yield Check(title, "passed", finding + " The earlier columns agree with that." * bool(earlier))


def _confounding(inquiry: Inquiry) -> Iterator[Check]:
    response, title = inquiry.response(), "Hidden confounders"
    if not response.adjustment:
        yield Check("Assumptions", "assumed", " ".join(response.premises))
        return
    if _is_randomised(inquiry):
        return
    both = f"{response.treatment_names} and {inquiry.route.outcome}"
    found, effect = inquiry.study.run(hidden_confounding, response, inquiry.change), inquiry.estimate()
    if not len(found.benchmarks):
        finding = f"Nothing is adjusted for, so anything that affects both {both} would bias the answer."
        if effect.doubt and any(one.rival.covariates for one in effect.doubt.rivals):
            finding = (
                f"The graph as drawn adjusts for nothing. The interval allows for some columns that may affect both "
                f"{both}, but any other such cause would bias the answer."
            )
        yield Check(title, "caution", f"{finding} Random assignment would rule that out.")
        return
    strongest = found.benchmarks.iloc[0]
    finding = f"The data cannot rule out an unmeasured cause of both {both}."
    if not effect.excludes_zero:
        yield Check(title, "assumed", finding)
    elif strongest["erases"]:
        yield Check(title, "caution", f"{finding} One as strong as {strongest['covariate']} could erase the effect.")
    else:
        needed = f"explain {percent(found.robustness_values[0])} of what is still unexplained in both"
        yield Check(title, "assumed", f"{finding} To erase the effect, one would have to {needed}.")


def _overlap(inquiry: Inquiry) -> Iterator[Check]:
    response, effect = inquiry.response(), inquiry.estimate()
    if effect.poor_overlap:
        finding = f"{percent(effect.unsupported)} of the rows have nothing like them to compare with."
        rule = inquiry.cutoff_rule()
        yield Check("Overlap", "failed", f"{finding} {rule.text}" if rule else finding)
    elif response.adjustment and inquiry.route.covariates:
        gaps = inquiry.study.run(comparison.compared_rows, response, inquiry.change).balance
        worst = gaps.loc[gaps["after"].abs().idxmax()]
        finding = f"{percent(1 - effect.unsupported)} of the rows have similar rows to compare with"
        # Chance differences between randomised groups are already in the interval.
        if abs(worst["after"]) <= BALANCED or _is_randomised(inquiry):
            yield Check("Overlap", "passed", f"{finding}.")
        else:
            yield Check("Overlap", "caution", f"{finding}, but the groups still differ in {worst['covariate']}.")


def _width(estimate: Estimate) -> float:
    return estimate.high - estimate.low


def _graph_doubt(inquiry: Inquiry) -> Iterator[Check]:
    effect, title = inquiry.estimate(), "The graph"
    if effect.contradiction:
        yield Check(title, "failed", "It says that there is no effect, and the data clearly show a link.")
    elif effect.doubt and (effect.is_disputed or _width(effect) > _MOST_WIDENING * _width(effect.on_best_graph)):
        question = f" It would help to know: {effect.doubt.question.text}" if effect.doubt.question else ""
        yield Check(title, "caution", f"The answer depends on parts of the graph that are not settled.{question}")
    elif effect.doubt:
        yield Check(title, "assumed", "Parts of it are not settled, but the interval allows for that.")


def _missing_values(inquiry: Inquiry) -> Iterator[Check]:
    response, study = inquiry.response(), inquiry.study
    if not response.learns:
        return
    needed = {*response.sample.columns, *response.sample.absorbed, inquiry.route.outcome}
    lost = study.table.frame.filter(needed).isna().any(axis=1).mean()
    if lost > _MOST_LOST:
        finding = f"{percent(lost)} of the rows lack a value that is needed, and may differ from the rest."
        yield Check("Missing values", "caution", finding)


def _cautions(inquiry: Inquiry) -> Iterator[Check]:
    """Whatever else the estimate warns of, so that no route's warning can be left out of the verdict."""
    for caution in inquiry.estimate().cautions:
        if not caution.startswith("Overlap is poor"):
            yield Check("The estimate", "caution", caution)


def _reruns(inquiry: Inquiry) -> Iterator[Check]:
    if not inquiry.response().learns:
        return
    title = "Repeated estimates"
    try:
        found = inquiry.repeated()
    except InputError as error:
        yield Check(title, "caution", f"The estimate cannot be repeated on half of the rows. {error}")
        return
    if not found.halves_agree:
        yield Check(title, "caution", "Two random halves of the rows give different answers.")
    elif found.placebo and found.placebo.excludes_zero:
        yield Check(title, "caution", "A placebo treatment seems to have an effect, which it cannot have.")
    else:
        placebo = ", and a placebo treatment shows no effect" * bool(found.placebo)
        yield Check(title, "passed", f"Two random halves of the rows agree{placebo}.")


def _graph_fit(inquiry: Inquiry) -> Iterator[Check]:
    study, title = inquiry.study, "Fit of the graph"
    try:
        checked = study.run.long("Checking the graph", check_graph, study.table, study.graph, study.seed)
    except InputError as error:
        yield Check(title, "assumed", error.on_a_page)
        return
    if serious := sum(fault.matters for fault in faults(checked, study.graph, study.focus)):
        finding = f"The data contradict the graph in {counted(serious, 'place')} that could change this effect."
        yield Check(title, "caution", f"{finding} See “Check my graph” on the Graph page.")
    elif checked.claims:
        yield Check(title, "passed", "No contradiction was found that could change this effect.")


Checker = Callable[[Inquiry], Iterator[Check]]
#: Checks of one grade are listed in this order.
_CHECKS: Sequence[Checker] = (
    _randomisation,
    _graph_doubt,
    _overlap,
    _cautions,
    _precision,
    _confounding,
    _missing_values,
)
_SLOW_CHECKS: Sequence[Checker] = (_graph_fit, _reruns)


def verdict_answer(inquiry: Inquiry, thorough: bool = False) -> Answer:
    """For an effect estimated from a table. `thorough` adds the checks that take longer than the estimate itself."""
    checks = worst_first(
        check for checker in (*_CHECKS, *(_SLOW_CHECKS if thorough else ())) for check in checker(inquiry)
    )
    return Answer("Can I trust it?", VERDICTS[checks[0].grade], checks=checks)
