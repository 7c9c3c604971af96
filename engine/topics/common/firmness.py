"""How a headline says that the data do not settle its number."""

from collections.abc import Callable
from dataclasses import dataclass

from ...estimation.estimate import POOR_OVERLAP, Doubt, Estimate
from ...graph.doubt import OpenQuestion
from ...graph.rivals import Rival
from ...phrasing import listing, number, percent

#: Below this share of a range's far end, the digits of its near end say nothing.
_NEGLIGIBLE = 0.01


def capitalised(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:]


def headline(claim: str, unsupported: float, whom: str = "") -> str:
    """The claim as a sentence or, where few rows can be compared, as the model's guess. `whom` leads either."""
    if unsupported > POOR_OVERLAP:
        claim = (
            f"the data give no firm answer, because {percent(unsupported)} of the rows have nothing like them to "
            "compare with." + f" Leaning on the model, {claim}" * bool(claim)
        )
    return capitalised(whom + claim)


def open_question(*estimates: Estimate | None) -> OpenQuestion | None:
    """That of the first estimate that has one."""
    return next((one.doubt.question for one in estimates if one and one.doubt and one.doubt.question), None)


def supposition(rival: Rival) -> str:
    """What sets a rival graph apart, as a clause."""
    clauses = [f"{first} comes before {second}" for first, second in rival.turned]
    clauses += [f"{first} and {second} share a hidden cause" for first, second in rival.hidden]
    if clauses:
        return listing(clauses, 3) + f", and the {rival.slope} of two slopes is the true one" * bool(rival.slope)
    if rival.verdict == "no effect":
        return "the outcome comes first"
    if not rival.covariates:
        return "nothing needs adjusting for"
    return f"the treatment depends on {listing(rival.covariates, 4)}"


def depending(doubt: Doubt) -> str:
    """What the rivals' disagreement turns on."""
    if all(one.rival.hidden and not one.rival.turned for one in doubt.dissenting):
        return "depending on whether there is a hidden cause"
    return "depending on which columns came first"


def without_limit(doubt: Doubt) -> str | None:
    """Why a rival graph puts no limit on the answer, if one does."""
    unbounded = [one.rival for one in doubt.rivals if not one.is_bounded]
    if not unbounded or not doubt.best.is_bounded:
        return None
    rival = min(unbounded, key=lambda one: (not one.hidden, len(one.turned) + len(one.hidden)))
    if rival.hidden:
        return listing(f"{first} and {second} may share a hidden cause" for first, second in rival.hidden)
    return f"it may be that {supposition(rival)}, and then no rows can be compared"


@dataclass(frozen=True)
class GraphWording:
    """What the graph leaves open about an effect, or gets wrong. Each claim is a sentence without its capital."""

    #: As in "setting dose to 2 rather than 1", and "weight".
    doing: str
    measure: str
    #: A difference as it is written, and what follows it.
    amount: Callable[[float], str] = number
    unit: str = ""

    def span(self, low: float, high: float) -> str:
        return f"{self.amount(low)} to {self.amount(high)}{self.unit}"

    def _moves(self, low: float, high: float, measure: str) -> str:
        least, most = sorted((abs(low), abs(high)))
        size = self.span(least, most) if least > _NEGLIGIBLE * most else f"up to {self.amount(most)}{self.unit}"
        return f"{'raises' if low > 0 else 'lowers'} {measure} by {size}"

    def claim(self, effect: Estimate) -> str | None:
        """None where the rivals agree and the data go along with the graph, so that the usual sentence is true."""
        if seen := effect.contradiction:
            return (
                "the data contradict your graph. It has no chain of arrows from one to the other, yet in the data "
                f"{self.doing} goes with a change in {self.measure} of {self.span(seen.low, seen.high)}. An edge or a "
                "hidden common cause is missing."
            )
        if not (doubt := effect.doubt) or not effect.is_disputed:
            return None
        if reason := without_limit(doubt):
            return f"the data cannot tell how {self.doing} changes {self.measure}: {reason}."
        if effect.excludes_zero:
            return f"{self.doing} {self._moves(effect.low, effect.high, self.measure)}, {depending(doubt)}."
        every = doubt.best, *doubt.rivals
        clear = [one for one in every if not one.holds(0)]
        low, high = min((one.low for one in clear), default=0), max((one.high for one in clear), default=0)
        if low * high > 0:
            exact = all(one.low == one.high for one in every if one.holds(0))
            return (
                f"either {self.doing} has no {'' if exact else 'clear '}effect, or it "
                f"{self._moves(low, high, self.measure)}, {depending(doubt)}."
            )
        return (
            f"the data cannot tell whether {self.doing} raises or lowers {self.measure}: the effect is anywhere from "
            f"{self.span(effect.low, effect.high)}, {depending(doubt)}."
        )

    def best_alone(self, effect: Estimate) -> str:
        """For beside the interval, where the rivals have widened it."""
        own = effect.on_best_graph
        if (own.low, own.high) == (effect.low, effect.high):
            return ""
        interval = f" ({self.span(own.low, own.high)})" * (own.low < own.high)
        alone = f"{self.amount(own.value)}{self.unit}{interval}"
        # Where the form drew the graph, nothing makes it better than its rivals.
        covariates = effect.doubt.best.rival.covariates if effect.doubt else ()
        drawn = "The graph as drawn" + f", which adjusts for {listing(covariates, 4)}," * bool(covariates)
        spans = "That spans the graphs that the data leave open. " * effect.is_bounded
        return f"{spans}{drawn} gives {alone}."
