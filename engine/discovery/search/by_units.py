"""What the search does differently when rows come in units."""

from collections.abc import Sequence

import numpy as np

from ...basics import Floats
from ...stats.conditional import probe
from ...stats.independence import unit_test
from ...stats.rows import without_gaps
from ...stats.units import difference_p_value
from ...table.column import Column
from .. import tuning
from .orders import Arrow
from .orientation import Rules
from .problem import SearchProblem
from .scores import Scores


def make_units_causes(problem: SearchProblem, rules: Rules) -> None:
    """Nothing causes a unit, and it is a cause of all that differs by it. The score sees too few levels to tell."""
    for place, unit in enumerate(problem.columns):
        # Where the user has put something before the unit, the score decides.
        if unit.name not in problem.unit or rules.earlier[place]:
            continue
        rules.allowed[place] = 0
        for other, column in enumerate(problem.columns):
            if rules.allowed[other] >> place & 1 and len(problem.unit) == 1 and _differs_by(column, unit):
                rules.required[other] |= 1 << place
                rules.earlier[other] |= 1 << place


def _differs_by(column: Column, unit: Column) -> bool:
    known = without_gaps([column, unit])
    groups, curves = np.unique(unit.values[known], return_inverse=True)[1], probe(column)[known]
    return bool(curves.size) and difference_p_value(curves[:, 0], groups) < tuning.CHECK_LEVEL


def dependent_across_units(scores: Scores, noises: Floats, pairs: Sequence[Arrow], level: float) -> list[Arrow]:
    """Of these pairs with dependent noises, those that a test on whole units confirms."""
    if scores.units is None:
        return list(pairs)
    units = scores.units
    columns = [Column("", "continuous", noise) for noise in noises]

    def p_value(pair: Arrow) -> float:
        shared = without_gaps([columns[child] for child in pair])
        curves = [probe(columns[child])[shared, : tuning.CONFOUNDING_DEGREE] for child in pair]
        return unit_test(curves, units[shared]).p_value

    return [pair for pair in pairs if p_value(pair) < level]
