import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from engine.table.copies import with_copies
from engine.table.files.options import ReadOptions
from engine.table.reading import read_file, read_table
from engine.table.table import as_table

from .samples import as_csv, as_workbook, mixed

FRAME = mixed()
CLEAN = as_csv(FRAME)
HEADER, *ROWS = CLEAN.splitlines(keepends=True)


def read(content, **options):
    return read_table(content.encode() if isinstance(content, str) else content, **options)


def spelled(column, spell, **options):
    return as_csv(FRAME.assign(**{column: FRAME[column].map(spell, na_action="ignore")}), **options)


def zipped(text):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("data.csv", text)
    return file.getvalue()


def continental(value):
    return f"{value:,.2f} €".translate(str.maketrans(",.", ".,"))


def aligned():
    cells = [list(FRAME), *FRAME.astype(str).fillna("NA").to_numpy()]
    return "\n".join("".join(cell.ljust(16) for cell in row) for row in cells)


@pytest.fixture(scope="module")
def clean():
    return read(CLEAN)


def test_the_clean_file_reads_as_it_was_written(clean):
    assert list(clean.kinds.values()) == ["nominal", "date", *["continuous"] * 3, "binary", "binary"]
    pd.testing.assert_frame_equal(clean.frame, FRAME, check_dtype=False, check_categorical=False, check_exact=True)
    assert clean.notes == ()


#: By name: the file, and words that a note must hold.
RESAVINGS = {
    "semicolons": (as_csv(FRAME, sep=";"), ""),
    "tabs": (as_csv(FRAME, sep="\t"), ""),
    "pipes": (as_csv(FRAME, sep="|"), ""),
    "spaces": (as_csv(FRAME, sep=" ", na_rep="NA"), "“NA” is read as missing"),
    "aligned": (aligned(), ""),
    "markdown": ("|" + as_csv(FRAME, sep="|").replace("\n", "|\n|---|---|\n|", 1).replace("e\n", "e|\n|")[:-1], ""),
    "declared separator": ("sep=~\n" + as_csv(FRAME, sep="~"), ""),
    "all quoted, padded": (as_csv(FRAME, quoting=1).replace('","', '", "'), ""),
    "single quotes": (spelled("smoker", repr, header=list(map(repr, FRAME))), ""),
    "old line ends": (CLEAN.replace("\n", "\r"), ""),
    "UTF-16": (CLEAN.encode("utf-16"), ""),
    "marked UTF-8": (CLEAN.encode("utf-8-sig"), ""),
    "Latin-1": (CLEAN.encode("cp1252"), "Windows-1252"),
    "gzip": (gzip.compress(CLEAN.encode()), ""),
    "zip": (zipped(CLEAN), ""),
    "parquet": (FRAME.to_parquet(), ""),
    "workbook": (as_workbook({"data": FRAME}, startrow=2, startcol=1), ""),
    "workbook with notes first": (as_workbook({"notes": FRAME.iloc[:2, :1], "data": FRAME}), "also has “notes”"),
    "decimal commas": (as_csv(FRAME, sep=";", decimal=","), "commas are decimal marks"),
    "quoted decimal commas": (as_csv(FRAME, decimal=","), "commas are decimal marks"),
    "dollars": (spelled("income", "${:,.2f}".format), "without “$”"),
    "euros": (spelled("income", continental, sep=";", decimal=","), "points separate thousands"),
    "Swiss": (spelled("income", lambda value: f"{value:,}".replace(",", "'")), ""),
    "percent": (spelled("change", "{} %".format), "without “%”"),
    "hours": (spelled("change", "{} h".format), "without “h”"),
    "a NUL": (CLEAN.replace(",yes,", ",yes\0,", 1), ""),
    "brackets": (spelled("change", lambda value: f"({-value})" if value < 0 else value), "negative"),
    "typographic minus": (spelled("change", lambda value: str(value).replace("-", "−")), ""),
    "spellings of missing": (as_csv(FRAME, na_rep="#N/A").replace("#N/A", "None", 1), "“#N/A” and “None”"),
    "one shouted answer": (CLEAN.replace(",yes,", ", YES ,", 1).replace(",no,", ",N,", 1), "spellings are merged"),
    "day first": (as_csv(FRAME, date_format="%d/%m/%Y"), "day first"),
    "month first": (as_csv(FRAME, date_format="%m/%d/%y %I:%M %p"), "month first"),
    "month names": (as_csv(FRAME, date_format="%a, %B %d, %Y"), ""),
    "short month names": (as_csv(FRAME, date_format="%d-%b-%y"), ""),
    "compact dates": (as_csv(FRAME, date_format="%Y%m%d"), "read as dates"),
    "title": ("Visits, by city, in 2023\n\n" + CLEAN, "line 1 above the data"),
    "wordy title over spaces": (
        "The visits of all our patients in the year\n" + as_csv(FRAME, sep=" ", na_rep="?"),
        "",
    ),
    "export details": ("Exported:,2024-01-01\nRows:,40\n" + CLEAN, "lines 1 and 2 above"),
    "groups and units": ("who,,,money,,habits,\n" + HEADER + ",,years,EUR,kg,,\n" + "".join(ROWS), "lines 1 and 3"),
    "blank lines and columns": ("\n" + CLEAN.replace("\n", ",,\n\n"), "2 columns with no name"),
    "joined files": (HEADER + "".join(ROWS[:20]) + HEADER + "".join(ROWS[20:]), "line 22 among the data"),
    "totals": (CLEAN + "Total,,1,2,3,,\nMean,,1,2,3,,\n\nSource: our records\n", "lines 42 and 43 below"),
    "Windows line ends": (CLEAN.replace("\n", ",\r\n") + "\r\n\x1a", ""),
    "doubled line ends": (CLEAN.replace("\n", "\r\r\n"), ""),
    "SAS dates": (as_csv(FRAME, date_format="%d%b%Y"), ""),
    "unlabelled totals": (CLEAN + f",,{FRAME.age.sum()},{FRAME.income.sum():.2f},,,\n", "line 42 below"),
}


