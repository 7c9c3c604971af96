"""The checks on an experiment."""

from collections.abc import Iterator, Sequence

import plotly.graph_objects as go

from ...phrasing import cell, counted, listing, p_value, percent
from ...queries.experiments.integrity import LEVEL, Integrity
from ..common.answer import Answer
from ..common.charts import ESTIMATED, chart, label
from ..common.checklist import Check
from .wording import Result, missable

_MOST_MISSING = 0.1
_FEW_UNITS = 10


def _split(found: Integrity, arm: str, planned: float | None) -> Check:
    sizes = listing(f"{count:,} with {arm} = {cell(level)}" for level, count in found.units.items())
    plan = "an equal split" if planned is None else f"the planned {percent(planned)} for the control"
    if found.split_p >= LEVEL:
        return Check("The split", "passed", f"There are {sizes}, which agrees with {plan}.")
    if planned is None and found.likely_share:
        finding = f"There are {sizes}, as if the control was planned to get {percent(found.likely_share)}."
        return Check(
            "The split", "assumed", f"{finding} If it was not, rows were lost. Give the plan under More options."
        )
    if planned is not None and found.control_p >= LEVEL:
        finding = f"There are {sizes}. That agrees with {plan}, but the other arms differ in size."
        return Check("The split", "assumed", f"{finding} Unless they were meant to, rows were lost.")
    finding = f"There are {sizes}, too far from {plan} for chance ({p_value(found.split_p)})."
    lost = "from one arm, which biases the answer."
    if planned is not None:
        return Check("The split", "failed", f"{finding} Rows were probably lost {lost}")
    other = "If that was the plan, give it under More options. If not, rows were probably lost"
    return Check("The split", "failed", f"{finding} {other} {lost}")


def _balance(found: Integrity, arm: str) -> Check:
    title, said = "Random assignment", f"You said that {arm} was assigned at random"
    if found.unbalanced:
        finding = f"{said}, yet it goes with {listing(found.unbalanced, 4)} more than chance allows."
        return Check(title, "failed", f"{finding} Either it was not random, or that was not fixed beforehand.")
    if len(found.balance):
        return Check(title, "passed", f"{said}, which rules out confounding. The baseline columns agree with that.")
    return Check(title, "assumed", f"{said}. There is no baseline column to check that against.")


def _missing(found: Integrity, arm: str) -> Iterator[Check]:
    for name, (shares, p) in found.missing.items():
        lost = (
            f"{name} is missing in {listing(f'{percent(share)} of {arm} = {cell(at)}' for at, share in shares.items())}"
        )
        if p < LEVEL:
            yield Check(
                "Missing outcomes", "caution", f"{lost}. The arm affects who is measured, so the rest may differ."
            )
        elif max(shares.values()) > _MOST_MISSING:
            yield Check("Missing outcomes", "caution", f"{lost}. Those rows may differ from the rest.")


def _unit(found: Integrity, unit: str) -> Iterator[Check]:
    if unit:
        fewest = min(found.units.values())
        finding = f"The intervals count each {unit} once, however many rows it has."
        few = f" One arm has only {counted(fewest, 'such unit')}, so they are rough." * (fewest < _FEW_UNITS)
        yield Check("The unit", "caution" if few else "passed", finding + few)


def _precision(results: Sequence[Result]) -> Check:
    unclear = [result for result in results if not result.is_clear]
    if len(results) == 1:
        interval = f"The 95% interval, {results[0].span(results[0].effect)},"
        finding = f"includes zero, so there may be no effect. {missable(results[0])}" if unclear else "excludes zero."
        return Check("Precision", "caution" if unclear else "passed", f"{interval} {finding}")
    clear = (
        f"Clear after the correction for their number: {len(results) - len(unclear)} of the {len(results)} comparisons."
    )
    rest = " Where none shows, there may still be an effect: see “Detectable effect” in the table." * bool(unclear)
    return Check("Precision", "caution" if len(unclear) == len(results) else "passed", clear + rest)


def experiment_checks(found: Integrity, results: Sequence[Result], unit: str, planned: float | None) -> list[Check]:
    arm = results[0].arm
    cautions = dict.fromkeys(caution for result in results for caution in result.effect.cautions)
    return [
        _balance(found, arm),
        _split(found, arm, planned),
        *_missing(found, arm),
        *_unit(found, unit),
        *(Check("The estimate", "caution", caution) for caution in cautions),
        _precision(results),
    ]


def balance_answer(found: Integrity) -> Answer:
    frame = found.balance.sort_values("Standardised difference", ascending=False)
    names, gaps = frame["Baseline"], frame["Standardised difference"]
    bars = go.Bar(x=gaps, y=[label(name) for name in names], orientation="h", marker_color=ESTIMATED)
    figure = chart(bars, x="Largest difference from the control, in standard deviations", height=90 + 24 * len(frame))
    return Answer(
        "Balance at baseline",
        f"Before the experiment, the arms differed most in {names.iloc[0]}: by {gaps.iloc[0]:.2f} standard deviations.",
        (figure.update_layout(yaxis={"type": "category", "autorange": "reversed"}),),
        uncertainty="Chance alone makes small differences, and the estimates allow for them.",
        tables={"The arms at baseline": frame},
    )
