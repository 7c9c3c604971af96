import contextlib
import gzip
import io
import zipfile

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.errors import InputError
from engine.table import limits
from engine.table.files import containers
from engine.table.reading import read_table

from .samples import as_csv, as_workbook, mixed

CLEAN = as_csv(mixed()[["age", "income", "smoker"]]).encode()
WORKBOOK, PARQUET = as_workbook({"data": mixed(8)}), mixed(8).to_parquet()


def far_cell():
    workbook, file = openpyxl.Workbook(), io.BytesIO()
    workbook.active["A1"] = workbook.active["ALL1000000"] = 1
    workbook.save(file)
    return file.getvalue()


def one_long_text_many_times():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
        archive.writestr("xl/sharedStrings.xml", f"<sst><si><t>{'x' * 32_000}</t></si></sst>")
        archive.writestr("xl/worksheets/sheet1.xml", '<row><c t="s"><v>0</v></c></row>' * 60_000)
    return file.getvalue()


def many_zeros():
    file = io.BytesIO()
    pq.write_table(pa.table({"a": np.zeros(limits.MOST_ROWS + 1, np.int8)}), file)
    return file.getvalue()


REFUSALS = {
    "is empty": b"",
    "no values": b",,\n,,\n",
    "only one column": b"weight\n1.5\n2.5\n3\n4\n5\n",
    "only 3 rows": b"a,b\n1,2\n3,4\n5,6\n",
    "names, but no rows": b"a,b\n",
    "Every cell": b"a,b\n" + b"NA,NA\n" * 9,
    "a PDF": b"%PDF-1.7\n1,2\n3,4\n",
    "JSON": b'[{"a": 1, "b": 2}]',
    "not text": bytes(range(256)) * 4,
    "Line 3 opens a quote": b'a,b\n1,x\n2,"y\n3,x\n4,y\n5,x\n6,y\n',
    "Line 42 has more cells": CLEAN + b"30,1,500.25,no\n" + CLEAN.splitlines()[1],
    "cannot be unpacked": WORKBOOK[:-100],
    "Parquet file is damaged": PARQUET[:-10],
    "2,001 columns": (b"1," * 2000 + b"1\n") * 5,
    "5,000,001 rows": many_zeros(),
    "5,999,999 rows": b"1,2\n" * 6_000_000,
    "SAS file is damaged": bytes(12) + b"\xc2\xea\x81\x60" + bytes(99),
    "1,000,000,000 cells": far_cell(),
    "text is over the limit": one_long_text_many_times(),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_refusal_names_its_cause(cause):
    with pytest.raises(InputError, match=cause):
        read_table(REFUSALS[cause])


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("no such file.csv", {}, "Cannot open “no such file.csv”"),
        (WORKBOOK, {"sheet": "other"}, "no sheet “other”"),
        (CLEAN, {"encoding": "klingon"}, "klingon"),
        (CLEAN, {"separator": "::"}, "one character"),
        (CLEAN, {"decimal": ";"}, "decimal must be"),
        (CLEAN, {"header": 99}, "Line 99"),
        (CLEAN, {"drop_last": -1}, "drop_last must be"),
    ],
    ids=range(7),
)
def test_bad_options_are_refused(source, options, cause):
    with pytest.raises(InputError, match=cause):
        read_table(source, **options)


def test_a_small_archive_is_not_unpacked_past_the_limit(monkeypatch):
    monkeypatch.setattr(containers, "MOST_BYTES", 10**6)
    with pytest.raises(InputError, match="Unpacked, the file is over the limit of 1 MB"):
        read_table(gzip.compress(b"1,2\n" * 10**6))


def reads_or_refuses(content):
    with contextlib.suppress(InputError):
        table = read_table(content)
        assert list(table.kinds) == list(table.frame) and len(table.fingerprint) == 64


CELLS = st.sampled_from(
    [
        "",
        " ",
        "1",
        "0",
        "2.5",
        "1,234",
        "-",
        "NA",
        "inf",
        "1e999",
        "$",
        "(3)",
        "yes",
        "Total",
        '"',
        "# x",
        "---",
        "١٢",
        "2020-01-31",
        "03/04/05",
        "31.02.2020",
        "9999-12-31",
        "12:30",
        "date",
        "²",
        "TRUE",
        "999",
        "\ufeff",
        "a b",
    ]
)


@settings(max_examples=80)
@given(
    st.lists(st.lists(CELLS | st.text(max_size=3), max_size=4), max_size=9),
    st.sampled_from(",;\t| "),
    st.integers(1, 3),
)
def test_odd_text_is_read_or_refused(rows, separator, copies):
    reads_or_refuses("\n".join(separator.join(row) for row in rows for _ in range(copies)).encode(errors="replace"))


@given(st.sampled_from([CLEAN, WORKBOOK, PARQUET, gzip.compress(CLEAN)]), st.integers(0, 6000), st.binary(max_size=4))
def test_damaged_files_are_read_or_refused(content, place, patch):
    place %= len(content)
    reads_or_refuses(content[:place] + patch + content[place + len(patch) :])
