"""Script lines that print a what-if's numbers. They read `model`, `unit`, `do`, `target` and `level`."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...basics import Value


def _printing(expressions: Mapping[str, str]) -> list[str]:
    return [f"print({label + ':'!r}, {expression})" for label, expression in expressions.items()]


def _keywords(settings: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={value!r}" for key, value in settings.items())


def _response(title: str, name: str) -> list[str]:
    return _printing(
        {
            title: f"{name}.after.mean()",
            "  without the change": f"{name}.before.mean()",
            "  change": f"{name}.change, 'give or take', {name}.change_margin",
            "  95% interval, from the fit of the model": f"{name}.model_interval",
        }
    )


def pearl(is_chance: bool, threshold: float | None) -> list[str]:
    figures = {}
    if not is_chance:
        figures["  95% of such units"] = "*numpy.quantile(what_if.after, [0.025, 0.975], method='inverted_cdf')"
        if threshold is not None:
            figures["Above the threshold"] = f"what_if.chance_above({threshold!r})"
            unchanged = "engine.unit_response(model, unit, {}, target, seed=seed)"
            figures["  without the change"] = f"{unchanged}.chance_above({threshold!r})"
    figures["Each variable as it is"] = "worlds.actual.describe(include='all').to_dict()"
    figures["Each variable with the change"] = "worlds.draws.describe(include='all').to_dict()"
    return [
        "import numpy",
        "what_if = engine.unit_response(model, unit, do, target, level=level, seed=seed)",
        "worlds = engine.counterfactual(model, unit, do, target=target, seed=seed)",
        *_response("What if", "what_if"),
        *_printing(figures),
    ]


def scenario(title: str, unit: Mapping[str, Value], do: Mapping[str, Value]) -> list[str]:
    return [
        f"case = engine.unit_response(model, {unit!r}, {do!r}, target, level=level, seed=seed)",
        *_response(title, "case"),
    ]


def closest_worlds(settings: Mapping[str, Any]) -> list[str]:
    figures = {
        "Closest worlds": "near.mean",
        "  rows": "len(near.neighbours), 'of the', near.supposed.candidates, 'in which', *near.suppositions",
        "  at the actual values": "near.actual and near.actual.mean",
        "  change": "near.change, 'give or take', near.change_margin",
        "  similarities": "near.supposed.similarity.tolist()",
    }
    return [f"near = engine.closest_worlds(table, graph, unit, do, target, {_keywords(settings)})", *_printing(figures)]


def imaging(settings: Mapping[str, Any]) -> list[str]:
    figures = {
        "Imaging": "moved.mean",
        "  interval": "moved.mean - 2 * moved.standard_error, moved.mean + 2 * moved.standard_error",
        "  as things are": "moved.actual",
        "  where it already holds": "moved.conditioned",
    }
    return [f"moved = engine.imaging(table, graph, do, target, {_keywords(settings)}, seed=seed)", *_printing(figures)]


def recourse(goal: Value, changeable: Sequence[str], confidence: float) -> list[str]:
    return [
        f"ways = engine.recourse(model, unit, target, {goal!r}, {changeable!r}, confidence={confidence!r}, seed=seed)",
        *_printing({"What it would take": "ways.options or ways.nearest", "  goal": "ways.goal"}),
    ]


def attribution() -> list[str]:
    figures = {
        "Why it is unusual": "unusual.parts",
        "  standard errors": "unusual.standard_errors",
        "  this unit and the average": "unusual.actual, unusual.typical",
        "  share of units below": "unusual.share_below",
    }
    return ["unusual = engine.attribution(model, unit, target, level=level, seed=seed)", *_printing(figures)]


def mechanism(name: str) -> list[str]:
    figures = {f"Explained by the mechanism of {name}": "check.explained", "  noise p-values": "check.noise_p_values"}
    return [f"check = engine.check_mechanism(model, {name!r}, seed=seed)", *_printing(figures)]
