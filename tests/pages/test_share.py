import errno
import time

import pytest
from fsspec.implementations.local import LocalFileSystem
from streamlit.testing.v1 import AppTest

from engine.export import saved_file
from pages.common.hosts import is_local
from pages.common.store import Store
from tests.browser.sharing import own_analysis, stored

from .app import page_text


def _whole_app():
    from pages.common.navigation import run_page

    run_page()


def _dialog():
    from pages.sections.share.dialog import share_dialog

    share_dialog()


@pytest.fixture(autouse=True)
def links(tmp_path, monkeypatch):
    monkeypatch.setenv("ELSEWISE_STORE", str(tmp_path))
    return tmp_path


@pytest.fixture(scope="module")
def work():
    return own_analysis(page="data", visited=("data",))


def run(script, work, **query):
    app = AppTest.from_function(script, default_timeout=120)
    app.session_state["source"], app.session_state["analysis"] = work.table, work.analysis
    app.query_params.update(query)
    assert not app.run().exception
    return app


def press(app, label):
    assert not next(button for button in app.button if button.label == label).click().run().exception


def kept(app, work):
    return (app.session_state["source"], app.session_state["analysis"]) == (work.table, work.analysis)


def test_a_bad_link_is_explained_and_costs_no_work(links, work):
    expired = Store(str(links), 10**9, lambda: time.time() - 2 * 86_400).put(b"rows", 1)
    spoilt = Store(str(links), 10**9).put(saved_file.save(work)[:-100], 1)
    for query, message in [
        ({"link": "f" * 50}, "not known here"),
        ({"link": expired.token}, f"expired on {expired.last_day}"),
        ({"link": spoilt.token}, "is damaged"),
        ({"link": "../../app.py"}, "cut short"),
        ({"analysis": "nonsense"}, "cut short"),
        ({"revoke": "<b>"}, "cut short"),
    ]:
        app = run(_whole_app, work, **query)
        assert message in page_text(app)
        assert kept(app, work)


def test_nothing_is_stored_until_the_user_has_been_told_and_asks(links, work):
    app = run(_dialog, work)
    assert "Anyone with the link can see your table: all 1,000 rows of 4 columns" in page_text(app)
    assert not list(links.iterdir())
    press(app, "Create link")
    token = app.code[0].value.partition("link=")[2]
    assert saved_file.load(Store(str(links), 0, lambda: time.time() + 29 * 86_400).get(token)) == work
    assert Store(str(links), 0, lambda: time.time() + 31 * 86_400).sweep() == 0


def test_nothing_is_offered_while_the_answers_need_a_column_that_is_withheld(work):
    app = run(_dialog, work)
    assert app.multiselect[0].value == list(work.table.kinds)
    app.multiselect[0].unselect("homework").run()
    assert "The answers rest on “homework”" in page_text(app)
    assert not {"Create link", "Saved analysis", "Report"} & {button.label for button in app.button}
    app.multiselect[0].select("homework").unselect("pupil").run()
    assert "all 1,000 rows of 3 columns" in page_text(app)


def test_opening_the_revoking_address_revokes_only_after_a_click(links, work):
    app = run(_whole_app, work, revoke=stored(links, work).revoking_token)
    assert list(links.iterdir())
    press(app, "Revoke the link")
    assert not list(links.iterdir())


def test_work_survives_a_full_disk_and_can_be_shared_once_there_is_room(links, work, monkeypatch):
    def full(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    app = run(_dialog, work)
    with monkeypatch.context() as patch:
        patch.setattr(LocalFileSystem, "pipe_file", full)
        press(app, "Create link")
    assert "could not be stored" in page_text(app)
    assert kept(app, work) and not app.code and "Saved analysis" in [button.label for button in app.button]
    press(app, "Create link")
    assert app.code


def test_half_a_sign_in_configuration_lets_nobody_in(work, monkeypatch):
    monkeypatch.setenv("ELSEWISE_ALLOWED", "example.com")
    text = page_text(run(_whole_app, work))
    assert "half set up" in text and "pupils.csv" not in text


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1", "127.8.0.1", "[::1]", "0.0.0.0", "app.localhost"])
def test_loopback_addresses_are_recognised(host):
    assert is_local(f"http://{host}:8501/graph")


@pytest.mark.parametrize("host", ["example.com", "192.0.2.7", "localhost.example.com"])
def test_other_addresses_are_not(host):
    assert not is_local(f"https://{host}/graph")
