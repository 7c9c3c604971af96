"""Direction: `python -m benchmarks.direction [SECTION …]`. `main` lists the sections."""

import resource
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from multiprocessing import get_context

import numpy as np
import pandas as pd
from scipy.special import expit

import engine
from engine.discovery.direction.combiner import trained_combiner
from engine.discovery.tuning import CONFIDENT
from training.direction import ANCHOR_BLOCKS, adjusted, simulated_examples
from training.direction_simulator import FAMILIES, simulate
from training.examples import real_examples
from training.real import real_pairs

from .measure import REFERENCE_DATA, few, first, median_seconds, print_table, run_sections, small, timed

#: Past the seeds that the combiner was trained on.
FRESH_SEED = 1_000_000
R_SCORES = {"forward": -11.909, "backward": -13.049, "independent": -13.212}
#: Accuracy on the same pairs, from the per-pair scores published with LOCI and ROCHE.
PUBLISHED = {
    "ROCHE": (91.1, 81.5),
    "LOCI": (88.5, 70.0),
    "GRCI": (86.3, 88.9),
    "bQCD": (81.1, 75.7),
    "CAM": (80.7, 43.3),
    "RESIT": (66.3, 58.0),
}


def judged(frame, cause, effect, random, weight=1.0):
    """One pair's outcome, asked with the columns in random order."""
    swapped = random.uniform() < 0.5
    result = engine.direction(frame, *((effect, cause) if swapped else (cause, effect)))
    test = result.additive
    return {
        "weight": weight,
        "right": result.probability < 0.5 if swapped else result.probability > 0.5,
        "named": result.verdict in ("forward", "backward"),
        "additive": (test.forward_statistic < test.backward_statistic) != swapped,
    }


def judge_family(folder, family):
    truth = pd.read_csv(folder / "truth.csv").query("family == @family").set_index("pair")
    random = np.random.default_rng(0)
    return pd.DataFrame(
        judged(frame[["x", "y"]], *truth.direction[pair].split("->"), random, truth.weight[pair])
        for pair, frame in first(pd.read_csv(folder / f"{family}.csv.gz").groupby("pair"))
    )


def shares(outcomes):
    weight, named = outcomes.weight, outcomes.weight * outcomes.named
    return {
        "pairs": len(outcomes),
        "right": weight @ outcomes.right / weight.sum(),
        "named": named.sum() / weight.sum(),
        "right_when_named": named @ outcomes.right / named.sum() if named.any() else np.nan,
    }


def summary(name, outcomes):
    found = shares(outcomes)
    return {
        "pairs of": name,
        "pairs": found["pairs"],
        "right, %": 100 * found["right"],
        "direction named, %": 100 * found["named"],
        "right when named, %": 100 * found["right_when_named"],
        "additive-noise test alone, %": 100 * np.average(outcomes.additive, weights=outcomes.weight),
    }


def notebook():
    frame = pd.read_csv(REFERENCE_DATA / "notebook" / "temperature_1000.csv")
    result = engine.direction(frame, "day", "temperature")
    rows = [
        {"model": model, "Elsewise": f"{score:.3f}", "R": str(R_SCORES[model]), "gap": abs(score - R_SCORES[model])}
        for model, score in result.additive.scores.items()
    ]
    print_table(f"Day and temperature: likelihood scores (verdict: {result.verdict})", rows)


def accuracy():
    folder = REFERENCE_DATA / "pairs"
    # The combiner has learned from the real pairs: `real` cross-validates them.
    families = pd.read_csv(folder / "truth.csv").query("family != 'Tuebingen'").family.unique()
    outcomes = {family: judge_family(folder, family) for family in families}
    outcomes["nine synthetic families"] = pd.concat(outcomes.values())
    print_table("Direction on benchmark pairs", [summary(name, found) for name, found in outcomes.items()])
    print_table(
        "Published results on the same pairs",
        [{"method": name, "synthetic, %": made, "Tübingen, %": met} for name, (made, met) in PUBLISHED.items()],
    )


def print_cross_validation(about, log_odds):
    readable = np.where(log_odds > 0, about.can_be_right, about.can_be_wrong)
    chance = expit(np.abs(log_odds))
    outcomes = about.assign(right=log_odds > 0, named=readable & (chance >= CONFIDENT), chance=chance)
    whole = outcomes[about.whole]
    groups = [*whole.groupby("collection"), ("All", whole)]
    table = [{"pairs of": name, "tables": own.source.nunique(), **shares(own)} for name, own in groups]
    print_table("Real pairs, weighted, with each source table held out", table)
    shown = outcomes[about.whole & readable]
    table = [
        {
            "shown": span,
            "pairs": len(own),
            **dict(own[["chance", "right"]].mul(own.weight, axis=0).sum() / own.weight.sum()),
        }
        for span, own in shown.groupby(pd.cut(shown.chance, [0.5, 0.6, CONFIDENT, 0.9, 1]), observed=True)
    ]
    print_table("The probability shown, against the share that is right", table)


