"""The terms and the link of each stage of a nested regression."""

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from ..basics import Floats
from ..stats.regression.cross_fitting import LEAST_FOR_CURVES, LEAST_PER_CELL, search_terms, training_screen
from ..stats.regression.linked import LinkFunction, TermSpace, fit_linked
from ..stats.regression.terms import Factor, Inputs, Term, involves, is_unordered, product
from ..table.column import Column

_MOST_CELLS = 200
_ROWS_PER_TERM = 30
_MOST_LEVELS = 12
#: The deviance that a log link, and each term, must save.
_PRICE = 7.0


class Searches:
    """The searches for terms on one sample. A target that comes again in other units is not searched again."""

    def __init__(self) -> None:
        self._done: list[tuple[Hashable, Floats, list[Term]]] = []
        self._screen = lru_cache(1)(training_screen)

    def terms(self, inputs: Inputs, target: Floats, treatment: str) -> list[Term]:
        if len(target) < LEAST_FOR_CURVES or np.ptp(target) <= 1e-9 * np.abs(target).max():
            return []
        kind = frozenset(inputs.columns), treatment, len(target), bool(np.isin(target, (0, 1)).all())
        standard = (target - target.mean()) / target.std()
        for other, values, found in self._done:
            if other == kind and np.abs(values - standard).max() < 1e-9:
                return found
        found = search_terms(inputs, target, {treatment} & inputs.columns.keys(), self._screen(inputs, len(target)))
        self._done.append((kind, standard, found))
        return found


@dataclass(frozen=True, eq=False)
class Parts:
    treatment: str
    #: Each may interact with the treatment, whatever the data suggest.
    mediators: Sequence[str]
    #: Every value that a column will be set to. The treatment's are its control and treated values.
    asked: Mapping[str, Sequence[float]]
    searches: Searches = field(default_factory=Searches)

    def searched(self, inputs: Inputs, target: Floats) -> list[Term]:
        return self.searches.terms(inputs, target, self.treatment)


@dataclass(frozen=True, eq=False)
class StageForm:
    space: TermSpace
    link: LinkFunction
    saturated: bool = False

    def bends(self, parts: Parts) -> list[int]:
        """The places of curves in the treatment or a mediator alone."""
        alone = ((place, term[0]) for place, term in enumerate(self.space.terms) if len(term) == 1)
        moved = parts.treatment, *parts.mediators
        return [place for place, factor in alone if factor.column in moved and factor.is_curved]

    @property
    def description(self) -> str:
        if self.saturated:
            return "the average within each combination of values"
        family = {"identity": "least-squares", "logit": "logistic", "log": "log-linear"}[self.link]
        curved = any(factor.is_curved for term in self.space.terms for factor in term)
        return f"a {family} regression of {len(self.space.terms)} terms" + curved * ", some of them curved"


def numeric_parts(column: Column) -> list[Floats]:
    """The column itself, or an indicator of each level but the first."""
    if not is_unordered(column):
        return [column.values]
    return [1.0 * (column.values == level) for level in np.unique(column.values)[1:]]


def confounding_terms(columns: Sequence[Column], parts: Parts) -> list[Term]:
    """Shapes of covariates that predict the treatment or a mediator.

    Left out, even one that barely predicts the outcome would bias the estimate (Belloni et al. 2014).
    """
    covariates = [column for column in columns if column.name not in (parts.treatment, *parts.mediators)]
    terms: list[Term] = []
    for column in columns if covariates else ():
        if column not in covariates:
            causes = Inputs(covariates + [one for one in columns if one.name == parts.treatment and one is not column])
            terms += [term for part in numeric_parts(column)[:3] for term in parts.searched(causes, part)]
    return terms


def _interactions(inputs: Inputs, parts: Parts) -> list[Term]:
    present = [name for name in parts.mediators if name in inputs.columns and parts.treatment in inputs.columns]
    return [product(t, *m) for name in present for t in inputs.lines(parts.treatment) for m in inputs.lines(name)]


def _observed(inputs: Inputs, parts: Parts) -> bool:
    values = inputs.columns[parts.treatment].values
    return all(values.min() <= arm <= values.max() for arm in parts.asked[parts.treatment])


