import numpy as np
import pandas as pd
import pytest

from engine import Condition, InputError, Preparation, Roles, prepare, read_table
from engine.table.table import as_table

from .samples import as_csv


def visits(name, labels=None, groups=80, each=5):
    random = np.random.default_rng(0)
    who = np.arange(groups).repeat(each)
    x, y = (random.normal(size=groups)[who] + random.normal(size=len(who)) for _ in range(2))
    frame = pd.DataFrame({"x": x, "y": y, name: who + 1 if labels is None else [labels.format(each) for each in who]})
    return frame.sample(frac=1, random_state=0)


def both(frame):
    return as_table(frame), read_table(as_csv(frame).encode())


@pytest.mark.parametrize(
    ("name", "labels", "groups"),
    [
        ("store_id", None, 100),
        ("Subject", None, 20),
        ("school", None, 25),
        ("state", "{} land", 48),
        ("patientID", "{}x", 80),
        ("who", "P{}", 1001),
        ("Filiale", None, 80),
        ("g", None, 3000),
    ],
)
def test_a_repeating_identifier_is_the_unit_and_has_levels(name, labels, groups):
    for table in both(visits(name, labels, groups)):
        assert table.roles == Roles(unit=name)
        assert f"“{name}” are taken to belong together, in {groups:,} groups" in " ".join(table.notes)
        assert (table.column(name).kind, len(table.column(name).levels)) == ("nominal", groups)
        assert np.bincount(table.units()).tolist() == [5] * groups


@pytest.mark.parametrize("name", ["age", "year", "dose", "x1", "temperature"])
def test_an_amount_that_repeats_is_no_unit(name):
    random = np.random.default_rng(1)
    amount = np.arange(40).repeat(25)
    for shape in (amount, (amount - 20) ** 2 / 10, 5 * np.sin(amount / 3), 9 * (amount > 17), 0):
        table = as_table(pd.DataFrame({name: amount, "y": shape + random.normal(size=len(amount))}))
        assert (table.roles, table.kinds[name]) == (Roles(), "continuous")


@pytest.mark.parametrize("lowest", [1, 4])
def test_a_measurement_whose_extremes_are_rare_is_no_unit(lowest):
    random = np.random.default_rng(0)
    steps = random.triangular(0, 30, 60, 4000).astype(int)
    # Days of one humidity come in spells, so other columns jump about between neighbouring values.
    frame = pd.DataFrame({"low_humidity": steps - steps.min() + lowest, "wind": random.normal(size=60)[steps]})
    table = as_table(frame.assign(wind=frame["wind"] + random.normal(size=4000)))
    assert (table.roles, table.kinds["low_humidity"]) == (Roles(), "continuous")


@pytest.mark.parametrize("lowest", [1, 7, 101])
def test_numbered_groups_may_be_uneven_and_start_anywhere(lowest):
    frame = visits("tree", groups=60, each=20)
    kept = frame.groupby("tree").cumcount() < np.random.default_rng(0).integers(2, 21, 61)[frame["tree"]]
    assert as_table(frame[kept].assign(tree=lambda own: own["tree"] + lowest - 1)).roles.unit == "tree"


def test_a_subject_with_a_letter_is_not_missing():
    frame = visits("subject").astype({"subject": str}).replace({"subject": {"7": "6a", "8": "6b"}})
    table = read_table(as_csv(frame).encode())
    assert table.roles.unit == "subject" and table.frame["subject"].tolist() == frame["subject"].tolist()


@pytest.mark.parametrize(
    ("name", "labels"), [("occupation", "o{}"), ("category_id", None), ("dish", "{} soup"), ("week", "W{}")]
)
def test_a_category_is_no_unit(name, labels):
    assert as_table(visits(name, labels)).roles == Roles()


