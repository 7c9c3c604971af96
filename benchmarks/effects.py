"""Accuracy, coverage and speed of the effect estimates. Name sections on the command line to run only those."""

import importlib.util
import warnings

import numpy as np
import pandas as pd

import engine
from benchmarks.effect_simulations import binary_study, card_graph, confounded_graph, dose_study, wide_study
from benchmarks.measure import REFERENCE_DATA, few, first, median_seconds, print_table, run_sections, small, timed

FOLDER = REFERENCE_DATA / "effects"
SIMULATIONS = few(300)


def published():
    def adjusted(file, treatment, outcome, columns_of=None, **options):
        graph = confounded_graph(pd.read_csv(FOLDER / (columns_of or file)), treatment, outcome)
        return engine.effect(pd.read_csv(FOLDER / file), graph, treatment, outcome, **options)

    card = engine.effect(pd.read_csv(FOLDER / "card.csv"), card_graph(), "educ", "lwage", 13, 12)
    found = [
        ("NHEFS", "3.4 to 3.5", adjusted("nhefs.csv", "qsmk", "wt82_71")),
        ("NHEFS, missing outcomes left in", "3.4 to 3.5", adjusted("nhefs_full.csv", "qsmk", "wt82_71", "nhefs.csv")),
        ("NSW, survey controls (ETT)", "1,794", adjusted("nsw_cps.csv", "treat", "re78", among="treated")),
        ("Card (instrument)", "0.1315", card),
        ("Simpson's table", "0.0537", adjusted("simpson.csv", "drug", "recovered")),
    ]
    rows = [
        {"data": name, "published": known, "ours": e.value, "low": e.low, "high": e.high} for name, known, e in found
    ]
    print_table("Published effects", rows)


def _ours(frame):
    graph = confounded_graph(frame)
    return engine.effect(frame, graph, "t", "y").value, engine.unit_effects(frame, graph, "t", "y").to_numpy()


def _causal_forest(frame):
    from econml.dml import CausalForestDML

    covariates = pd.get_dummies(frame.drop(columns=["t", "y"])).to_numpy(float)
    warnings.simplefilter("ignore")  # Its default propensity model warns at length that it did not converge.
    forest = CausalForestDML(discrete_treatment=True, random_state=0, n_jobs=1).fit(frame.y, frame.t, X=covariates)
    effects = forest.effect(covariates)
    return effects.mean(), effects


def _compare(title, studies):
    methods = {"Elsewise (`effect`, then `unit_effects`)": _ours}
    if importlib.util.find_spec("econml"):
        importlib.import_module("econml.dml")
        methods["EconML causal forest"] = _causal_forest
    rows = []
    for name, method in methods.items():
        figures = []
        for frame, truth in studies:
            (average, effects), seconds = timed(lambda frame=frame, method=method: method(frame))
            figures.append((abs(average - truth.mean()), np.sqrt(np.mean((effects - truth) ** 2)), seconds))
        error, rmse, seconds = np.mean(figures, axis=0)
        rows.append({"method": name, "error of the average": error, "unit-effect RMSE": rmse, "CPU seconds": seconds})
    print_table(f"{title}: means over {len(studies)} tables", rows)


def acic():
    paths = sorted(path for path in FOLDER.iterdir() if path.match("acic*.csv.gz"))
    frames = [pd.read_csv(path).rename(columns={"z": "t"}) for path in first(paths)]
    _compare("ACIC 2016", [(frame.drop(columns="true_effect"), frame.true_effect.to_numpy()) for frame in frames])


def wide():
    _compare("Simulated, 4,800 rows and 58 covariates", [wide_study(seed, small(4_800)) for seed in range(few(6, 1))])


def coverage():
    """The truth is the population's, from a large draw of each design."""
    truths = []
    for design in range(6):
        (binary, effects), (dosed, response) = binary_study(design, small(500_000)), dose_study(design, small(500_000))
        shift, contrast = response(dosed.t + 0.5) - response(dosed.t), response(1.0) - response(0.0)
        truths.append([effects.mean(), effects[binary.t == 1].mean(), shift.mean(), contrast.mean()])
    found = []
    for seed in range(SIMULATIONS):
        binary, dosed = binary_study(seed)[0], dose_study(seed)[0]
        graph = confounded_graph(binary)
        estimates = [
            engine.effect(binary, graph, "t", "y"),
            engine.effect(binary, graph, "t", "y", among="treated"),
            engine.shift_effect(dosed, graph, "t", "y", by=0.5),
            engine.effect(dosed, graph, "t", "y"),
        ]
        found.append(
            [(e.value - truth, e.low <= truth <= e.high) for e, truth in zip(estimates, truths[seed % 6], strict=True)]
        )
    names = ["average effect", "effect on the treated", "shift by 0.5", "dose 1 against 0"]
    rows = [
        {
            "estimand": name,
            "coverage %": 100 * covered.mean(),
            "bias": errors.mean(),
            "RMSE": np.sqrt(np.mean(errors**2)),
        }
        for name, (errors, covered) in zip(names, np.transpose(found, (1, 2, 0)), strict=True)
    ]
    print_table(f"95% intervals over {SIMULATIONS} simulations of 1,000 rows with nonlinear confounding", rows)


def speed():
    usual, large = wide_study(1, 2_000, 10)[0], binary_study(0, small(1_000_000))[0]
    seconds = {
        "2,000 rows, 10 covariates": median_seconds(lambda: engine.effect(usual, confounded_graph(usual), "t", "y")),
        "1,000,000 rows, 4 covariates": timed(lambda: engine.effect(large, confounded_graph(large), "t", "y"))[1],
    }
    print_table("Time for an average effect", [{"table": name, "CPU seconds": time} for name, time in seconds.items()])


def main():
    run_sections(published, acic, wide, coverage, speed)


if __name__ == "__main__":
    main()