@pytest.mark.parametrize("name", RESAVINGS)
def test_each_resaving_gives_the_same_table(name, clean):
    content, words = RESAVINGS[name]
    table = read(content)
    pd.testing.assert_frame_equal(table.frame, clean.frame, check_exact=True)
    assert table == clean
    assert words in " ".join(table.notes)


@pytest.mark.parametrize(
    "content",
    [as_csv(FRAME, index=True), as_csv(FRAME, index=True, index_label="Nr"), as_csv(FRAME, index=True)[1:]],
    ids=["pandas", "named", "R"],
)
def test_a_saved_index_is_set_aside(content, clean):
    table = read(content)
    assert table.variables == clean.variables
    pd.testing.assert_frame_equal(table.frame.iloc[:, 1:], clean.frame)
    assert "only numbers the rows" in " ".join(table.notes)


def test_a_steady_measurement_is_no_index():
    assert read(as_csv(FRAME, index=True, index_label="day")).kinds["day"] == "continuous"


@pytest.mark.parametrize("columns", [list(FRAME), ["age", "income"], ["city", "smoker"]])
@pytest.mark.parametrize("options", [{}, {"sep": ";", "decimal": ","}, {"sep": " ", "decimal": ",", "na_rep": "?"}])
def test_a_header_is_told_from_data(columns, options, clean):
    named, bare = (read(as_csv(FRAME[columns], header=header, **options)) for header in (True, False))
    pd.testing.assert_frame_equal(named.frame, clean.frame[columns])
    pd.testing.assert_frame_equal(bare.frame.set_axis(columns, axis=1), clean.frame[columns])


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("country,2019,2020", ["country", "2019", "2020"]),
        ("0,1,2", ["0", "1", "2"]),
        ("a,a,", ["a", "a (2)", "column 3"]),
        ('<b>x</b>,=1+1,"say ""hi"", a|b"', ["<b>x</b>", "=1+1", 'say "hi", a|b']),
        ("a->b,0,体重 (kg)", ["a->b", "0", "体重 (kg)"]),
    ],
)
def test_odd_names_stay_names(header, names):
    table = read(header + "\n" + as_csv(FRAME[["city", "income", "change"]], header=False))
    assert (list(table.kinds), len(table.frame)) == (names, 40)


def test_years_are_names_even_if_some_are_skipped():
    years = ["1970", "1980", "1985", "1986"]
    assert list(read(as_csv(FRAME[["income", "change"] * 2], header=years)).kinds) == years


def column_of(cells, **options):
    table = read("x\ty\n" + "".join(f"{cell}\t{row / 7}\n" for row, cell in enumerate(cells)), **options)
    return table.frame["x"].tolist(), " ".join(table.notes)


