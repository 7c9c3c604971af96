"""What the What-if page asks about one unit."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import numpy as np

from ...basics import Value
from ...errors import InputError, NotIdentified
from ...estimation.outcome import Outcome
from ...model.dials import curve_values
from ...model.evidence import encoded, own_spelling
from ...queries.attribution import attribution
from ...queries.closest_worlds import closest_worlds
from ...queries.imaging import imaging
from ...queries.mechanism_check import check_mechanism
from ...queries.recourse import DEFAULT_CONFIDENCE, Recourse, recourse
from ...queries.similarity import DEFAULT_BAND, most_related
from ...queries.unit_doubt import graph_cautions
from ...queries.unit_response import ResponseCurve, Unit, UnitResponse, prepare_unit, respond, response_curve
from ...table.table import Table
from ..common.answer import Answer
from ..common.study import Study
from ..common.study_model import study_model
from . import defaults, script
from .closest_worlds import closest_answer, imaging_answer
from .counterfactual import scenarios_answer, what_if_answer
from .explanations import attribution_answer, recourse_answer
from .mechanism import mechanism_answer
from .row_picking import row_name

WhatIfExtra = Literal["imaging", "recourse", "attribution", "mechanism"]


@dataclass(frozen=True)
class Scenario:
    row: int | None = None
    unit: dict[str, Value] | None = None
    do: dict[str, Value] = field(default_factory=dict)


@dataclass(frozen=True)
class WhatIfQuestion:
    """Methods other than `resolved` expect a resolved question."""

    #: The unit: a position in the prepared table, unless `unit` gives values and ranges that were typed in.
    row: int | None = None
    unit: dict[str, Value] | None = None
    #: The sliders that were moved. None asks for a change worth showing, where the study allows a guess.
    do: dict[str, Value] | None = None
    #: The variable along which the response curve runs.
    curve: str | None = None
    pinned: tuple[Scenario, ...] = ()
    #: By outcome, so that none outlives its meaning: the level whose chance is shown, the threshold, and the goal.
    levels: dict[str, Value] = field(default_factory=dict)
    thresholds: dict[str, float] = field(default_factory=dict)
    goals: dict[str, Value] = field(default_factory=dict)

    #: Closest worlds are compared on these columns, or on this many of the most related, or on the default ones.
    compare_on: tuple[str, ...] | None = None
    most_related: int | None = None
    neighbours: int | None = None
    band: float = DEFAULT_BAND

    changeable: tuple[str, ...] | None = None
    confidence: float = DEFAULT_CONFIDENCE
    mechanism: str | None = None
    #: The further questions that were opened, which a report then includes.
    extras: tuple[WhatIfExtra, ...] = ()
    #: The typed model that generated the table, kept so that the user can go back to it.
    generated_by: str = ""

    def resolved(self, study: Study) -> Self:
        model = study_model(study)
        columns, target = model.columns, _target(study)
        causes = model.graph.ancestors(target)
        first = study.treatment if study.treatment in causes else next(iter(model.parents[target]), study.treatment)
        row, unit = self.row, None if self.unit is None else {k: v for k, v in self.unit.items() if k in columns}
        if study.loaded is None:
            unit = unit if unit or self.unit == {} else defaults.sample_unit(model)
        elif row is None or not 0 <= row < len(study.table.frame):
            row = study.run(defaults.telling_row, study.table, model, first, target)
        evidence = replace(self, row=row, unit=unit).evidence(study)

        do = self.do
        if do is None:
            do = {first: defaults.another_value(columns[first], evidence)} if first and study.guesses else {}
        do = {k: v for k, v in do.items() if k in columns and k != target and defaults.can_take(columns[k], v)}
        # Earlier versions saved a date as its number of days.
        do |= {k: own_spelling(columns[k], encoded(columns[k], v)) for k, v in do.items() if columns[k].origin}

        outcome, levels, goals = columns[target], dict(self.levels), dict(self.goals)
        if levels.get(target) not in outcome.levels:
            levels.pop(target, None)
            if len(outcome.levels) > 2 and Outcome.of(outcome).is_chance:
                levels[target] = defaults.own_level(outcome, evidence)
        if target not in goals or (outcome.levels and goals[target] not in outcome.levels):
            goals[target] = defaults.default_goal(outcome, evidence)
        changeable = self.changeable
        if changeable is None:
            changeable = (first, *sorted(model.graph.descendants(first))) if first else ()
        compare_on = self.compare_on and tuple(k for k in self.compare_on if k in columns and k not in (*do, target))
        return replace(
            self,
            row=row,
            unit=unit,
            do=do,
            curve=self.curve if self.curve in do else next(iter(do), first),
            levels=levels,
            goals=goals,
            compare_on=compare_on,
            changeable=tuple(name for name in changeable if name in causes),
            mechanism=self.mechanism if self.mechanism in columns else target,
        )

    def carried_over(self, study: Study, table: Table) -> Self:
        """About the same units in another preparation of the study's table, where their rows have other positions."""
        earlier = study.table.frame.index

        def moved(row: int | None) -> int | None:
            if row is None or not 0 <= row < len(earlier):
                return None
            return next(iter(np.flatnonzero(table.frame.index == earlier[row]).tolist()), None)

        def pin(scenario: Scenario) -> Scenario:
            row = moved(scenario.row)
            if row is None and scenario.unit is None and 0 <= (scenario.row or 0) < len(earlier):
                # A pinned row that is filtered out lives on as its values.
                return Scenario(None, replace(self, row=scenario.row, unit=None).evidence(study), scenario.do)
            return replace(scenario, row=row)

        row = moved(self.row)
        left = row is None and self.row is not None and self.unit is None
        return replace(self, row=row, do=None if left else self.do, pinned=tuple(map(pin, self.pinned)))

    @property
    def changes(self) -> dict[str, Value]:
        return self.do or {}

    def evidence(self, study: Study) -> dict[str, Value]:
        if self.unit is not None:
            return self.unit
        return study.run(defaults.row_evidence, study.table, study.graph.order, self.row or 0)

    def prepared_unit(self, study: Study) -> Unit:
        return study.run(prepare_unit, study_model(study), self.evidence(study), study.seed)

    def outcome(self, study: Study) -> Outcome:
        return Outcome.of(study_model(study).columns[_target(study)], self.levels.get(_target(study)))

    def response(self, study: Study) -> UnitResponse:
        return study.run(respond, self.prepared_unit(study), self.changes, self.outcome(study))

    def threshold(self, study: Study) -> float | None:
        return None if self.outcome(study).is_chance else self.thresholds.get(_target(study))

    def who(self, study: Study) -> str:
        """Nothing for a unit that was typed in."""
        return "" if self.unit is not None else study.run(row_name, study.table, self.row or 0)

    def pearl(self, study: Study) -> Answer:
        unit, response = self.prepared_unit(study), self.response(study)
        curve = self._curve(study, unit, response.outcome)
        return what_if_answer(unit, self.changes, response, curve, self.threshold(study), self.who(study))

    def _curve(self, study: Study, unit: Unit, outcome: Outcome) -> ResponseCurve | None:
        """None where the graph, or an equation's domain, does not reach across the whole slider."""
        if self.curve is not None:
            values = curve_values(unit.model, self.curve, float(unit.noise.actual[self.curve].mean()))
            others = {name: value for name, value in self.changes.items() if name != self.curve}
            with suppress(InputError, NotIdentified):
                return study.run(response_curve, unit, self.curve, values, others, outcome)
        return None

    def _asking(self, study: Study, scenario: Scenario) -> Self:
        if scenario.unit is None and not 0 <= (scenario.row or 0) < len(study.table.frame):
            raise InputError("Its row is no longer in the table.")
        return replace(self, row=scenario.row, unit=scenario.unit, do=scenario.do)

    def scenarios(self, study: Study) -> Answer:
        def response(scenario: Scenario) -> UnitResponse | str:
            try:
                return self._asking(study, scenario).response(study)
            except (InputError, NotIdentified) as error:
                return error.on_a_page

        def who(scenario: Scenario) -> str:
            return "Typed unit" if scenario.unit is not None else f"Row {(scenario.row or 0) + 1:,}"

        return scenarios_answer([(who(scenario), scenario.do, response(scenario)) for scenario in self.pinned])

    def _likeness(self, study: Study) -> dict[str, Any]:
        columns = self.compare_on
        if columns is None and self.most_related:
            changed, outcome = tuple(self.changes), self.outcome(study)
            columns = study.run(most_related, study.table, study.graph, changed, outcome, self.most_related)
        return {"columns": columns, "band": self.band, "level": self.levels.get(_target(study))}

    def lewis(self, study: Study) -> Answer:
        asked = study.table, study.graph, self.evidence(study), self.changes, _target(study)
        found = study.run(closest_worlds, *asked, k=self.neighbours, **self._likeness(study))
        pearl = None
        with suppress(InputError, NotIdentified):
            pearl = self._like_the_neighbours(study).response(study)
        return closest_answer(found, study.table, pearl)

    def _like_the_neighbours(self, study: Study) -> Self:
        """Knowing a level confines the change (a "no" can only rise), and the neighbours know nothing of it."""
        model, target = study_model(study), _target(study)
        if not model.columns[target].levels:
            return self
        telling = {target, *model.graph.descendants(target)}
        return replace(self, unit={k: v for k, v in self.evidence(study).items() if k not in telling})

    def imaged(self, study: Study) -> Answer:
        asked = study.table, study.graph, self.changes, _target(study)
        return imaging_answer(study.run.long("Imaging", imaging, *asked, seed=study.seed, **self._likeness(study)))

    def ways(self, study: Study) -> Recourse:
        target = _target(study)
        asked = study_model(study), self.evidence(study), target, self.goals[target], self.changeable or ()
        return study.run.long("Searching for changes", recourse, *asked, confidence=self.confidence, seed=study.seed)

    def what_it_takes(self, study: Study) -> Answer:
        answer = recourse_answer(self.ways(study), self.prepared_unit(study))
        # Only a change that is advised has rivals to weigh, and another graph may offer others.
        return answer if self.ways(study).options else _as_drawn(study, answer)

    def why_unusual(self, study: Study) -> Answer:
        asked = study_model(study), self.evidence(study), _target(study)
        found = study.run(attribution, *asked, level=self.levels.get(asked[2]), seed=study.seed)
        return _as_drawn(study, attribution_answer(found))

    def mechanism_in_detail(self, study: Study) -> Answer:
        model, name = study_model(study), self.mechanism or _target(study)
        return mechanism_answer(
            model, study.run.long("Checking the fit", check_mechanism, model, name, seed=study.seed)
        )

    def columns(self, study: Study) -> set[str]:
        return set()

    def _parts(self, study: Study) -> dict[str, Callable[[Study], Answer]]:
        """What was asked beside Pearl's answer."""
        with_rows = study.loaded is not None and bool(self.do)
        every = {
            "closest worlds": (self.lewis, with_rows),
            "scenarios": (self.scenarios, bool(self.pinned)),
            "imaging": (self.imaged, with_rows and "imaging" in self.extras),
            "recourse": (self.what_it_takes, "recourse" in self.extras),
            "attribution": (self.why_unusual, "attribution" in self.extras),
            "mechanism": (self.mechanism_in_detail, "mechanism" in self.extras),
        }
        return {name: part for name, (part, asked) in every.items() if asked}

    def answers(self, study: Study) -> list[Answer]:
        found = [self.pearl(study)]
        for name, part in self._parts(study).items():
            try:
                found.append(part(study))
            except (InputError, NotIdentified) as error:
                found.append(Answer(name.capitalize(), error.on_a_page))
        return found

    def script(self, study: Study) -> list[str]:
        target, response = _target(study), self.response(study)
        model = "engine.parse_model(equations)" if study.loaded is None else "engine.fit(table, graph, seed=seed)"
        if study.loaded is not None and study.equations:
            model = f"engine.with_equations({model}, equations)"
        lines = [
            f"model = {model}",
            f"unit, do = {self.evidence(study)!r}, {self.changes!r}",
            f"target, level = {target!r}, {self.levels.get(target)!r}",
            *script.pearl(response.outcome.is_chance, self.thresholds.get(target)),
        ]
        for name, part in self._parts(study).items():
            with suppress(InputError, NotIdentified):
                part(study)
                lines += self._script_of(name, study)
        return lines

    def _script_of(self, part: str, study: Study) -> list[str]:
        match part:
            case "closest worlds":
                lines = script.closest_worlds(self._likeness(study) | {"k": self.neighbours})
                with suppress(InputError, NotIdentified):
                    comparable = self._like_the_neighbours(study)
                    comparable.response(study)
                    lines += script.scenario("The model, for such a unit", comparable.evidence(study), self.changes)
                return lines
            case "scenarios":
                lines = []
                for place, scenario in enumerate(self.pinned, 1):
                    with suppress(InputError, NotIdentified):
                        pinned = self._asking(study, scenario)
                        pinned.response(study)
                        lines += script.scenario(f"Scenario {place}", pinned.evidence(study), scenario.do)
                return lines
            case "imaging":
                return script.imaging(self._likeness(study))
            case "recourse":
                return script.recourse(self.goals[_target(study)], self.changeable or (), self.confidence)
            case "attribution":
                return script.attribution()
        return script.mechanism(self.mechanism or _target(study))


def _as_drawn(study: Study, answer: Answer) -> Answer:
    return replace(answer, cautions=(*graph_cautions(study.graph, [_target(study)]), *answer.cautions))


def _target(study: Study) -> str:
    if study.outcome is None:
        raise InputError("A what-if needs a graph or a typed model.")
    return study.outcome
