import time
import urllib.request

from benchmarks.visitor import Visitor
from tests.browser.driver import serve
from tests.conftest import ROOT

# The real dashboard, with one more route that counts the tables in its memory.
_COUNTING_APP = """
import gc
import streamlit as st
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from app import lifespan, main
from engine.table.table import Table

async def tables(request):
    return PlainTextResponse(str(sum(type(each) is Table for each in gc.get_objects())))

counting = st.App(main, lifespan=lifespan, routes=[Route("/tables", tables)])
"""


def test_an_upload_leaves_the_server_with_its_user_and_is_never_stored(tmp_path):
    (script := tmp_path / "counting.py").write_text(_COUNTING_APP)
    settings = {"PYTHONPATH": str(ROOT), "ELSEWISE_STORE": str(tmp_path / "links"), "ELSEWISE_WORKERS": "0"}
    with serve("--server.disconnectedSessionTTL=3", script=script, **settings) as server:

        def tables():
            with urllib.request.urlopen(f"{server.url}/tables") as reply:
                return int(reply.read())

        with Visitor(server.url) as visitor:
            visitor.run()
            visitor.upload("mine.csv", b"x,y\n" + b"".join(b"%d.5,%d.25\n" % (i % 7, i % 11) for i in range(50)))
            assert "mine.csv" in visitor.html and tables() > 0
        deadline = time.monotonic() + 60
        while tables():
            assert time.monotonic() < deadline, "the table is still in memory"
            time.sleep(0.5)
    assert not (tmp_path / "links").exists()
