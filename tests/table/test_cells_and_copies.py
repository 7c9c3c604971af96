"""Censored cells, missing-value codes and copied rows."""

import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from engine import Analysis, Condition, Cut, Graph, InputError, Lags, Log, Preparation, effect, prepare, read_table
from engine.examples import load_example
from engine.export import saved_file
from engine.export.snapshot import Snapshot
from engine.export.trimming import trimmed
from engine.table.missing_codes import without_codes
from engine.table.table import as_table

from .samples import as_csv

GRAPH = Graph([("z", "t"), ("z", "y"), ("t", "y")])


def study(rows=300):
    random = np.random.default_rng(0)
    z = random.gamma(4, size=rows)
    t = (z + random.normal(size=rows) > 4) * 1
    return pd.DataFrame({"z": z.round(4), "t": t, "y": (5 + 2 * t + z + random.normal(size=rows)).round(2)})


def censored(low=7.8, high=16):
    frame = study()
    sides = (frame.y > high).to_numpy(int) - (frame.y < low).to_numpy(int)
    return frame.assign(y=np.select([sides < 0, sides > 0], [f"<{low}", f"> {high}"], frame.y.astype(str))), sides


def reopened(table):
    return saved_file.load(saved_file.save(Snapshot(Analysis()).with_table(table))).table


@pytest.mark.parametrize("low", [7.8, 12.5])
def test_a_limit_is_kept_with_its_side(low):
    frame, sides = censored(low)
    continental = as_csv(frame, sep=";").replace(".", ",")
    for table in (as_table(frame), read_table(as_csv(frame).encode()), read_table(continental.encode())):
        np.testing.assert_array_equal(table.column("y").values, study().y.clip(low, 16))
        np.testing.assert_array_equal(table.censoring("y"), sides)
        assert (table.censoring("y").dtype, table.censoring("z")) == (np.int8, None)
        assert f"{(sides < 0).sum()} values known only to be below {low}" in " ".join(table.notes)


def test_censoring_survives_preparation_trimming_and_saving():
    frame, sides = censored()
    source = as_table(frame)
    preparation = Preparation(filters=(Condition("t", ("0",)),), logs=(Log("y"),), lags=Lags(("y",)))
    table, kept = prepare(source, preparation), frame.t == 0
    np.testing.assert_array_equal(table.censoring("log(y)"), sides[kept])
    np.testing.assert_array_equal(table.censoring("y (lag 1)"), np.append(0, sides[:-1])[kept])
    shared = trimmed(Snapshot(Analysis(preparation=preparation, withheld=("z",))).with_table(source)).snapshot.table
    np.testing.assert_array_equal(reopened(shared).censoring("y"), sides[kept])
    assert reopened(source) == source != replace(source, censored=None)
    assert trimmed(Snapshot(Analysis(withheld=("y",))).with_table(source)).snapshot.table.censored is None


def test_a_censored_cell_is_cut_and_filtered_by_what_it_could_be():
    frame, sides = censored()
    table = prepare(frame, Preparation(cuts=(Cut("y", 7.8), Cut("y", 16.0))))
    assert set(table.frame["y ≥ 7.8"][sides < 0]) == {"no"} and set(table.frame["y ≥ 16"][sides > 0]) == {"yes"}
    assert len(prepare(frame, Preparation(filters=(Condition("y", low=7.8, high=16),))).frame) == (sides == 0).sum()


def test_a_top_level_is_no_limit():
    table = read_table(as_csv(study().assign(children=["0", "1", "2", ">2"] * 75)).encode())
    assert (table.kinds["children"], table.censoring("children")) == ("ordinal", None)


def coded(code=-200, name="z"):
    frame = study()
    return frame.assign(**{name: frame[name].mask(frame.index % 15 == 0, code)})


@pytest.mark.parametrize(("name", "code"), [("z", -200), ("y", -99.9), ("t", -9), ("t", 99)])
def test_an_impossible_code_is_settled_before_any_number(name, code):
    frame = coded(code, name)
    with pytest.raises(InputError, match=rf"“{name}” holds {code}.*missing_codes=.*real_values=") as refusal:
        effect(frame, GRAPH, "t", "y")
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)
    missing = prepare(frame, Preparation(missing_codes={name: (code,)}))
    assert effect(missing, GRAPH, "t", "y").value == effect(frame.replace(code, np.nan), GRAPH, "t", "y").value
    real = reopened(prepare(frame, Preparation(real_values={name: (code,)})))
    assert code in real.column(name).amounts(real.column(name).values)
    assert real.likely_codes([name]) == {} and real != as_table(frame)


def test_a_code_is_no_obstacle_elsewhere_but_does_not_hide_in_a_cut():
    assert effect(study().assign(other=coded().z), GRAPH, "t", "y").value == effect(study(), GRAPH, "t", "y").value
    with pytest.raises(InputError, match="“z” holds -200"):
        prepare(coded(), Preparation(cuts=(Cut("z", 3),))).column("z ≥ 3")


def test_a_merely_likely_code_counts_until_it_is_taken_out():
    table = as_table(coded(99).assign(dose=[-10, 0, 10] * 100))
    assert table.likely_codes(table.kinds) == {"z": (99,)}
    assert table.column("z").values.max() == 99 and table.column("dose").values.size
    assert np.isnan(without_codes(table, table.likely_codes(["z"])).column("z").values).sum() == 20


@pytest.mark.parametrize("times", [5, np.arange(300) % 4 + 2])
def test_copies_count_once_until_the_user_keeps_them(times):
    frame = study()
    copied = frame.loc[frame.index.repeat(times)].sample(frac=1, random_state=0).reset_index(drop=True)
    wanted = effect(frame, GRAPH, "t", "y")
    for table in (as_table(copied), read_table(as_csv(copied, index=True).encode())):
        found = effect(table, GRAPH, "t", "y")
        assert (found.low, found.high) == pytest.approx((wanted.low, wanted.high))
        assert f"300 of the {len(copied):,} rows are kept" in " ".join(table.notes)
        whole = prepare(reopened(table), Preparation(keep_copies=True))
        pd.testing.assert_frame_equal(whole.frame[list(copied)], copied)
        assert "copies" not in " ".join(whole.notes)


def test_honest_repeats_stay():
    random, rows = np.random.default_rng(0), 100_000
    flips, school = random.integers(0, 2, (2, rows)), random.integers(0, 40, rows)
    frames = [
        pd.concat([pd.DataFrame({"a": flips[0, :500], "b": school[:500] % 7})] * 5),
        pd.DataFrame({"age": random.integers(18, 80, rows), "t": flips[0], "y": flips[1]}),
        pd.DataFrame({"age": random.integers(18, 80, rows), "height": random.integers(150, 200, rows)}),
        pd.DataFrame({"budget": random.normal(size=40)[school], "size": random.normal(size=40)[school], "y": flips[0]}),
        study(3000).sample(frac=1, replace=True, random_state=0),
    ]
    assert [len(as_table(frame).frame) for frame in frames] == list(map(len, frames))
    assert len(load_example("lawsuit")[0].frame) == 2000


@pytest.mark.parametrize(("file", "rows"), [("studies/injury", 5626), ("effects/nsw_cps", 16177)])
def test_real_studies_keep_their_repeats_even_when_copied(reference, file, rows):
    table = read_table(reference / f"{file}.csv")
    assert len(table.frame) == len(as_table(pd.concat([table.frame] * 3)).frame) == rows
