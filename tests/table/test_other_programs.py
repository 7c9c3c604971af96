"""What a file from another program says about its own columns."""

import io
import lzma
import os
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from engine.errors import InputError
from engine.table.files import statistical
from engine.table.reading import read_table

from .samples import as_workbook, mixed

SURVEY = pd.DataFrame(
    {
        "region": [3.0, 1, 2, 1] * 10,
        "trust": [1.0, 2, 3, 4] * 10,
        "grade": [1.0, 2, 3, 9] * 10,
        "age": np.arange(51.0, 91),
        "seen": pd.date_range("2024-01-01", periods=40).date,
    }
)
LABELS = {
    "region": {1: "West", 2: "East", 3: "North"},
    "trust": {1: "Low", 4: "High"},
    "grade": {1: "Pass", 2: "Merit", 3: "Distinction", 9: "Refused"},
    "age": {90: "90 or older"},
}


def written(write, folder, frame=SURVEY, **options):
    write(frame, folder / "survey", **options)
    return (folder / "survey").read_bytes()


def check_survey(table):
    assert table.frame["region"].tolist()[:3] == ["North", "West", "East"]
    assert table.column("region").levels == ("West", "East", "North")
    assert table.column("trust").levels == ("1 - Low", "2", "3", "4 - High")
    assert table.column("grade").levels == ("Pass", "Merit", "Distinction")
    assert table.frame["grade"].isna().sum() == 10
    assert table.frame["age"].tolist() == SURVEY["age"].tolist()
    assert [table.kinds[name] for name in ("region", "trust", "seen")] == ["nominal", "ordinal", "date"]
    assert "90 is “90 or older”" in " ".join(table.notes)


def test_spss_labels_missing_values_and_measures(tmp_path):
    options = {"missing_ranges": {"grade": [9]}, "variable_measure": {"grade": "ordinal"}}
    table = read_table(written(pyreadstat.write_sav, tmp_path, variable_value_labels=LABELS, **options))
    check_survey(table)
    assert table.kinds["grade"] == "ordinal"
    assert "In “grade”, what the file declares as missing (9) is read as missing." in table.notes


@pytest.mark.parametrize("version", [10, 15])
def test_stata_labels_and_lettered_missing_values(tmp_path, version):
    frame = SURVEY.assign(grade=SURVEY["grade"].astype(object).replace(9, "a"))
    options = {"variable_value_labels": LABELS, "missing_user_values": {"grade": ["a"]}, "version": version}
    check_survey(read_table(written(pyreadstat.write_dta, tmp_path, frame, **options)))


@pytest.mark.parametrize("version", [5, 8])
def test_sas_transport_files(tmp_path, version):
    frame = SURVEY.assign(grade=SURVEY["grade"].replace(9, np.nan))
    table = read_table(written(pyreadstat.write_xport, tmp_path, frame, file_format_version=version))
    pd.testing.assert_frame_equal(table.frame.iloc[:, :4], frame.iloc[:, :4])


def test_a_file_that_sas_wrote():
    content = lzma.decompress((Path(__file__).parent / "fixtures" / "iris.sas7bdat.xz").read_bytes())
    frame = read_table(content).frame
    assert frame.iloc[:, :4].mean().round(3).tolist() == [5.843, 3.057, 3.758, 1.199]
    assert frame["Species"].value_counts().tolist() == [50, 50, 50]
    with pytest.raises(InputError, match="The SAS file is damaged"):
        read_table(content[:-300])


@pytest.mark.parametrize(
    ("write", "program"),
    [(pyreadstat.write_sav, "SPSS"), (pyreadstat.write_dta, "Stata"), (pyreadstat.write_xport, "SAS transport")],
)
def test_a_file_that_is_cut_short_is_refused_by_name(tmp_path, write, program):
    with pytest.raises(InputError, match=f"The {program} file is damaged"):
        read_table(written(write, tmp_path)[:-300])


def test_a_crash_of_the_library_is_a_refusal(monkeypatch):
    monkeypatch.setattr(statistical, "_stored", lambda *_: os._exit(1))
    with pytest.raises(InputError, match="The SPSS file is damaged"):
        read_table(b"$FL2 and so on")


def test_parquet_keeps_orders_categories_of_numbers_and_a_named_index():
    frame = pd.DataFrame(
        {
            "grade": pd.Categorical(list("bacb") * 10, list("cba"), ordered=True),
            "site": pd.Categorical([10, 20, 35, 70] * 10),
            "dose": pd.Categorical([10, 20, 35, 70] * 10, ordered=True),
        }
    )
    for years in (pd.RangeIndex(1980, 2020), pd.Index(np.arange(40) ** 2)):
        table = read_table(frame.set_axis(years.rename("year")).to_parquet())
        assert table.kinds == {"year": "continuous", "grade": "ordinal", "site": "nominal", "dose": "ordinal"}
        assert table.frame["year"].tolist() == list(years)
        assert table.column("grade").levels == ("c", "b", "a")


def test_merged_cells_are_filled_down():
    frame = mixed(100)[["smoker", "age", "income"]].assign(smoker=["yes"] * 50 + ["no"] * 50)
    workbook, file = openpyxl.load_workbook(io.BytesIO(as_workbook({"a": frame}, startrow=3, startcol=1))), io.BytesIO()
    workbook.active["B2"] = "Visits"
    for block in ("B2:D3", "B5:B54", "B55:B104"):
        workbook.active.merge_cells(block)
    workbook.save(file)
    table = read_table(file.getvalue())
    assert table == read_table(as_workbook({"a": frame}))
    assert "Merged cells (2 blocks) are filled down." in table.notes
