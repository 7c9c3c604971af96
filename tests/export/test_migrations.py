import base64
import json
import zipfile
import zlib

import pytest

from engine import InputError, read_saved
from engine.examples import load_example
from engine.export import inline
from engine.export.snapshot import Snapshot, from_json, to_json
from engine.table.roles import Roles

from .make_fixture import FIXTURES

FIRST = FIXTURES / "format-1.elsewise"
#: Of each example's prepared table in release 0.1.0.
FINGERPRINTS = {
    "nhefs": "45d4fdea49d4",
    "homework": "6b6c9776783e",
    "greenhouse": "0fdb4c1e6c2e",
    "altitude": "6d4f16abfcf3",
    "framing": "23311e76d5a4",
    "lawsuit": "8e4fdccdd5bd",
}


def first_document():
    with zipfile.ZipFile(FIRST) as archive:
        return json.loads(archive.read("analysis.json"))


def test_format_1_keeps_its_table_and_pooling_and_has_independent_rows():
    opened = read_saved(FIRST)
    assert opened.table.fingerprint == first_document()["analysis"]["fingerprint"]
    assert (opened.analysis.preparation.roles, opened.analysis.preparation.pool_rare) == (Roles(), True)
    assert from_json(to_json(opened)).analysis == opened.analysis


def test_the_present_format_is_not_migrated():
    table, analysis = load_example("nhefs")
    assert from_json(to_json(Snapshot(analysis, table))).analysis.preparation.roles is None


@pytest.mark.parametrize(("name", "fingerprint"), FINGERPRINTS.items())
def test_a_format_1_link_to_an_example_opens_the_table_that_its_author_had(name, fingerprint):
    document = first_document() | {"analysis": {"example": name}}
    opened = inline.unpack(base64.b32encode(zlib.compress(json.dumps(document).encode())).decode())
    assert opened.analysis.study(opened.table).table.fingerprint.startswith(fingerprint)


@pytest.mark.parametrize("analysis", [None, [], {"preparation": 3}])
def test_a_damaged_old_document_is_refused(analysis):
    with pytest.raises(InputError, match="damaged"):
        from_json(json.dumps(first_document() | {"analysis": analysis}).encode())


def test_the_unsure_edges_of_format_1_move_into_its_graph():
    document = first_document()
    edge = document["analysis"]["graph"]["edges"][0]
    document["analysis"]["unsure"] = [edge]
    assert from_json(json.dumps(document).encode()).analysis.graph.unsure == (tuple(edge),)