def test_ambiguous_numbers_are_pointed_out_and_can_be_settled():
    cells = ["1,234", "2,500", "12,000", "7,125"]
    values, notes = column_of(cells, separator="\t")
    # The decimal points in the other column settle it.
    assert values == [1234, 2500, 12000, 7125] and "ambiguous" not in notes
    content = ("x;y\n" + "".join(f"{cell};{row}\n" for row, cell in enumerate(cells))).encode()
    assert "could be 1.234 or 1234" in read_file(content, ReadOptions()).doubts["decimal"][1]
    assert read(content, decimal=".").frame["x"].tolist() == [1234, 2500, 12000, 7125]
    assert read(content, decimal=",").frame["x"].tolist() == [1.234, 2.5, 12, 7.125]


@pytest.mark.parametrize(("order", "day"), [("dmy", "2005-04-03"), ("mdy", "2005-03-04"), ("ymd", "2003-04-05")])
def test_ambiguous_dates_are_pointed_out_and_can_be_settled(order, day):
    cells = ["03/04/05", "04/04/06", "05/06/07", "01/02/03"]
    assert "“03/04/05” in “x” are ambiguous" in column_of(cells)[1]
    values, notes = column_of(cells, date_order=order)
    assert values[0] == pd.Timestamp(day) and "ambiguous" not in notes


def test_a_stray_word_among_numbers_is_named_with_its_line():
    values, notes = column_of([*range(100, 120), "about 5", 7, 8])
    assert np.isnan(values[20]) and "“about 5”, first on line 22" in notes


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1", "2", "3+"],
        ["AA", "Aa", "aa", "AA"],
        ["F", "N", "N", "F"],
        ["NA", "EU", "APAC", "EU"],
        ["None", "Mild", "Severe", "Mild"],
        ["01234", "90210", "02134", "10001"],
        ["1.2.3", "1.2.4", "2.0.1", "1.2.3"],
        ["Rex", "Bella", "Luna", "Max"],
    ],
)
def test_text_that_looks_like_something_else_stays_as_it_is(cells):
    assert column_of(cells)[0] == cells


@pytest.mark.parametrize("name", ["CO₂", "done ✓", "Größe", "µg/m³"])
def test_utf_8_is_read_as_written(name):
    table = read(f"{name},y\n−0.005,1\n0.25,3\n−1.5,2\n4.125,7\n")
    assert (table.frame[name].tolist(), table.notes) == ([-0.005, 0.25, -1.5, 4.125], ())


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_can_come_late(encoding):
    table = read(("x,city\n" + "1.5,Bern\n2.5,Basel\n" * 30_000 + "3.5,Zürich\n").encode(encoding))
    assert table.frame["city"].iloc[-1] == "Zürich"


def test_plain_ascii_gets_no_note_on_its_encoding():
    assert read("quit smoking,race\n" + "no,black or other\nyes,white\n" * 9).notes == ()


def test_tick_all_that_apply_codes_are_levels():
    cells = ["1", "1,2", "2", "2,3", "1,2", "3"]
    values, notes = column_of(cells)
    assert values == cells and "“1,2” in “x” is ambiguous" in notes
    assert column_of(cells, decimal=",")[0] == [1, 1.2, 2, 2.3, 1.2, 3]
    assert column_of([*cells, "1,2,3"], decimal=",")[0] == [*cells, "1,2,3"]
    assert column_of([*cells, "2,2"])[0] == [1, 1.2, 2, 2.3, 1.2, 3, 2.2]


@pytest.mark.parametrize("levels", [("1 - Low", "2", "3", "4 - High"), ("0", "1", "2", ">2")])
@pytest.mark.parametrize("repeats", [(9, 9, 9, 9), (1, 30, 30, 1)])
def test_numbers_with_labelled_ends_are_ordinal(levels, repeats):
    frame = pd.DataFrame({"x": np.repeat(levels, repeats), "y": np.arange(sum(repeats)) / 8})
    column = read(as_csv(frame.sample(frac=1, random_state=0))).column("x")
    assert (column.kind, column.levels) == ("ordinal", levels)


@pytest.mark.parametrize("last", ["70-", "70+"])
def test_bands_with_a_closing_dash_are_not_negative_numbers(last):
    levels = (*(f"{age}-" for age in range(0, 70, 5)), last)
    frame = pd.DataFrame({"age": levels * 4, "y": np.arange(60) / 8})
    for table in (read(as_csv(frame)), as_table(frame)):
        assert (table.column("age").kind, table.column("age").levels) == ("ordinal", levels)


