"""Answers from a found graph: `python -m benchmarks.doubt [section ...]`."""

from functools import cache

import numpy as np

import engine
from engine.analysis import Analysis
from engine.estimation.outcome import Outcome
from engine.graph.diagram import study_graph
from engine.queries.unit_response import prepare_unit, respond
from engine.table.table import as_table
from tests.queries.doubt_worlds import CONTROL, EXPERIMENTS, FAMILIES, TREATED, World

from .measure import REFERENCE_DATA, few, median_seconds, print_table, run_sections

#: The method was tuned on seeds below 100.
FIRST_SEED = 1_000
LINEAR = [(family, hidden) for hidden in (0, 2) for family in FAMILIES[:2]]
LARGE, MOST_QUESTIONS = 0.3, 3


@cache
def searched(family, hidden, seed):
    """A world's table, its true and found graphs, its causal order, and its related pairs' effects, shuffled."""
    world = World(family, hidden, seed)
    pairs = np.random.default_rng(seed).permutation(world.related_pairs()).tolist()
    effects = [(treatment, outcome, world.effects(treatment)[outcome]) for treatment, outcome in pairs]
    table = as_table(world.frame)
    return table, world.graph, engine.discover(table).graph, world.names, effects


def holds(estimate, truth):
    return estimate.low - 1e-9 <= truth <= estimate.high + 1e-9


def share(flags):
    return f"{np.mean(flags):.1%}"


def coverage():
    rows = []
    for family, hidden in [*LINEAR, *((family, 0) for family in FAMILIES[2:])]:
        found = []
        for seed in range(FIRST_SEED, FIRST_SEED + few(80 if (family, hidden) in LINEAR else 25)):
            table, _, graph, _, effects = searched(family, hidden, seed)
            for treatment, outcome, truth in effects[:10]:
                found.append((truth, engine.effect(table, graph, treatment, outcome, TREATED, CONTROL)))
        rows.append(
            {
                "family": family,
                "hidden causes": hidden,
                "pairs": len(found),
                "covered": share([holds(one, truth) for truth, one in found]),
                "of those with an effect": share([holds(one, truth) for truth, one in found if truth]),
                "best graph alone": share([holds(one.on_best_graph, truth) for truth, one in found]),
                "large effects told from zero": share(
                    [one.excludes_zero for truth, one in found if abs(truth) > LARGE]
                ),
                "unbounded": share([not one.is_bounded for _, one in found]),
            }
        )
    print_table("Intervals from a found graph", rows)


def interviewed(table, graph, asked, truth, order):
    """The effect at first, the effect once its questions are answered truthfully, and how many there were."""
    first = effect = engine.effect(table, graph, *asked)
    count = 0
    while count < MOST_QUESTIONS and effect.doubt and (question := effect.doubt.question):
        hidden = "yes" if question.pair in truth.confounded else "no"
        answer = min(question.pair, key=order.index) if question.kind == "order" else hidden
        graph, count = engine.answered(graph, question, answer), count + 1
        effect = engine.effect(table, graph, *asked)
    return first, effect, count


def questions():
    """On pairs with an effect that the true graph gives by adjustment. Without one, its interval has no width."""
    rows = []
    for family, hidden in LINEAR:
        found, refused = [], 0
        for seed in range(FIRST_SEED, FIRST_SEED + few(40)):
            table, truth, graph, order, effects = searched(family, hidden, seed)
            causal = [one for one in effects if one[2] and engine.identify(truth, *one[:2]).method == "adjustment"]
            for treatment, outcome, size in causal[:3]:
                asked = treatment, outcome, TREATED, CONTROL
                ideal = engine.effect(table, truth, *asked)
                try:
                    first, last, count = interviewed(table, graph, asked, truth, order)
                except engine.NotIdentified:
                    found.append((np.inf, np.inf, ideal.high - ideal.low, MOST_QUESTIONS, True, holds(ideal, size)))
                    refused += 1
                else:
                    widths = (one.high - one.low for one in (first, last, ideal))
                    found.append((*widths, count, holds(last, size), holds(ideal, size)))
        first, last, ideal, counts, held, ideally = np.transpose(found)
        rows.append(
            {
                "family": family,
                "hidden causes": hidden,
                "pairs": len(found),
                "width at first": np.median(first) / np.median(ideal),
                "after the answers": np.median(last) / np.median(ideal),
                "questions": counts.mean(),
                "covered then": share(held),
                "on the true graph": share(ideally),
                "not identified then": refused,
            }
        )
    print_table("Median width, as a multiple of that on the true graph", rows)


def experiment(name):
    return engine.prepare(engine.read_table(REFERENCE_DATA / f"{name}.csv"), engine.Preparation())


def experiments():
    rows = []
    for name, treatment, outcome in EXPERIMENTS:
        table = experiment(name)
        means = table.frame.groupby(treatment, observed=True)[outcome].mean()
        effect = engine.effect(table, engine.discover(table).graph, treatment, outcome, *means.index[::-1])
        difference = means.iloc[1] - means.iloc[0]
        rows.append(
            {"study": name, "outcome": outcome, "difference": difference, "low": effect.low, "high": effect.high}
        )
    print_table("Randomised experiments, from the found graph", rows)


def speed():
    table = experiment(EXPERIMENTS[0][0])
    found = engine.discover(table).graph
    drawn = study_graph("treat", "re78", [name for name in found.nodes if name not in ("treat", "re78")])

    def page(graph):
        analysis = Analysis(graph=graph, treatment="treat", outcome="re78")
        return median_seconds(lambda: analysis.effect.inquiry(analysis.study(table)).effect(), 7)

    def call(graph):
        return median_seconds(lambda: engine.effect(table, graph, "treat", "re78"), 7)

    def move(doubtful):
        rows, _, graph, _, effects = searched("gaussian", 0, FIRST_SEED)
        treatment, outcome, _ = next(one for one in effects if one[1] in graph.descendants(one[0]))
        model = engine.fit(rows, graph if doubtful else graph.as_given())
        unit, measure = prepare_unit(model, rows.frame.iloc[0]), Outcome.of(model.columns[outcome])
        return median_seconds(lambda: respond(unit, {treatment: 1.0}, measure), 21)

    rows = [
        {"work": "NSW, `effect`", "found graph": call(found), "drawn graph": call(drawn)},
        {"work": "NSW, the page's answer", "found graph": page(found), "drawn graph": page(drawn)},
        {"work": "NSW, the search", "found graph": median_seconds(lambda: engine.discover(table))},
        {"work": "A slider's move, 8 columns", "found graph": move(True), "drawn graph": move(False)},
    ]
    print_table("Seconds", rows)


if __name__ == "__main__":
    run_sections(coverage, questions, experiments, speed)