def test_few_or_lopsided_groups_are_only_offered():
    few = as_table(visits("clinic_id", groups=19))
    lopsided = as_table(
        visits("country", "{} land").assign(country=lambda frame: frame.country.mask(frame.x < 1, "home"))
    )
    for table, name in ((few, "clinic_id"), (lopsided, "country")):
        assert table.roles == Roles()
        assert [grouping.unit for grouping in table.likely_units()] == [name]


def test_an_identifier_that_does_not_repeat_is_no_unit():
    assert as_table(visits("subject_id", groups=5000, each=1)).likely_units() == []


def test_the_unit_is_the_outer_of_two_and_may_take_two_columns():
    pupils = visits("pupil_id").assign(school=lambda frame: frame.pupil_id % 20)
    assert as_table(pupils).roles.unit == "school"
    survey = visits("stratid", groups=30).assign(psuid=np.arange(150) % 2 + 1)
    assert as_table(survey).roles.unit == ("stratid", "psuid")


def test_given_roles_are_exact_and_inferred_ones_follow_a_filter():
    frame = visits("store_id")
    independent = prepare(frame, Preparation(roles=Roles()))
    assert (independent.roles, independent.units(), independent.notes) == (Roles(), None, ())
    assert prepare(independent, Preparation(filters=(Condition("x", low=-1),))).roles == Roles()
    few = Preparation(filters=(Condition("store_id", high=10),))
    assert prepare(frame, few).roles == Roles()
    assert prepare(prepare(frame, Preparation(roles=Roles("store_id"))), few).roles == Roles("store_id")


@pytest.mark.parametrize(
    ("roles", "cause"),
    [
        (Roles(unit="shop"), "no column “shop”"),
        (Roles(weight="x"), "“x” cannot be the weight"),
        (Roles(unit="store_id", weight="store_id"), "another role"),
        (Roles(unit="same"), "at least two groups"),
        ("store_id", "must be column names"),
    ],
)
def test_impossible_roles_are_refused(roles, cause):
    with pytest.raises(InputError, match=cause):
        prepare(visits("store_id").assign(same=1), Preparation(roles=roles))


def test_a_weight_is_never_assumed_and_is_no_variable():
    frame = visits("store_id").assign(finalwgt=np.arange(400) + 0.5)
    assert as_table(frame).roles.weight is None
    assert prepare(frame, Preparation(roles=Roles(weight="finalwgt"))).variables == ("x", "y")


def test_codes_are_levels_but_years_of_school_are_not():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"origin": random.integers(1, 4, 500), "school": random.binomial(22, 0.5, 500)})
    assert as_table(frame).kinds == {"origin": "nominal", "school": "continuous"}


@pytest.mark.parametrize(
    ("file", "unit"),
    [("beer_tax", "state"), ("castle", "sid"), ("nhanes2", ("stratid", "psuid")), ("auto", None), ("rotterdam", None)],
)
def test_the_units_of_real_studies(reference, file, unit):
    table = read_table(reference / "studies" / f"{file}.csv")
    assert table.roles == Roles(unit, "year" if file in ("beer_tax", "castle") else None)
    assert table.kinds.get("origin", "nominal") == "nominal"


def test_districts_that_are_numbered_afresh_in_each_state_are_not_one_unit():
    frame = visits("state", "S{}", groups=50, each=30).sort_index().assign(district=np.tile(np.arange(1, 31), 50))
    assert as_table(frame).roles.unit == "state"
    few = frame[frame.index < 90]
    assert as_table(pd.concat([few, few.assign(x=few.y, y=few.x)])).roles.unit == ("state", "district")


def test_a_quarter_of_the_year_is_no_unit():
    steps = np.arange(200)
    level = np.random.default_rng(0).normal(size=200).cumsum()
    assert as_table(pd.DataFrame({"year": 1960 + steps // 4, "quarter": steps % 4 + 1, "y": level})).roles.unit is None


def test_the_year_99_is_no_code():
    assert as_table(pd.DataFrame({"year": [92, 95, 99] * 20, "y": np.arange(60.0)})).likely_codes(["year"]) == {}
