import pickle

import numpy as np
import pandas as pd
import pytest

from engine import Graph, InputError, Knowledge, discover, stability
from engine.discovery import tuning
from engine.discovery.search import problem
from engine.discovery.search.hints import Hints
from engine.discovery.search.scores import Scores
from engine.table.table import as_table
from tests.discovery.graph_simulator import shd, simulate
from tests.queries.doubt_worlds import World


def normals(count, rows=600, seed=0):
    return np.random.default_rng(seed).normal(size=(count, rows))


def links(graph):
    return {frozenset(edge) for edge in graph.edges}


def gaussian_chain():
    x, a, b = normals(3)
    return pd.DataFrame({"x": x, "y": x + a, "z": x + a + b})


def curved_chain(rows=600):
    x, a, b = normals(3, rows)
    y = np.sin(2 * x) + 0.3 * a
    return pd.DataFrame({"x": x, "y": y, "z": y**2 + 0.2 * b})


CHAIN = (("x", "y"), ("y", "z"))


@pytest.mark.parametrize("family", ["additive", "linear", "location_scale", "interacting", "mixed"])
def test_each_family_is_recovered(family):
    frame, truth = simulate(family, columns=6, seed=500)
    found = discover(frame)
    assert len(links(found.graph) ^ links(truth)) <= 1
    assert {edge for edge in found.graph.edges if edge[::-1] in truth.edges} <= set(found.unsure)
    assert len(found.unsure) < len(truth.edges) / 2


def test_the_tutorial_graph_is_found(reference):
    found = discover(pd.read_csv(reference / "notebook" / "four_variables.csv"))
    assert set(found.graph.edges) == {("X", "W"), ("X", "Y"), ("W", "Z"), ("Y", "Z")}


def test_noise_gives_at_most_one_edge():
    found = discover(pd.DataFrame(normals(25, 1000).T))
    assert len(found.graph.edges) <= 1
    assert len(found.graph.nodes) == 25
    assert not found.possibly_confounded


def test_causes_that_act_only_together_are_found():
    random = np.random.default_rng(0)
    a, b, c = random.integers(2, size=(3, 600))
    frame = pd.DataFrame({"a": a, "b": b, "c": c, "y": (a ^ b) + 0.3 * random.normal(size=600)})
    assert discover(frame).graph.edges == (("a", "y"), ("b", "y"))


def test_a_cause_of_the_spread_alone_is_found():
    x, noise = normals(2)
    assert discover(pd.DataFrame({"x": x, "y": np.exp(0.7 * x) * noise})).graph.edges == (("x", "y"),)


def test_a_cause_that_spares_the_most_precise_rows_is_found():
    online, extra = np.random.default_rng(0).random((2, 600)) < [[0.7], [0.5]]
    plan = np.where(online, np.where(extra, "with", "without"), "offline")
    price = 50 * online + 10 * online * extra + normals(1)[0] * np.where(online, 8, 0.1)
    scores = Scores([as_table(pd.DataFrame({"v": v})).column("v") for v in (price, online, plan)], 0, 0)
    assert Hints(scores).changes(0, 0b010).likely & 0b100


def test_outliers_and_rounding_are_ordinary():
    frame = curved_chain().round(1)
    frame.loc[[3, 4], "z"] = 1e4, -300
    frame.loc[5, "y"] = 500
    assert discover(frame).graph.edges == CHAIN


def test_a_nearly_exact_relation_adds_no_edges():
    x, a, b = normals(3)
    frame = pd.DataFrame({"x": x, "y": x**2 + 1e-3 * a, "z": np.sin(2 * x) + 0.3 * b})
    assert discover(frame).graph.edges == (("x", "y"), ("x", "z"))


@pytest.mark.parametrize(("sign", "rows"), [(1, None), (1, 100), (-1, 100)])
def test_an_exact_one_to_one_relation_has_no_direction(sign, rows):
    x = normals(1)[0][:rows]
    found = discover(pd.DataFrame({"x": x, "y": sign * np.exp(x)}))
    assert len(found.unsure) == 1


def test_a_linear_gaussian_chain_is_unsure():
    found = discover(gaussian_chain())
    assert links(found.graph) == links(Graph(CHAIN))
    assert found.unsure == found.graph.edges


def test_a_linear_gaussian_collider_and_what_follows_are_sure():
    a, b, c, d = normals(4)
    found = discover(pd.DataFrame({"a": a, "b": b, "c": a + b + c, "d": a + b + c + d}))
    assert (found.graph.edges, found.unsure) == ((("a", "c"), ("b", "c"), ("c", "d")), ())


