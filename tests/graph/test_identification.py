import pickle

import numpy as np
import pytest

from engine.errors import InputError
from engine.graph.dag import Graph
from engine.graph.designs import FrontDoorSets, Instrument
from engine.graph.formula import Formula
from engine.graph.id_algorithm import Hedge, interventional
from engine.graph.identification import identify

from .exact_models import BinaryModel, random_graph, subsets


def drawn(edges, confounded=""):
    return Graph([tuple(pair) for pair in edges.split()], [tuple(pair) for pair in confounded.split()])


def sets(text):
    return [frozenset(names) for names in text.split()]


PRIMER = drawn("BA BZ CZ CD AX ZX ZY DY XW WY")


def test_primer_figure_has_fifteen_sets_four_minimal_and_one_optimal():
    found = identify(PRIMER, "X", "Y")
    assert found.minimal_sets == sets("AZ BZ CZ DZ")
    assert found.optimal_set == {"D", "Z"}
    assert (found.adjustment.count().number, found.adjustment.count().exact) == (15, True)
    assert set(found.adjustment.page(0, 99)) == {extra | {"Z"} for extra in subsets("ABCD") if extra}
    assert found.formula.text == "P(Y | do(X)) = Σ_{D, Z} P(Y | D, X, Z) P(D, Z)"
    assert pickle.loads(pickle.dumps(found)).optimal_set == {"D", "Z"}


def test_joint_treatment():
    assert identify(PRIMER, ["D", "W"], "Y").minimal_sets == sets("Z CX")


def test_no_valid_set_differs_from_the_empty_set():
    plain, bow = identify(drawn("XY"), "X", "Y"), identify(drawn("XY", "XY"), "X", "Y")
    assert (plain.identified, plain.minimal_sets, plain.optimal_set) == (True, [frozenset()], frozenset())
    assert (bow.identified, bow.minimal_sets, bow.optimal_set, bow.formula) == (False, [], None, None)
    assert "Measuring the common cause of “X” and “Y” would identify it" in bow.obstacle.message
    assert identify(drawn("AX AY BX BY CX CY DX DY XY"), "X", "Y").minimal_sets == sets("ABCD")


@pytest.mark.parametrize(
    ("edges", "chosen", "kind", "variable"),
    [
        ("XM MY", "M", "mediator", "M"),
        ("XM MY MD", "D", "descendant", "D"),
        ("AX AM BM BY XY", "M", "collider", "M"),
        ("AX AM BM BY XY MD", "D", "collider", "D"),
        ("XY XC UC UY", "C", "collider", "C"),
        ("ZX ZY XY", "", "open path", None),
    ],
)
def test_a_failing_set_gets_its_reason(edges, chosen, kind, variable):
    check = identify(drawn(edges), "X", "Y").adjustment.check(list(chosen))
    assert [(problem.kind, problem.variable) for problem in check.problems] == [(kind, variable)]


def test_m_bias_is_undone_by_either_parent():
    adjustment = identify(drawn("AX AM BM BY XY"), "X", "Y").adjustment
    assert set(adjustment.page(0, 99)) == set(subsets("ABM")) - {frozenset("M")}


def test_biasing_paths_come_shortest_first():
    adjustment = identify(PRIMER, "X", "Y").adjustment
    assert adjustment.biasing_paths().paths[0].text == "X ← Z → Y"
    assert len(adjustment.biasing_paths().paths) == 3
    assert not adjustment.biasing_paths(most=2).complete
    assert [path.text for path in adjustment.biasing_paths("Z").paths] == ["X ← A ← B → Z ← C → D → Y"]
    (path,) = identify(drawn("ZX XY", "ZY"), "X", "Y").adjustment.biasing_paths().paths
    assert (path.text, path.edges, path.confounded) == ("X ← Z ↔ Y", (("Z", "X"),), (("Y", "Z"),))


def test_simpsons_table():
    formula = identify(drawn("SX SY XY"), "X", "Y").formula
    counts = np.array([[[36, 234], [6, 81]], [[25, 55], [71, 192]]])
    assert formula.evaluate(counts)[:, 1] == pytest.approx([0.778875, 0.832546], abs=1e-6)
    counts[0, 1] = 0
    assert np.isnan(formula.evaluate(counts)[1]).all()


def test_front_door_on_the_tar_table():
    found = identify(drawn("XZ ZY", "XY"), "X", "Y")
    assert (found.method, found.front_door) == ("front door", FrontDoorSets(frozenset("Z"), frozenset()))
    assert found.formula.text == "P(Y | do(X)) = Σ_{Z} [Σ_{X′} P(Y | X′, Z) P(X′)] P(Z | X)"
    counts = np.array([[[38, 1], [342, 19]], [[18, 323], [2, 57]]])
    assert found.formula.evaluate(counts)[:, 1] == pytest.approx([0.5025, 0.5475])
    assert identify(drawn("XZ ZY CX CZ CY", "XY"), "X", "Y").front_door == FrontDoorSets(frozenset("Z"), frozenset("C"))


def test_napkin():
    found = identify(drawn("WR RX XY", "WX WY"), "X", "Y")
    joint = np.zeros((2, 2, 2, 2))
    for a, b, r, x, y in np.ndindex(2, 2, 2, 2, 2):
        chances = [0.9 if r == a ^ b else 0.1, 0.8 if x == r & a else 0.2, 0.9 if y == x & b else 0.1]
        joint[r, a ^ b, x, y] += np.prod(chances) / 4
    assert joint[:, :, 1, 1].sum() / joint[:, :, 1].sum() == pytest.approx(127 / 350)
    assert (found.method, found.formula.variables) == ("formula", tuple("RWXY"))
    assert found.formula.evaluate(joint)[1, 1] == pytest.approx(0.5)
    assert found.formula.text.endswith("for any value of R")