@pytest.mark.parametrize("gap", ["", "NA"])
def test_a_column_that_is_filled_in_one_stretch_keeps_its_type(gap):
    wave = FRAME[["income", "change"]].assign(seen=pd.date_range("2024", periods=40)).set_axis(range(500, 540))
    frame = wave.reindex(range(20_000)).assign(y=np.arange(20_000) / 8)
    pd.testing.assert_frame_equal(read(as_csv(frame, na_rep=gap)).frame, frame)


def test_a_wide_table_is_read_whole():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 2000)).round(2)).add_prefix("x")
    pd.testing.assert_frame_equal(read(as_csv(frame)).frame, frame)


def test_a_long_table_with_late_surprises_reads_as_a_short_one_does():
    long = pd.concat([FRAME] * 600, ignore_index=True)
    table = read("Title\n" + as_csv(long, sep=";", decimal=",") + "Zürich;2023-01-01;old;1,5;2;yes;True\nTotal;;1;2\n")
    pd.testing.assert_frame_equal(with_copies(table).frame[:-1], long, check_dtype=False, check_categorical=False)
    assert "“old”, first on line 24,003" in " ".join(table.notes)


@pytest.mark.parametrize(
    ("cell", "moment"),
    [
        ("2024Q3", "2024-07-01"),
        ("September 3rd, 2024", "2024-09-03"),
        ("Sept 2024", "2024-09-01"),
        ("03/2024", "2024-03-01"),
        ("2024-03", "2024-03-01"),
        ("2024年3月5日", "2024-03-05"),
        ("31-Jan-55", "1955-01-31"),
        ("31.01.2024 18.30.00", "2024-01-31 18:30"),
        ("1/31/24 3:05 p.m.", "2024-01-31 15:05"),
        ("2024-01-31T10:00:00+02:00", "2024-01-31 08:00"),
    ],
)
def test_spellings_of_dates(cell, moment):
    assert column_of([cell] * 4)[0] == [pd.Timestamp(moment)] * 4


def test_times_are_hours():
    assert column_of(["18:30", "6:15 AM", "24:00", "00:00:36"])[0] == [18.5, 6.25, 24, 0.01]


def test_a_semicolon_in_every_row_is_no_separator():
    table = read("film,genres,year\n" + "".join(f"f{row},drama;crime|{row},{1990 + row}\n" for row in range(300)))
    assert list(table.kinds) == ["film", "genres", "year"]


def test_infinities_and_empty_columns_are_named():
    table = read(as_csv(FRAME.assign(income=[np.inf, *FRAME.income[1:]], unused=np.nan)))
    assert table.frame["income"].isna().sum() == 1
    assert "In “income”, infinite values (1 cell) are read as missing." in table.notes
    assert "“unused” is empty, so it is set aside." in table.notes


def test_options_overrule_the_guesses():
    other = FRAME[["age", "income"]].head(5)
    assert read(as_workbook({"big": FRAME, "small": other}), sheet="small").frame.shape == (5, 2)
    assert list(read(as_csv(other, header=["вес", "рост"]).encode("cp1251"), encoding="cp1251").kinds) == [
        "вес",
        "рост",
    ]
    assert len(read(CLEAN, header=0).frame) == 41


@pytest.mark.parametrize(
    ("name", "shape", "ignored", "words"),
    [
        ("Telco-Customer-Churn.csv", (7043, 21), ["customerID"], ""),
        ("bank-additional.csv", (4119, 21), [], "999 in “pdays” is likely a code"),
        ("AirQualityUCI.csv", (9357, 15), [], "-200 in “CO(GT)”"),
        ("AirQualityUCI.xlsx", (9357, 15), [], "-200 in “CO(GT)”"),
        ("auto-mpg.data", (398, 9), ["car_name"], "“?” is read as missing"),
        (
            "bikes.csv",
            (310, 10),
            [f"{name} (données non disponibles)" for name in ("Brébeuf", "St-Urbain")],
            "day first",
        ),
        ("penguins-raw.csv", (344, 17), ["Sample Number", "Region", "Stage", "Individual ID", "Comments"], ""),
        ("temperature_no_header.txt", (9162, 2), [], "first line is data"),
    ],
)
def test_public_files(reference, name, shape, ignored, words):
    table = read_table(reference / "messy" / name)
    assert table.frame.shape == shape
    assert [column for column, kind in table.kinds.items() if kind == "ignored"] == ignored
    assert words in " ".join(table.notes)
    for column, gaps in {"TotalCharges": 11, "horsepower": 6}.items():
        assert column not in table.kinds or np.isnan(table.column(column).values).sum() == gaps