def test_a_discrete_chain_is_unsure():
    random = np.random.default_rng(0)
    x = random.choice(list("abc"), 600)
    y = np.where(random.random(600) < 0.6, x, random.choice(list("abc"), 600))
    z = np.where(random.random(600) < 0.6, y, "a")
    found = discover(pd.DataFrame({"x": x, "y": y, "z": z}))
    assert links(found.graph) == links(Graph(CHAIN))
    assert found.unsure == found.graph.edges


def test_a_curved_chain_is_sure_and_unconfounded():
    found = discover(curved_chain())
    assert (found.graph.edges, found.unsure, found.possibly_confounded) == (CHAIN, (), ())
    assert pickle.loads(pickle.dumps(found)) == found


def test_a_hidden_cause_is_hinted_at():
    hidden, a, b, other = normals(4)
    found = discover(pd.DataFrame({"a": np.sin(2 * hidden) + 0.3 * a, "b": hidden**2 + 0.3 * b, "other": other}))
    assert found.possibly_confounded == (("a", "b"),)
    assert found.unsure == found.graph.edges


def test_siblings_that_share_noise_are_not_joined():
    lamp, left, right, flicker, a, b = normals(6, 1500)
    frame = pd.DataFrame({"lamp": lamp, "left": left, "right": right})
    frame["a"], frame["b"] = 3 * lamp + left + 0.5 * flicker + a, 3 * lamp + right + 0.5 * flicker + b
    found = discover(frame)
    assert set(found.graph.edges) == {("lamp", "a"), ("lamp", "b"), ("left", "a"), ("right", "b")}
    assert found.possibly_confounded == (("a", "b"),)


def skewed(count, rows=1500):
    return np.random.default_rng(0).exponential(size=(count, rows))


def confounded(effect):
    hidden, p, q, a, b = skewed(5)
    x = p + q + hidden + a
    return pd.DataFrame({"p": p, "q": q, "x": x, "y": effect * x + hidden + b})


@pytest.mark.parametrize("effect", [0, 1])
def test_a_skewed_hidden_cause_joins_a_pair_instead_of_an_edge_or_as_well(effect):
    found = discover(confounded(effect), Knowledge(before=[("x", "y")]))
    assert set(found.graph.edges) == {("p", "x"), ("q", "x"), *[("x", "y")] * effect}
    assert found.possibly_confounded == found.graph.possibly_confounded == (("x", "y"),)


def test_an_edge_beside_a_hidden_cause_is_unsure_or_right():
    found = discover(confounded(1))
    assert found.possibly_confounded == (("x", "y"),)
    assert frozenset("xy") in links(found.graph)
    assert set(found.graph.edges) - set(found.unsure) <= {("p", "x"), ("q", "x"), ("x", "y")}


@pytest.mark.parametrize("effect", [0, 1])
def test_skewed_noise_tells_whether_a_pair_without_other_causes_has_an_edge_too(effect):
    hidden, a, b = skewed(3, 3000)
    found = discover(pd.DataFrame({"x": hidden + a, "y": effect * (hidden + a) + 1.5 * hidden + b}))
    assert (found.graph.edges, found.possibly_confounded) == ((("x", "y"),) * effect, (("x", "y"),))
    # The two slopes lift only the hidden cause's doubt, and the score alone cannot tell this direction.
    assert found.unsure == found.graph.edges


def test_skewed_noise_can_vouch_for_an_edge_beside_a_hidden_cause():
    vouched = []
    for world in (World("skewed", 2, seed) for seed in range(4)):
        found = discover(world.frame)
        sure, pairs = set(found.graph.edges) - set(found.unsure), set(map(frozenset, found.possibly_confounded))
        vouched += [edge in world.graph.edges for edge in sure if frozenset(edge) in pairs]
    assert vouched and all(vouched)


def test_skewed_lines_without_a_hidden_cause_show_none():
    x, a, b = skewed(3)
    found = discover(pd.DataFrame({"x": x, "y": x + a, "z": x + a + b}))
    assert (found.graph.edges, found.unsure, found.possibly_confounded) == (CHAIN, (), ())


def test_with_normal_noise_a_hidden_cause_of_two_columns_is_an_unsure_edge():
    hidden, a, b = normals(3)
    found = discover(pd.DataFrame({"a": hidden + a, "b": hidden + b}))
    assert (len(found.unsure), found.possibly_confounded) == (1, ())


@pytest.mark.parametrize("sign", [1, -1])
def test_an_effect_that_piles_up_at_one_end_is_not_taken_for_a_cause(sign):
    income, limit, noise, size = normals(4, 1000)
    limit = income + limit
    is_owed = limit - income / 2 + noise / 2 > 0
    balance = sign * is_owed * np.exp(1 + (limit - income + size) / 4)
    found = discover(pd.DataFrame({"income": income, "limit": limit, "balance": balance}))
    assert set(found.graph.parents("balance")) == {"income", "limit"}