def real():
    examples = real_examples(islice(real_pairs(), few(sys.maxsize, 60)))
    held_out = adjusted(trained_combiner(), examples, simulated_examples(few(ANCHOR_BLOCKS, 1)))[1]
    print_cross_validation(examples[2], held_out)


def simulated(count=100):
    random = np.random.default_rng(0)

    def outcome(family, seed):
        columns = simulate(family, seed)
        frame = pd.DataFrame({column.name: column.values for column in columns})
        kinds = {column.name: column.kind for column in columns}
        return judged(engine.Table(frame, kinds), "cause", "effect", random)

    rows = [
        summary(family, pd.DataFrame(outcome(family, FRESH_SEED + seed) for seed in range(few(count))))
        for family in FAMILIES
    ]
    print_table("Direction on fresh pairs from the simulator, 20 to 10,000 rows", rows)


def abstaining(count=100):
    random = np.random.default_rng(0)
    shapes = [random.normal, random.uniform, random.exponential, random.lognormal, random.poisson]

    def linear_gaussian(rows):
        x = random.normal(size=rows)
        return x, x * random.choice([-1, 1]) * random.uniform(0.5, 3) + random.normal(size=rows)

    def unrelated(rows):
        return tuple(shapes[random.integers(len(shapes))](size=rows) for _ in range(2))

    def rate(make, rows, verdict):
        frames = (pd.DataFrame(dict(zip("xy", make(rows), strict=True))) for _ in range(few(count)))
        return 100 * np.mean([engine.direction(frame, "x", "y").verdict == verdict for frame in frames])

    table = [
        {
            "rows": rows,
            "linear Gaussian: undecided, %": rate(linear_gaussian, rows, "undecided"),
            "unrelated: independent, %": rate(unrelated, rows, "independent"),
        }
        for rows in (150, 500, 1_000, 3_000)
    ]
    print_table(f"Knowing when to abstain ({count} pairs each)", table)


def curved_pair(rows, heavy_tails=False):
    random = np.random.default_rng(0)
    x, noise = random.standard_t(2, (2, rows)) if heavy_tails else random.normal(size=(2, rows))
    return pd.DataFrame({"x": x, "y": np.tanh(x) + 0.3 * x + 0.3 * noise})


def pygam_and_hyppo(frame):
    from hyppo.independence import Hsic
    from pygam import LinearGAM

    for cause, effect in ("xy", "yx"):
        x, y = frame[[cause]].to_numpy(), frame[effect].to_numpy()
        Hsic().test(x, (y - LinearGAM().gridsearch(x, y, progress=False).predict(x))[:, None])


def speed():
    pygam_and_hyppo(curved_pair(200))  # hyppo compiles on first use
    table = []
    for rows, repeats in first([(1_000, 5), (5_000, 1)]):
        frame = curved_pair(rows)
        ours = median_seconds(lambda frame=frame: engine.direction(frame, "x", "y"), repeats=15)
        theirs = np.median([timed(lambda frame=frame: pygam_and_hyppo(frame))[1] for _ in range(repeats)])
        table.append({"rows": rows, "Elsewise, s": ours, "pyGAM and hyppo, s": theirs, "times faster": theirs / ours})
    print_table("The whole verdict against two pyGAM grid searches and two hyppo Hsic tests (warm)", table)


def linked_columns(columns, rows):
    """A random tree of curved links, so that nearly every pair is dependent."""
    random = np.random.default_rng(0)
    made = [random.normal(size=rows)]
    while len(made) < columns:
        parent = made[random.integers(len(made))]
        made.append(np.tanh(parent) + 0.5 * parent + 0.5 * random.laplace(size=rows))
    return pd.DataFrame({f"v{place}": values for place, values in enumerate(made)})


def all_pairs():
    table = []
    for columns, rows in ((30, 1_000), (100, 1_000)):
        found, seconds = timed(partial(engine.all_directions, linked_columns(few(columns, 5), rows)))
        table.append({"columns": columns, "rows": rows, "pairs": len(found.results), "seconds": seconds})
    print_table("All directions", table)


def at_scale(rows, heavy_tails):
    frame = curved_pair(small(rows), heavy_tails)
    result, seconds = timed(lambda: engine.direction(frame, "x", "y"))
    return {
        "rows": f"{rows:,}",
        "tails": "heavy" if heavy_tails else "Gaussian",
        "verdict": result.verdict,
        "seconds": seconds,
        "peak memory, GB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6,
    }


def scale():
    # A fresh process for each, so that the peak memory is its own.
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool:
        table = list(pool.map(at_scale, [100_000, 1_000_000, 1_000_000], [False, False, True]))
    print_table("Direction on large tables", table)


def main():
    run_sections(notebook, accuracy, real, simulated, abstaining, scale, speed, all_pairs)


if __name__ == "__main__":
    main()
