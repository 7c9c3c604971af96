"""Coverage on ordinary tables, with default settings: `python -m benchmarks.ordinary_tables [coverage] [levels]`."""

import os
import tracemalloc

import numpy as np
import pandas as pd
from scipy import stats

import engine
from tests.queries.ordinary_tables import KINDS, stores

from .measure import few, first, print_table, run_sections, timed

SEEDS = few(int(os.environ.get("SEEDS", 500)))


def _regression(study):
    """Least squares with robust errors: weighted, clustered or with fixed effects where the study has them."""
    import statsmodels.api as sm

    frame = study.frame.drop_duplicates()
    frame = frame[frame.x.abs() < 100] if "x" in frame else frame
    # The usual treatment of a censored value is to put the limit in its place.
    frame = frame.assign(y=frame.y.astype(str).str.lstrip("<").astype(float))
    inputs = pd.get_dummies(frame[["t", *study.confounders]].drop(columns=study.cluster or [], errors="ignore"))
    inputs = pd.get_dummies(inputs, columns=["year"], drop_first=True) if "year" in inputs else inputs
    both = inputs.assign(y=frame.y).astype(float)
    if study.cluster in study.confounders:
        both -= both.groupby(frame[study.cluster]).transform("mean")
    model = sm.WLS(both.pop("y"), sm.add_constant(both), frame.get("finalwgt", 1.0))
    groups = (
        {"cov_type": "cluster", "cov_kwds": {"groups": pd.factorize(frame[study.cluster])[0]}} if study.cluster else {}
    )
    return model.fit(**groups or {"cov_type": "HC1"}, use_t=True).conf_int().loc["t"]


def _newcombe(study):
    from statsmodels.stats.proportion import confint_proportions_2indep

    control, treated = study.frame.groupby("t").y.agg(["sum", "size"]).to_numpy()
    return confint_proportions_2indep(*treated, *control, method="newcomb")


def _anderson_rubin(study):
    """The classical test, which takes the variances to be equal."""
    frame = study.frame
    both = frame[["y", "t"]] - frame[["y", "t"]].mean()
    between = both.groupby(frame[study.instrument]).transform("mean").to_numpy()
    within, count = both.to_numpy() - between, frame[study.instrument].nunique()
    spare = len(frame) - count
    form = between.T @ between / (count - 1) - stats.f.ppf(0.95, count - 1, spare) * within.T @ within / spare
    ends = np.roots([form[1, 1], -2 * form[0, 1], form[0, 0]])
    return (-np.inf, np.inf) if form[1, 1] <= 0 else np.sort(ends) if np.isreal(ends).all() else (np.nan, np.nan)


def _standard(study):
    if study.instrument:
        return "Anderson-Rubin", _anderson_rubin(study)
    return ("regression", _regression(study)) if study.confounders else ("Newcombe", _newcombe(study))


def coverage():
    rows = []
    for place, (name, make) in enumerate(KINDS.items()):
        if os.environ.get("KIND", "") not in name:
            continue
        studies = [
            make(np.random.default_rng([int(os.environ.get("FIRST_SEED", 2)), place, seed])) for seed in range(SEEDS)
        ]
        effects, standards = [study.effect() for study in studies], [_standard(study) for study in studies]
        row, truth = {"kind": name}, studies[0].truth
        for method, ends in (
            ("ours", [(one.low, one.high) for one in effects]),
            ("standard", [one[1] for one in standards]),
        ):
            low, high = np.array(ends, float).T
            row[f"{method}, covered %"] = 100 * np.mean((low <= truth) & (truth <= high))
            row[f"{method}, median width"] = float(np.nanmedian(high - low))
        rows.append(
            row
            | {
                "standard method": standards[0][0],
                "our median error": np.median([one.value for one in effects]) - truth,
            }
        )
    print_table(f"95% intervals over {SEEDS} seeds, through read_table", rows)


def levels():
    rows = []
    tracemalloc.start()
    for size in first([10_000, 100_000, 1_000_000]):
        study = stores(np.random.default_rng(0), size // 10, size)
        table = study.table()
        tracemalloc.reset_peak()
        found, seconds = timed(lambda table=table, study=study: engine.effect(table, study.graph, "t", "y"))
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        rows.append(
            {"rows": size, "levels": size // 10, "effect (true 1)": found.value, "CPU s": seconds, "peak MB": peak}
        )
    tracemalloc.stop()
    print_table("Absorbing a factor", rows)


if __name__ == "__main__":
    run_sections(coverage, levels)
