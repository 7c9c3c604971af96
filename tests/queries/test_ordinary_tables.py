"""Default settings give the right answer on repeated units, many levels, weights, rare events and slips."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as formulas
from scipy.special import expit

import engine
from benchmarks.effect_simulations import confounded_graph

from . import ordinary_tables as kinds
from .mediation_cases import CASES, CONFOUNDED, written_out
from .test_mediation import near

PAIR = engine.Graph([("t", "y")])


def seeded(seed=0):
    return np.random.default_rng(seed)


def width(estimate):
    return estimate.high - estimate.low


@pytest.mark.parametrize("kind", kinds.KINDS)
def test_each_kind_is_answered_within_its_error(kind):
    study = kinds.KINDS[kind](seeded())
    assert near(study.effect(), study.truth)


@pytest.mark.parametrize("make", [kinds.stores, kinds.subjects, kinds.panel, kinds.judges])
def test_intervals_cover(make):
    studies = [make(seeded(seed)) for seed in range(30)]
    assert sum((found := study.effect()).low < study.truth < found.high for study in studies) >= 26


def test_a_panel_gives_the_two_way_fixed_effects_slope():
    study = kinds.panel(seeded(1))
    fit = formulas.ols("y ~ t + C(state) + C(year)", study.frame).fit()
    found = engine.shift_effect(study.table(), study.graph, "t", "y", by=1)
    assert found.value == pytest.approx(fit.params["t"])


def test_effects_that_vary_by_store_average_over_all_stores():
    study = kinds.stores(seeded(), 1000, 40_000, varying=1)
    slope = formulas.ols(
        "y ~ t + x", study.frame[["t", "x", "y"]] - study.frame.groupby("store").transform("mean")
    ).fit()
    assert slope.params["t"] < 0.8
    assert study.effect().value == pytest.approx(1, abs=0.12)


@pytest.mark.parametrize("in_periods", [False, True])
@pytest.mark.parametrize("changing", [1, 3])
def test_intervals_cover_when_few_states_change_their_treatment(changing, in_periods):
    state, year = np.divmod(np.arange(400), 10)
    causes = ["state", "year"] if in_periods else ["state"]
    graph = engine.Graph([("t", "y"), *((cause, end) for cause in causes for end in "ty")])

    def estimate(random):
        t = 1 * np.where(state < changing, year >= 5 if in_periods else random.permutation(10)[year] < 4, state % 2)
        noise = random.normal(size=(40, 10))
        y = t + random.normal(size=40)[state] + (noise.cumsum(axis=1) if in_periods else noise).ravel()
        frame = pd.DataFrame({"state": [f"S{one}" for one in state], "year": 2000 + year, "t": t, "y": y})
        return engine.effect(frame, graph, "t", "y", approach=engine.Approach(cluster="state"))

    found = [estimate(seeded(seed)) for seed in range(40)]
    assert sum(one.low < 1 < one.high for one in found) >= 35
    assert np.median([width(one) for one in found]) < 7 * np.std([one.value for one in found])


def test_treatments_that_no_store_links_are_refused():
    store, random = np.repeat(np.arange(80), 10), seeded()
    arm = random.integers(0, 2, 800) + 2 * (store % 2)
    frame = pd.DataFrame(
        {"store": [f"S{one}" for one in store], "t": np.array([*"abcd"])[arm], "y": random.normal(arm)}
    )
    graph = engine.Graph([("store", "t"), ("store", "y"), ("t", "y")])
    with pytest.raises(engine.InputError, match="never link some values of “t”"):
        engine.effect(frame, graph, "t", "y", "c", "a")


def test_a_treatment_that_a_factor_settles_is_refused():
    study = kinds.stores(seeded())
    frame = study.frame.assign(t=study.frame.store.str.endswith("1"))
    with pytest.raises(engine.InputError, match="does not vary among rows with the same “store”"):
        replace(study, frame=frame).effect()


@pytest.mark.parametrize("count", [100, 1000])
def test_mediation_paths_and_subgroups_adjust_for_every_store(count):
    random = seeded()
    frame = kinds.stores(random, count, 4000).frame
    own = frame.groupby("store").y.transform("mean")
    frame["m"] = frame.t + own + random.normal(size=4000)
    frame["y"] = frame.t * (1 + (frame.x > 0)) + frame.m + 3 * own + random.normal(size=4000)
    edges = [("t", "m"), ("m", "y"), ("t", "y"), *((name, end) for name in ("store", "x") for end in "tmy")]
    asked = frame, engine.Graph(edges), "t", "y"
    report = engine.mediation(*asked)
    assert [
        near(report.natural_indirect, 1),
        near(report.natural_direct, 1.5),
        width(report.natural_indirect) < 0.5,
    ] == [True] * 3
    assert engine.path_effect(*asked, [["t", "m", "y"]]).value == pytest.approx(report.natural_indirect.value)
    groups = engine.subgroup_effects(*asked, "x").groups
    assert near(groups[0].effect, 2)
    assert near(groups[-1].effect, 3)
    assert engine.overlap(*asked).balance.after.abs().max() < 1e-6


@pytest.mark.parametrize("cluster", ["judge", "court"])
@pytest.mark.parametrize("strength", [0.1, 0.6])
def test_judges_that_lie_within_clusters_bring_no_confounding(cluster, strength):
    graph = engine.Graph([("judge", "t"), ("t", "y"), ("court", "judge"), ("court", "y")], [("t", "y")])
    graph = graph if cluster == "court" else graph.subgraph(["judge", "t", "y"])

    def estimate(random):
        judge, (hidden, first, second) = random.integers(0, 90, 3000), random.normal(size=(3, 3000))
        t = strength * random.normal(size=90)[judge] + hidden + first
        names = {"judge": [f"J{one}" for one in judge], "court": [f"C{one // 3}" for one in judge]}
        frame = pd.DataFrame({**names, "t": t, "y": t + 2 * hidden + second})
        return engine.effect(frame, graph, "t", "y", approach=engine.Approach(cluster=cluster))

    found = [estimate(seeded(seed)) for seed in range(10)]
    assert sum(one.low < 1 < one.high for one in found) >= 9
    assert strength < 0.5 or np.mean([one.value for one in found]) == pytest.approx(1, abs=0.07)


def test_an_instrument_allows_for_censored_outcomes_that_are_not_normal():
    random = seeded()
    z, hidden = random.integers(0, 2, 20_000), random.normal(size=20_000)
    t = 2 * z + hidden + random.normal(size=20_000)
    y = ["<21.5" if one < 21.5 else f"{one:.3f}" for one in 20 + t + hidden + random.exponential(2, 20_000)]
    table = engine.read_table(pd.DataFrame({"z": z, "t": t, "y": y}).to_csv(index=False).encode())
    found = engine.effect(table, engine.Graph([("z", "t"), ("t", "y")], [("t", "y")]), "t", "y")
    assert found.low < 1 < found.high and width(found) < 1


def test_the_instrument_is_never_the_cluster():
    study = kinds.judges(seeded(), 0.6)
    assert replace(study, roles=engine.Roles(unit="judge")).effect() == replace(study, roles=engine.Roles()).effect()


def test_a_unit_of_several_columns_is_one_cluster():
    study = kinds.subjects(seeded())
    frame = study.frame.assign(stratum=study.frame.subject_id // 2, psu=study.frame.subject_id % 2)
    nested = replace(study, frame=frame, roles=engine.Roles(unit=("stratum", "psu"))).effect()
    assert nested.low == pytest.approx(study.effect().low)
    assert width(nested) > 1.4 * width(replace(study, roles=engine.Roles()).effect())


def test_rows_without_a_unit_stay():
    study = kinds.subjects(seeded(), text=True)
    found = replace(
        study, frame=study.frame.assign(subject_id=study.frame.subject_id.mask(study.frame.index < 10))
    ).effect()
    assert (found.rows_used, found.assumptions[2]) == (400, "The 88 groups of rows by subject_id are independent.")


def test_a_likely_code_gets_both_readings():
    study = kinds.plain(seeded(), 600)
    assert study.effect().without_codes is None
    coded = (study.frame.t == 1) & (study.frame.index % 15 == 0)
    found = replace(study, frame=study.frame.assign(y=(study.frame.y + 10).mask(coded, 99))).effect()
    assert found.value > 3
    assert near(found.without_codes, 1)
    assert found.cautions[0].startswith("99 in “y” may be a code")


def test_weights_count_as_repeated_rows_in_any_scale():
    random = seeded()
    cells = pd.DataFrame(random.integers(2, size=(600, 4)), columns=list("atmy"))
    cells["w"] = 1 + 3 * cells.t * cells.y + 2 * cells.a * cells.m
    graph, whole = CONFOUNDED.subgraph(list("atmy")), cells.loc[cells.index.repeat(cells.w)]

    def figures(data):
        report, causes = engine.mediation(data, graph, "t", "y"), engine.causation(data, graph, "t", "y")
        treated, crude = (
            engine.effect(data, graph, "t", "y", among="treated"),
            engine.simpler_estimates(data, graph, "t", "y"),
        )
        return [
            report.total.value,
            report.natural_indirect.value,
            treated.value,
            causes.both.upper,
            next(iter(crude.values())).value,
        ]

    for scale in 1, 1e-9:
        weighted = engine.prepare(cells.assign(w=scale * cells.w), engine.Preparation(roles=engine.Roles(weight="w")))
        assert figures(weighted) == pytest.approx(figures(whole.drop(columns="w")))


@pytest.mark.parametrize(
    ("counts", "expected"),
    [({(1, 0): 30, (0, 1): 30, (0, 0): 940}, (-0.044, 0.083)), ({(1, 1): 5, (0, 0): 5}, (0.386, 1))],
)
def test_few_events_give_newcombes_interval(counts, expected):
    found = engine.effect(written_out(counts, "ty"), PAIR, "t", "y")
    assert (found.low, found.high) == pytest.approx(expected, abs=0.002)


def test_a_wild_cell_is_pointed_out_and_left_out():
    study = kinds.wild_cell(seeded())
    found = study.effect()
    assert "“x”: 54321 in row 18" in found.cautions[0]
    assert found.value == pytest.approx(replace(study, frame=study.frame.drop(17)).effect().value, abs=0.05)


def test_an_outlier_that_holds_most_of_the_outcomes_variance_is_named_and_counted():
    frame = pd.DataFrame({"t": np.arange(140) % 2, "y": seeded().normal(50, 9, 140)})
    assert engine.effect(frame, PAIR, "t", "y").cautions == ()
    frame.loc[19, "y"] = 326.5
    found = engine.effect(frame, PAIR, "t", "y")
    share = (326.5 - frame.y.mean()) ** 2 / (140 * frame.y.var(ddof=0))
    assert f"in row 20, holds {share:.0%} of the variance" in found.cautions[0]
    assert found.value == pytest.approx(frame.y[1::2].mean() - frame.y[::2].mean())


def test_no_number_lies_beyond_what_the_outcome_can_be():
    for seed in range(8):
        random = seeded(seed)
        score = random.uniform(-1, 1, 1500)
        frame = pd.DataFrame(
            {"score": score, "t": 1 * (score < 0), "y": random.binomial(2, expit(1 + np.sin(4 * score))) / 2}
        )
        found = engine.effect(frame, confounded_graph(frame), "t", "y")
        assert found.poor_overlap
        assert -1 <= found.low <= found.value <= found.high <= 1
        assert all(0 <= mean.low <= mean.value <= mean.high <= 1 for mean in found.means)


def test_tiny_units_change_no_interval():
    rows = CASES["continuous treatment, curves"].rows(400, 0)
    usual = engine.mediation(rows, CONFOUNDED, "t", "y")
    tiny = engine.mediation(rows * 1e-12, CONFOUNDED, "t", "y", treated=1e-12)
    for name in "total", "natural_indirect", "controlled_direct":
        first, second = getattr(usual, name), getattr(tiny, name)
        assert (1e12 * second.low, 1e12 * second.high) == pytest.approx((first.low, first.high), rel=1e-5)


def test_published_panel_and_cutoff(reference):
    beer = engine.read_table(reference / "studies" / "beer_tax.csv")
    graph = confounded_graph(beer.frame[["state", "year", "beertax", "deaths_per_10k"]], "beertax", "deaths_per_10k")
    found = engine.shift_effect(
        beer, graph, "beertax", "deaths_per_10k", by=1, approach=engine.Approach(cluster="state")
    )
    assert found.value == pytest.approx(-0.64, abs=0.005)
    transfers = engine.read_table(reference / "studies" / "transfers.csv")
    graph = confounded_graph(
        transfers.frame[["Income_Centered", "Participation", "Support"]], "Participation", "Support"
    )
    found = engine.effect(transfers, graph, "Participation", "Support")
    assert -1 <= found.low < found.value < found.high <= 1
