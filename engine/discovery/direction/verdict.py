"""One verdict from all the evidence, or the reason why there is none."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import expit

from ...basics import DEFAULT_SEED, Progress, no_progress
from ...stats.additive import cauchy_combination
from ...stats.independence import FEW_ROWS
from ...stats.series.row_order import order_cautions
from ...table.table import Data, as_table
from .. import tuning
from ..series.leads import Lead
from .additive import AdditiveTest, additive_test
from .combiner import trained_combiner
from .evidence import MethodEvidence, gather_evidence
from .features import MOST_ROWS, Features, features
from .pair import Pair, as_names, read_pair
from .reuse import Reuse
from .screening import gaussian_p_values, is_one_to_one, is_too_fine, link_p_value

#: The combiner learned on independent rows. With more of each unit it is overconfident, and with fewer it is blind.
_EXCESS_VARIANCE = 0.5
#: A convention: the combiner never learned from series.
_TRUST_IN_A_LEAD = 0.95

Verdict = Literal["forward", "backward", "independent", "undecided"]
Reason = Literal[
    "few_rows",
    "one_to_one",
    "few_values",
    "linear_gaussian",
    "no_model_fits",
    "methods_disagree",
    "weak_evidence",
    "feedback",
]


@dataclass(frozen=True)
class Direction:
    x: str
    y: str
    given: tuple[str, ...]
    verdict: Verdict
    #: Of x → y against y → x, supposing that one of them holds.
    probability: float
    #: Why the verdict is "undecided".
    reason: Reason | None
    additive: AdditiveTest
    evidence: tuple[MethodEvidence, ...]
    #: Of "x and y are independent".
    link_p: float
    #: 1 for data like the simulations that the combiner learned from. Lower values have reduced the odds.
    familiarity: float
    #: The additive-noise test, the scores and `link_p` use these rows; all else uses a subsample of `rows_sampled`.
    rows_used: int
    rows_sampled: int
    rows_left_out: int
    #: For series, which comes first. The rest of the evidence is then about what is new in each at the same step.
    leads: tuple[Lead, ...] | None = None
    cautions: tuple[str, ...] = ()


def direction(
    data: Data,
    x: str,
    y: str,
    given: Sequence[str] = (),
    *,
    permute: bool = False,
    seed: int = DEFAULT_SEED,
    progress: Progress = no_progress,
) -> Direction:
    """Does x cause y ("forward"), or y cause x ("backward")?

    Args:
        data: The table.
        x, y: The two columns.
        given: Columns to regress out of both first.
        permute: Take the additive-noise p-values from a permutation test.
        seed: Picks the rows and the permutations.
        progress: Called with the share that is done. It may raise, to cancel.

    Returns:
        The verdict, the probability of x → y, the reason if it is undecided, and each method's evidence. For
        series, `leads` says which comes first and by how many steps.
    """
    table = as_table(data)
    pair = read_pair(table, x, y, given, seed)
    found = judge(pair, len(table.frame), Reuse(pair.rows), seed, permute, progress)
    return replace(found, given=tuple(map(str, as_names(given))), cautions=order_cautions(table, [found.x, found.y]))


def judge(
    pair: Pair, table_rows: int, reuse: Reuse, seed: int, permute: bool = False, progress: Progress = no_progress
) -> Direction:
    """The part of `direction` that reads the pair alone."""
    progress(0.2)
    additive = additive_test(pair, permute, seed, reuse)
    progress(0.7)
    link_p = link_p_value(pair, seed, reuse)

    sample = pair.thinned(_EXCESS_VARIANCE).head(MOST_ROWS)
    forward, backward = features(sample, reuse)
    log_odds, familiarity = trained_combiner().weigh(forward, backward)
    evidence = gather_evidence(forward, backward, additive)

    unlinked = link_p > tuning.SCREENING_LEVEL and pair.rows >= FEW_ROWS
    obstacle = None if unlinked else find_obstacle(sample, forward, backward, log_odds, reuse)
    if unlinked or obstacle:
        log_odds = tuning.MOST_LOG_ODDS_UNREADABLE * np.tanh(log_odds)
    confidence = float(expit(abs(log_odds)))
    verdict: Verdict = "forward" if log_odds > 0 else "backward"
    if confidence < tuning.CONFIDENT:
        verdict = "independent" if unlinked else "undecided"
    within_step = Direction(
        x=pair.x.name,
        y=pair.y.name,
        given=(),
        verdict=verdict,
        probability=confidence if log_odds > 0 else 1 - confidence,
        reason=(obstacle or _doubt(evidence, sample.rows)) if verdict == "undecided" else None,
        additive=additive,
        evidence=evidence,
        link_p=link_p,
        familiarity=familiarity,
        rows_used=pair.rows,
        rows_sampled=sample.rows,
        rows_left_out=table_rows - pair.rows,
        leads=pair.leads,
    )
    return _by_leads(within_step, pair.leads) if pair.leads else within_step


def _by_leads(found: Direction, leads: Sequence[Lead]) -> Direction:
    """An effect cannot come before its cause, so a lead outweighs the shapes."""
    found = replace(found, link_p=min(found.link_p, *(lead.p_value for lead in leads)))
    if len(leads) > 1:
        return replace(found, verdict="undecided", reason="feedback", probability=0.5)
    if leads[0].cause == found.x:
        return replace(found, verdict="forward", reason=None, probability=_TRUST_IN_A_LEAD)
    return replace(found, verdict="backward", reason=None, probability=1 - _TRUST_IN_A_LEAD)


def find_obstacle(pair: Pair, forward: Features, backward: Features, log_odds: float, reuse: Reuse) -> Reason | None:
    """What rules out a verdict, whatever the combiner thinks."""
    if pair.rows < FEW_ROWS:
        return "few_rows"
    if is_one_to_one(pair):
        return "one_to_one"
    if pair.blurred or all(len(np.unique(column.values)) == 2 for column in (pair.x, pair.y)):
        return "few_values"
    p_values = [*gaussian_p_values(pair), forward["linear.p_value"], backward["linear.p_value"]]
    if cauchy_combination(np.array(p_values)) > tuning.SCREENING_LEVEL:
        return "few_rows" if pair.rows < tuning.SHORT_ROWS else "linear_gaussian"
    losing = pair.ranked[::-1] if log_odds > 0 else pair.ranked
    return "no_model_fits" if is_too_fine(*losing, reuse) else None


def _doubt(evidence: Sequence[MethodEvidence], rows: int) -> Reason:
    if rows < tuning.SHORT_ROWS:
        return "few_rows"
    if evidence[0].assumptions == "inapplicable":
        return "few_values"
    if not any(line.assumptions == "fits" for line in evidence):
        return "no_model_fits"
    return "methods_disagree" if {"forward", "backward"} <= {line.lean for line in evidence} else "weak_evidence"