def _insurance(inputs: Inputs, parts: Parts, found: Sequence[Term], rows: int) -> list[Term]:
    """Terms that stay without evidence, where rows allow.

    A bend too slight to be detected can still be as large as the standard error, and an interval must allow for it.
    """
    moved = [name for name in (parts.treatment, *parts.mediators) if name in inputs.columns]
    curved = [name for name in moved if not is_unordered(inputs.columns[name])]
    if parts.treatment in curved and not _observed(inputs, parts):
        # Beyond the data, only a trend can be extended.
        curved.remove(parts.treatment)
    bent = {factor.column for term in found for factor in term if factor.is_curved}
    terms: list[Term] = [(Factor(name, shape),) for shape in ("square", "cube") for name in curved]
    terms += [(Factor(name, shape),) for shape in ("bend", "bump") for name in curved if name in bent]
    if parts.treatment in moved:
        bends = [Factor(name, "square") for name in curved if name in bent and name != parts.treatment]
        terms += [product(line, bend) for bend in bends for line in inputs.lines(parts.treatment)]
        covariates = [term for name in inputs.columns if name not in moved for term in inputs.lines(name)]
        terms += [product(line, *term) for term in covariates for line in inputs.lines(parts.treatment)]
    return terms[: max(0, rows // _ROWS_PER_TERM - len(inputs.linear_terms()))]


def _saturated(inputs: Inputs, parts: Parts) -> StageForm | None:
    """One term a cell, where every cell is filled and holds every value that will be asked about."""
    cells, size = np.zeros(1, int), 1
    for name, values in inputs.values.items():
        levels, places = np.unique(values, return_inverse=True)
        cells, size = cells * len(levels) + places, size * len(levels)
        asked = inputs.standardised(name, np.array(parts.asked.get(name, ())))
        if len(levels) > _MOST_LEVELS or size > _MOST_CELLS or not np.isin(asked, levels).all():
            return None
    # With no more cells than the simplest model has terms, the cells cost nothing.
    least = 1 if size <= len(inputs.linear_terms()) + len(_interactions(inputs, parts)) else LEAST_PER_CELL
    if np.bincount(cells, minlength=size).min() < least:
        return None
    return StageForm(TermSpace(inputs, inputs.cell_terms()), "identity", saturated=True)


def _within(inputs: Inputs, terms: Sequence[Term]) -> list[Term]:
    return [term for term in terms if all(factor.column in inputs.columns for factor in term)]


def outcome_form(inputs: Inputs, target: Floats, parts: Parts, confounding: Sequence[Term], linear: bool) -> StageForm:
    """A target that is never negative must average 1, unless it is 0 or 1. `linear` rules out other links."""
    if saturated := _saturated(inputs, parts):
        return saturated

    def form(link: LinkFunction, found: list[Term]) -> StageForm:
        extra = [
            *_interactions(inputs, parts),
            *found,
            *_within(inputs, confounding),
            *_insurance(inputs, parts, found, len(target)),
        ]
        return StageForm(TermSpace(inputs, inputs.linear_terms(), extra), link)

    plain = form(
        "logit" if np.isin(target, (0, 1)).all() and not linear else "identity", parts.searched(inputs, target)
    )
    if linear or plain.link == "logit" or target.min() < 0:
        return plain
    equal = np.ones(len(target))
    first = fit_linked(form("log", []).space.training, target, "log", equal)
    variances = first.slopes + 0.1

    def cost(option: StageForm) -> float:
        squares = np.sum(fit_linked(option.space.training, target, option.link, equal).residuals ** 2 / variances)
        return len(target) * math.log(squares + 1e-12) + _PRICE * (len(option.space.terms) + (option.link == "log"))

    return min(plain, form("log", parts.searched(inputs, first.residuals / np.sqrt(variances))), key=cost)


def later_form(
    inputs: Inputs, targets: Sequence[Floats], parts: Parts, before: StageForm, confounding: Sequence[Term]
) -> StageForm:
    """`targets` are predictions of the stage before, on the scale of its link."""
    if saturated := _saturated(inputs, parts):
        return saturated
    inherited: list[Term] = []
    for term in before.space.terms:
        rest = tuple(factor for factor in term if factor.column in inputs.columns)
        inherited.append(rest)
        # What was averaged away depends on the treatment, so the treatment takes its place in the product.
        if rest != term and parts.treatment in inputs.columns and not involves(rest, [parts.treatment]):
            inherited += [product(rest, *line) for line in inputs.lines(parts.treatment)]
    found = [term for target in targets for term in parts.searched(inputs, target)]
    extra = [*_interactions(inputs, parts), *found, *inherited, *_within(inputs, confounding)]
    extra += _insurance(inputs, parts, found, len(targets[0]))
    return StageForm(TermSpace(inputs, inputs.linear_terms(), extra), before.link)