def test_a_pile_and_the_rest_add_up_to_a_density():
    on, size = np.random.default_rng(0).uniform(size=2000) < 0.3, 10 + normals(1, 2000)[0]
    scores = Scores([as_table(pd.DataFrame({"y": np.where(on, 0, size)})).column("y")], 0, 0)
    logs = scores.local_score(0, 0).logs
    assert np.exp(logs[on]) == pytest.approx(0.3, abs=0.02)
    assert logs[~on].mean() == pytest.approx(np.log(0.7) - np.log(2 * np.pi * np.e) / 2, abs=0.05)


def test_where_most_directions_are_guesses_a_slight_lead_in_shape_is_not_sure():
    a, b, *noise = normals(9, 4000)
    x, y = np.random.default_rng(1).gamma(4, size=(2, 4000)) / 2
    shaped = pd.DataFrame({"x": x, "y": x + y})
    assert discover(shaped).unsure == ()
    guesses = {f"link {count}": np.sum(noise[: count + 1], axis=0) for count in range(5)}
    found = discover(shaped.assign(a=a, b=b, both=a + b + noise[-1], **guesses))
    assert ("x", "y") in found.unsure
    assert set(found.graph.edges) - set(found.unsure) == {("a", "both"), ("b", "both")}


def test_a_collider_is_sure_without_time_to_test_it_and_a_chain_is_not(monkeypatch):
    monkeypatch.setattr(tuning, "DOUBTING_SHARE", -1)
    a, b, *noise = normals(4)
    found = discover(pd.DataFrame({"a": a, "b": b, "both": a + b + noise[0], "next": a + b + noise[0] + noise[1]}))
    assert found.unsure == (("both", "next"),) and len(found.graph.edges) == 3


def test_a_sensor_does_not_stand_in_for_its_settings():
    red, green, blue = np.random.default_rng(1).random((3, 800))
    flicker, a, b = 0.02 * normals(3, 800)
    frame = pd.DataFrame({"red": red, "green": green, "blue": blue})
    frame["a"], frame["b"] = red + green + blue + flicker + a, 2 * red + green + 0.4 * blue + flicker + b
    found = discover(frame)
    assert set(found.graph.edges) == {(lamp, sensor) for lamp in ("red", "green", "blue") for sensor in "ab"}
    assert found.possibly_confounded == (("a", "b"),)
    stable = stability(frame, resamples=4)
    assert (stable.share("green", "b"), stable.linked("a", "b")) == (1, 0)


def test_a_close_call_points_to_the_column_with_more_values_and_stays_unsure():
    x, noise = normals(2)
    for coarse, fine in ["ab", "ba"]:
        found = discover(pd.DataFrame({coarse: np.round(5 * x), fine: x + 2 * noise}))
        assert found.graph.edges == found.unsure == ((coarse, fine),)


@pytest.mark.parametrize("family", ["gaussian", "mixed"])
def test_units_names_and_order_do_not_matter(family):
    frame, _ = simulate(family, columns=6, rows=300, seed=501)
    changed = frame.sample(frac=1, random_state=1).iloc[:, ::-1]
    for name in frame.select_dtypes(float):
        changed[name] = 1000 * changed[name] + 32
    aliases = {name: f"{99 - place} <b>a->b</b>" for place, name in enumerate(frame)}
    found, again = discover(frame), discover(changed.rename(columns=aliases))
    assert {(aliases[a], aliases[b]) for a, b in found.graph.edges} == set(again.graph.edges)
    assert {(aliases[a], aliases[b]) for a, b in found.unsure} == set(again.unsure)


def test_density_gives_fewer_or_more_edges():
    causes = normals(9, 1000)
    frame = pd.DataFrame(causes[:8].T).assign(y=np.linspace(0.06, 0.25, 8) @ causes[:8] + causes[8])
    fewer, usual, more = (len(discover(frame, density=density).graph.edges) for density in (-2, 0, 2))
    assert fewer < usual < more


def test_redundant_columns_are_named_and_set_aside():
    a, b, c = normals(3)
    level = np.random.default_rng(1).integers(3, size=600)
    frame = pd.DataFrame({"a": a, "b": b, "c": c, "constant": 1.0, "copy of c": c, "total": a + b})
    found = discover(frame.assign(**{f"is {k}": (level == k).astype(int) for k in range(3)}))
    aside = {entry.name for entry in found.set_aside}
    assert len(aside) == 4
    assert {"constant", "copy of c", "total"} < aside
    assert aside.isdisjoint(found.graph.nodes)
    assert all(f"“{entry.name}”" in entry.reason for entry in found.set_aside)


