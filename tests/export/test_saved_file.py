import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import Analysis, Graph, InputError, Knowledge, read_saved
from engine.examples import examples, load_example
from engine.export import inline, saved_file
from engine.export.files import zipped
from engine.export.snapshot import Snapshot, figures_of
from engine.table.limits import MOST_COLUMNS, MOST_ROWS
from engine.table.table import Table, as_table
from engine.topics.common.answer import Answer

AWKWARD = pd.DataFrame(
    {
        "weight (kg)": [70.5, np.nan, 1e-300, -0.0],
        "<b>x</b>": ["=1+1", None, "体重", "a\nb"],
        "size": pd.Categorical(["S", "L", None, "M"], ["S", "M", "L"], ordered=True),
        "grade": pd.Categorical([3, 1, None, 2], [3, 2, 1], ordered=True),
        "when": pd.to_datetime(["2020-01-31", None, "1999-12-01", "2020-02-29"]),
        "0": [True, False, True, True],
        "big": [2**62 + 1, 0, -1, 5],
    },
    index=[3, 7, 8, 20],
)


@pytest.fixture(scope="module")
def snapshot():
    analysis = Analysis(
        name='a "file".csv',
        graph=Graph(
            [("size", "weight (kg)")],
            confounded=[("0", "size")],
            unsure=[("size", "weight (kg)")],
            found=[("size", "weight (kg)")],
            searched=["size", "weight (kg)"],
            possibly_confounded=[("size", "weight (kg)")],
            knowledge=Knowledge(before=[("0", "size")]),
            skipped=[("0", "weight (kg)")],
        ),
        knowledge=Knowledge(tiers=[["size"], ["weight (kg)"]]),
        page="graph",
        seed=np.int64(7),
    )
    return Snapshot(analysis, headlines={"graph": {"Title": {"edges": 1.0}}}).with_table(as_table(AWKWARD))


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def edited(snapshot, change):
    parts = members(saved_file.save(snapshot))
    document = json.loads(parts["analysis.json"])
    change(document)
    return zipped(parts | {"analysis.json": json.dumps(document).encode()})


def test_everything_comes_back_from_json_and_parquet(snapshot):
    content = saved_file.save(snapshot)
    loaded = saved_file.load(content)
    assert loaded == snapshot
    assert list(loaded.table.frame.index) == [3, 7, 8, 20]
    assert loaded.table.column("grade").levels == (3, 2, 1)
    assert set(members(content)) == {"analysis.json", "table.json", "table.parquet"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda document: document.update(format=99, analysis="anything"), "format 99.*Upgrade"),
        (lambda document: document["analysis"].update(seed="seven"), r"analysis\.seed"),
        (lambda document: document["analysis"].update(seed=-1), "0 or more"),
        (lambda document: document["analysis"].update(page="../app"), "no page"),
        (lambda document: document["analysis"]["graph"].update(edges=[["a", "b"], ["b", "a"]]), "cycle"),
    ],
)
def test_a_wrong_field_is_named(snapshot, change, message):
    with pytest.raises(InputError, match=message):
        saved_file.load(edited(snapshot, change))


@given(st.data())
def test_damage_is_refused_or_harmless(snapshot, data):
    content = bytearray(saved_file.save(snapshot))
    place = data.draw(st.integers(0, len(content) - 1))
    content[place] ^= data.draw(st.integers(1, 255))
    for damaged in (content, content[:place]):
        try:
            assert saved_file.load(bytes(damaged)) == snapshot
        except InputError as error:
            assert "This analysis" in str(error)


def test_other_files_are_refused(snapshot, tmp_path):
    without_rows = zipped({"analysis.json": members(saved_file.save(snapshot))["analysis.json"]})
    for content in (b"", b"x,y\n1,2\n", zipped({"sheet.xml": b""}), without_rows):
        with pytest.raises(InputError, match="damaged, or was not saved by Elsewise"):
            saved_file.load(content)
    with pytest.raises(InputError, match=r"absent\.elsewise"):
        read_saved(tmp_path / "absent.elsewise")


def test_a_small_file_that_unpacks_to_a_huge_one_is_refused():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("analysis.json", bytes(21_000_000))
    with pytest.raises(InputError, match="too large"):
        saved_file.load(content.getvalue())


@pytest.mark.parametrize(("rows", "columns", "unit"), [(MOST_ROWS + 1, 1, "rows"), (4, MOST_COLUMNS + 1, "columns")])
def test_a_saved_table_meets_the_limits_of_any_other_file(rows, columns, unit):
    with pytest.raises(InputError, match=f"{unit}, and the limit is"):
        saved_file.load(saved_zeros(np.arange(rows), columns))


def test_the_labels_of_its_rows_do_not_count_as_a_column():
    assert saved_file.load(saved_zeros([0, 1, 5, 7], MOST_COLUMNS)).table.frame.shape == (4, MOST_COLUMNS)


def saved_zeros(labels, columns):
    frame = pd.DataFrame(np.zeros((len(labels), columns), "int8"), labels).rename(columns=str)
    return saved_file.save(Snapshot(Analysis(), Table(frame, dict.fromkeys(frame, "count"))))


@pytest.mark.parametrize("name", examples())
def test_an_example_fits_in_a_url(name):
    table, analysis = load_example(name)
    assert inline.unpack(inline.pack(Snapshot(analysis, table))) == Snapshot(analysis, table)


def test_a_typed_model_fits_in_a_url_unless_it_is_long():
    model = Snapshot(Analysis(equations="X = normal(0, 1)", page="what_if"))
    assert inline.unpack(inline.pack(model)) == model
    noise = "\n".join(f"X{i} = {value}" for i, value in enumerate(np.random.default_rng(0).random(500)))
    assert inline.pack(Snapshot(Analysis(equations=noise))) is None


def test_a_table_of_ones_own_never_passes_for_an_example(snapshot):
    assert inline.pack(snapshot) is None
    assert inline.pack(replace(snapshot, analysis=replace(snapshot.analysis, example="nhefs"))) is None


def test_a_damaged_url_is_refused():
    text = inline.pack(Snapshot(Analysis(equations="X = 1")))
    for damaged in ("", "é", text[:-8], text[:40] + text[48:], inline.pack(Snapshot(Analysis(example="../data")))):
        with pytest.raises(InputError, match=r"damaged|no example"):
            inline.unpack(damaged)


def test_a_changed_figure_is_set_beside_the_shared_one():
    shared = Answer("Effect", "", headline={"effect": 3.4401, "low": 2.0, "high": np.inf, "verdict": "forward"})
    snapshot = Snapshot(Analysis(), headlines={"intervene": {"Effect": figures_of(shared)}}, version="0.0.1")
    snapshot = saved_file.load(saved_file.save(snapshot))
    assert snapshot.changes("intervene", shared) == []
    now = replace(shared, headline={"effect": 3.4412, "low": 2.0 + 1e-12, "high": np.inf, "verdict": "backward"})
    effect, verdict = snapshot.changes("intervene", now)
    assert effect.startswith("effect: 3.44 when it was shared (Elsewise 0.0.1), 3.441 now")
    assert "“forward” when" in verdict and "“backward” now" in verdict