def test_instruments():
    found = identify(drawn("ZX XY CZ CY DY", "XY"), "X", "Y")
    assert not found.identified
    assert found.instruments == (Instrument("Z", frozenset("CD"), frozenset("C")),)
    assert identify(drawn("ZX XY ZY", "XY"), "X", "Y").instruments == ()


def test_advice_names_what_to_measure():
    assert "Measuring “U” would" in identify(drawn("UX UY XY"), "X", "Y", unmeasured="U").obstacle.message
    assert "all of these" in identify(drawn("XM MY XY", "XM XY"), "X", "Y").obstacle.message


@pytest.mark.parametrize(("treatment", "outcome"), [("X", "X"), ("Q", "Y"), ([], "Y")])
def test_bad_questions_are_refused(treatment, outcome):
    with pytest.raises(InputError):
        identify(PRIMER, treatment, outcome)


def random_questions(count, hidden):
    rng = np.random.default_rng(0)
    for _ in range(count):
        graph = random_graph(rng, int(rng.integers(4, 7)), hidden=hidden)
        outcome = graph.order[-int(rng.integers(1, 3))]
        others = rng.permutation([name for name in graph.nodes if name != outcome]).tolist()
        treatments = others[: int(rng.integers(1, 3))]
        yield identify(graph, treatments, outcome, others[-1:] if rng.random() < 0.2 else ()), rng


def test_a_set_is_valid_exactly_when_adjusting_for_it_gives_the_true_effect():
    for found, rng in random_questions(120, hidden=0.12):
        model, ends = BinaryModel(found.graph, rng), [*found.treatments, found.outcome]
        truth, exact = model.joint(ends, do=found.treatments), set()
        for chosen in subsets(set(found.graph.nodes) - set(ends) - found.unmeasured):
            table = model.joint([*chosen, *ends]).reshape(2 ** len(chosen), -1, 2)
            adjusted = np.einsum("zxy,z->xy", table / table.sum(axis=2, keepdims=True), table.sum(axis=(1, 2)))
            is_exact = np.allclose(adjusted.ravel(), truth.ravel(), rtol=0, atol=1e-11)
            assert found.adjustment.check(chosen).valid == is_exact
            exact |= {chosen} if is_exact else set()
        backdoor = {chosen for chosen in exact if chosen <= found.adjustment.candidates}
        listed = [chosen for start in range(0, 18, 3) for chosen in found.adjustment.page(start, 3)]
        assert set(listed) == backdoor
        assert len(listed) == found.adjustment.count().number == len(backdoor)
        assert set(found.minimal_sets) == {chosen for chosen in exact if not any(other < chosen for other in exact)}
        assert found.optimal_set in exact if exact else found.optimal_set is None


def test_formulas_give_the_true_effect():
    methods = set()
    for found, rng in random_questions(400, hidden=0.25):
        methods.add(found.method)
        general = interventional(found.graph, set(found.treatments), {found.outcome})
        if not found.identified:
            assert found.front_door is None
            assert isinstance(general, Hedge) or found.unmeasured
            continue
        model = BinaryModel(found.graph, rng)
        truth = model.joint([*found.treatments, found.outcome], do=found.treatments)
        assert found.unmeasured.isdisjoint(found.formula.variables)
        for formula in found.formula, Formula(general, found.treatments, (found.outcome,)):
            assert formula.evaluate(model.joint(formula.variables)) == pytest.approx(truth)
    assert methods == {"adjustment", "front door", "formula", None}


def test_one_treatment_is_identified_unless_hidden_causes_tie_it_to_a_child():
    """Tian and Pearl's (2002) condition for the effect on all other variables, which shares no code with ours."""
    rng = np.random.default_rng(1)
    for _ in range(100):
        graph = random_graph(rng, 6)
        treatment, tied = graph.order[1], {graph.order[1]}
        for _ in graph.nodes:
            tied = tied.union(*(pair for pair in graph.confounded if tied.intersection(pair)))
        general = interventional(graph, {treatment}, set(graph.nodes) - {treatment})
        assert isinstance(general, Hedge) == bool(tied.intersection(graph.children(treatment)))


def test_astronomical_numbers_of_sets_are_counted_and_paged():
    chains = [edge for k in range(3) for edge in [(f"a{k}", "X"), (f"a{k}", f"b{k}"), (f"b{k}", "Y")]]
    adjustment = identify(Graph([("X", "Y"), *chains, *((f"c{k}", "Y") for k in range(190))]), "X", "Y").adjustment
    assert (adjustment.count().number, adjustment.count().exact) == (27 * 2**190, True)
    assert [adjustment.check(chosen).valid for chosen in adjustment.page(27 * 2**190 - 2, 5)] == [True, True]


def test_capped_lists_say_so():
    chains = [edge for k in range(40) for edge in [(f"a{k}", "X"), (f"a{k}", f"b{k}"), (f"b{k}", "Y")]]
    found = identify(Graph([("X", "Y"), *chains]), "X", "Y")
    assert (len(found.minimal_sets), found.all_minimal_sets_listed) == (500, False)
    assert not found.adjustment.count().exact
    assert 0 < found.adjustment.count().number < 3**40