def test_text_ordinal_and_numeric_columns_are_one_node_each():
    a, b = normals(2)
    region = np.random.default_rng(1).integers(4, size=600)
    income = np.array([0, 3, -2, 1])[region] + a
    frame = pd.DataFrame({"region": np.array(list("NESW"))[region], "income": income})
    found = discover(frame.assign(rating=np.digitize(income + b, [-1, 0, 2])))
    assert links(found.graph) == links(Graph([("region", "income"), ("income", "rating")]))


def test_scattered_gaps_do_not_discard_the_table():
    frame, truth = simulate("additive", columns=20, rows=600, seed=502)
    found = discover(frame.mask(np.random.default_rng(0).random(frame.shape) < 0.1))
    assert found.rows_used == 600
    assert shd(found.graph, truth) <= 3
    assert "missing" in found.notes[0]


def test_a_sample_of_a_long_table_is_stated(monkeypatch):
    monkeypatch.setattr(problem, "MOST_ROWS", 2500)
    found = discover(curved_chain(4000))
    assert (found.graph.edges, found.rows_used) == (CHAIN, 2500)
    assert "2,500 of the 4,000 rows" in found.notes[0]


def test_forbidding_an_absent_edge_invents_no_collider():
    found = discover(gaussian_chain(), Knowledge(forbidden=[("x", "z"), ("z", "x")]))
    assert links(found.graph) == links(Graph(CHAIN))
    assert len(found.graph.parents("y")) < 2
    assert not found.conflicts


def test_a_required_edge_between_independent_columns_holds_and_is_disputed():
    found = discover(pd.DataFrame(normals(3).T, columns=list("abc")), Knowledge(required=[("a", "b")]))
    assert (found.graph.edges, found.unsure) == ((("a", "b"),), ())
    assert [conflict.edge for conflict in found.conflicts] == [("a", "b")]


@pytest.mark.parametrize(
    "knowledge",
    [
        Knowledge(tiers=[["y"], ["x"]]),
        Knowledge(forbidden=[("x", "y")]),
        Knowledge(no_cause=["y"]),
        Knowledge(no_effect=["x"]),
        Knowledge(required=[("y", "x")]),
    ],
)
def test_knowledge_holds_against_the_data_and_says_so(knowledge):
    found = discover(curved_chain(), knowledge)
    assert all(knowledge.allows(*edge) for edge in found.graph.edges)
    assert ("y", "x") in found.graph.edges
    assert [set(conflict.edge) for conflict in found.conflicts] == [{"x", "y"}]


def test_tiers_hold_through_a_variable_in_no_tier():
    assert "z" not in discover(curved_chain(), Knowledge(tiers=[["z"], ["x"]])).graph.descendants("x")


def test_knowledge_settles_what_the_data_cannot():
    found = discover(gaussian_chain(), Knowledge(no_cause=["x"]))
    assert (found.graph.edges, found.unsure, found.conflicts) == (CHAIN, (), ())


def test_progress_rises_to_one_and_can_cancel():
    reports = []
    discover(curved_chain(), progress=reports.append)
    assert reports == sorted(reports)
    assert reports[0] < 0.5
    assert reports[-1] == 1
    assert (reports[0].edges, set(reports[-2].edges)) == ((), set(CHAIN))
    with pytest.raises(ZeroDivisionError):
        discover(curved_chain(), progress=lambda done: 1 / 0)


def test_progress_shows_no_edge_that_the_knowledge_forbids():
    x, a, b = normals(3)
    frame = pd.DataFrame({"x": x, "y": x**2 + 0.3 * a, "z": x**2 + 0.3 * a + b})
    knowledge, reports = Knowledge(tiers=[["z"], ["y"], ["x"]]), []
    assert discover(frame, knowledge, progress=reports.append).conflicts
    shown = {edge for report in reports[:-1] for edge in report.edges}
    assert shown
    assert all(knowledge.allows(*edge) for edge in shown)


@pytest.mark.parametrize(
    ("rows", "arguments", "named"),
    [
        (5, {}, "at least 10 rows"),
        (99, {"columns": ["x"]}, "two columns"),
        (99, {"columns": ["x", "w"]}, "“w”"),
        (99, {"knowledge": Knowledge(no_cause=["w"])}, "“w”"),
        (99, {"columns": ["x", "y"], "knowledge": Knowledge(required=[("y", "z")])}, "“z” is in a required edge"),
        (99, {"density": 9}, "density"),
    ],
)
def test_bad_input_is_refused_in_words(rows, arguments, named):
    with pytest.raises(InputError, match=named):
        discover(curved_chain(rows), **arguments)
