"""The lines of a script that print an effect's numbers, and those of each further answer."""

from ...estimation.contrast import Shifting
from ...estimation.route import Approach
from ..common.comparison import spelled
from ..common.script_lines import printed
from ..common.study_model import source_in_script
from .inquiry import Inquiry


def _arguments(inquiry: Inquiry, approach: Approach) -> str:
    change, names = inquiry.change, inquiry.route.treatments
    if isinstance(change, Shifting):
        values = f"by={change.by!r}, times={change.times!r}"
    else:
        treated, control = (part if names[1:] else part[0] for part in (change.treated, change.control))
        values = f"treated={treated!r}, control={control!r}, among={change.among!r}"
    ends = f"{names if names[1:] else names[0]!r}, {spelled(inquiry.plan.outcome.duration or inquiry.route.outcome)}"
    return f"{source_in_script(inquiry.study)}, graph, {ends}, {values}, approach={spelled(approach)}, seed=seed"


def _doubt_lines(inquiry: Inquiry) -> list[str]:
    effect = inquiry.estimate()
    if effect.contradiction:
        return [printed('"Against the graph, the data show:"', "effect.contradiction")]
    rivals = [
        printed('"The graph as drawn:"', "effect.doubt.best"),
        "for other in effect.doubt.rivals:",
        "    " + printed('"Rival graph:", other.rival.verdict, other.rival.covariates', "other"),
    ]
    return rivals * bool(effect.doubt)


def effect_lines(inquiry: Inquiry, approach: Approach) -> list[str]:
    arguments = _arguments(inquiry, approach)
    duration = inquiry.plan.outcome.duration
    is_simple = inquiry.study.loaded is not None and not (duration and duration.start)
    others = f" | engine.simpler_estimates({arguments})" * is_simple
    return [
        f"effect = engine.{'shift_effect' if isinstance(inquiry.change, Shifting) else 'effect'}({arguments})",
        f"print({repr(inquiry.change)!r})",
        'figures = {"Effect": effect, "Mean with": effect.means[0], "Mean without": effect.means[1]}',
        f'figures |= {{"Risk ratio": effect.risk_ratio, "Odds ratio": effect.odds_ratio}}{others}',
        "for name, figure in figures.items():",
        "    if figure:",
        "        " + printed('name + ":"', "figure"),
        *_doubt_lines(inquiry),
        'print(*effect.cautions, sep="\\n")',
    ]


def further_lines(extra: str, inquiry: Inquiry, approach: Approach, modifier: str | None) -> list[str]:
    arguments = _arguments(inquiry, approach)
    if extra == "dose":
        return [
            f"for dose in engine.dose_response({arguments}):",
            "    " + printed('"Set to", dose.value', "dose.mean"),
        ]
    if extra == "variation":
        return [
            f"split = engine.subgroup_effects({arguments}, split_by={modifier!r})",
            "for group in split.groups:",
            "    " + printed("split.covariate.name, group.name", "group.effect"),
            'print("One effect in all groups: p =", split.p_value)',
        ]
    if extra == "reruns":
        return [
            f"again = engine.placebo_and_halves({arguments})",
            'for name, figure in [*(("Half:", half) for half in again.halves), ("Placebo:", again.placebo)]:',
            "    if figure:",
            "        " + printed("name", "figure"),
        ]
    balance = [
        f"compared = engine.overlap({arguments})",
        'print(compared.balance, "Effective rows:", compared.effective_rows, "Unsupported:", effect.unsupported)',
    ]
    hidden = [
        f"hidden = engine.sensitivity({arguments})",
        'print(hidden.benchmarks, "Robustness values:", hidden.robustness_values, "E-values:", hidden.e_values)',
    ]
    return balance * bool(inquiry.route.covariates) + hidden if inquiry.response().adjustment else []
