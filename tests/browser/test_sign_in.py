"""A hosted dashboard as the guide sets it up: under a sub-path behind nginx, with sign-in."""

import json
import re
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests
from playwright.sync_api import expect

from pages.common.store import ShareLink
from tests import services
from tests.pages.common.test_hosts import connects

from . import driver
from .sharing import main_text, own_analysis, share, stored, stored_drafts
from .test_drafts import expect_homework
from .test_links import set_homework


@dataclass
class Hosted:
    url: str
    link: ShareLink
    secrets: Path
    provider: str


@pytest.fixture(scope="module")
def hosted(browser, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("hosted"), driver.free_port()
    link = stored(folder / "links", own_analysis(page="graph"))
    users = [{"sub": name, "email": name, "email_verified": True} for name in ("ada@example.com", "bo@example.org")]
    with services.identity_provider(*(f"--user-claims={json.dumps(user)}" for user in users)) as metadata:
        secrets = services.documented("toml").replace("https://tools.example.com", f"http://127.0.0.1:{port}")
        secrets = secrets.replace("https://login.example.com/.well-known/openid-configuration", metadata)
        (path := folder / "secrets.toml").write_text(secrets)
        guide = (driver.ROOT / "docs" / "hosting.md").read_text(encoding="utf-8")
        flags = re.search(r"streamlit run app.py (--server.baseUrlPath.*)", guide)[1].split()
        flags += "--server.allowedHosts=127.0.0.1", f"--secrets.files={path}"
        with (
            driver.serve(
                *flags, path="/elsewise", ELSEWISE_STORE=str(folder / "links"), ELSEWISE_WORKERS="0"
            ) as server,
            services.nginx(folder, port, urlsplit(server.url).port) as url,
        ):
            yield Hosted(url, link, path, metadata.partition("/.well-known")[0])


@pytest.fixture(autouse=True)
def close_contexts(browser):
    yield
    for context in browser.contexts:
        context.close()


def sign_in(page, address):
    # The provider's form names a style sheet on the internet.
    page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", lambda route: route.abort())
    page.get_by_role("button", name="Sign in").click()
    page.get_by_placeholder("sub").fill(address)
    page.get_by_role("button", name="Authorize").click()


def end_the_sign_in(page):
    page.context.clear_cookies(name=re.compile("^_streamlit_user"))
    page.reload()


def expect_work(page):
    expect(page.get_by_text("pupils.csv").first).to_be_visible()
    driver.settle(page)


def expect_shut_out(page, message):
    expect(page.get_by_text(message)).to_be_visible()
    expect(page.get_by_text("pupils.csv")).to_have_count(0)
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_deep_link_to_a_cold_server_opens_after_sign_in_and_signing_out_ends_every_tab(browser, hosted):
    address = f"{hosted.url}/graph?link={hosted.link.token}"
    page = driver.visit(browser, address)
    assert main_text(page).split() == ["Sign", "in", "to", "use", "Elsewise.", "Sign", "in"]
    sign_in(page, "ada@example.com")
    expect_work(page)
    assert page.url == address
    assert share(page)[0].startswith(f"{hosted.url}/graph?link=")

    other = page.context.new_page()
    other.goto(address)
    expect_work(other)
    driver.click(other, "Share")
    assert stored_drafts(other) == {"drafts": 2, "tables": 1}
    page.get_by_role("button", name="Sign out").click()
    expect_shut_out(other, "Sign in to use Elsewise.")
    assert stored_drafts(other) == {"drafts": 0, "tables": 0}
    assert "pupils" not in other.evaluate("JSON.stringify(sessionStorage)")
    sign_in(other, "ada@example.com")
    expect_work(other)


@pytest.mark.parametrize("address", ["bo@example.org", "no-claim-of-verification@example.com"])
def test_someone_who_is_not_listed_or_verified_reaches_no_page_and_no_link(browser, hosted, address):
    page = driver.visit(browser, f"{hosted.url}/?revoke={hosted.link.revoking_token}")
    assert "Revoke" not in main_text(page)
    sign_in(page, address)
    refusal = page.get_by_text(f"{address} is not verified or not on the list")
    expect(refusal).to_be_visible()
    page.goto(f"{hosted.url}/direction?link={hosted.link.token}")
    expect(refusal).to_be_visible()
    for title in ("Data", "Graph", "Intervene", "What-if"):
        driver.go_to(page, title)
        assert main_text(page).split() == [*refusal.inner_text().split(), "Sign", "out"]


def test_an_expired_sign_in_is_asked_for_again_and_the_draft_comes_back(browser, hosted):
    def sign_in_for(seconds):
        claims = {"email": "cy@example.com", "email_verified": True, "exp": int(time.time()) + seconds}
        requests.put(f"{hosted.provider}/users/cy", json=claims).raise_for_status()
        sign_in(page, "cy")

    def gets_in_for(seconds):
        sign_in_for(seconds)
        work = page.get_by_text("pupils.csv")
        expect(work.or_(page.get_by_text(expired)).first).to_be_visible()
        return work.count() > 0

    page, expired = driver.visit(browser, f"{hosted.url}/?link={hosted.link.token}"), "Your sign-in has expired"
    sign_in_for(3600)
    expect_work(page)
    driver.go_to(page, "What-if")
    set_homework(page, "1.37")
    end_the_sign_in(page)
    # It must lapse in an open tab, and on a busy machine a short one lapses before the page is drawn.
    assert any(gets_in_for(seconds) for seconds in (6, 12, 24, 48))
    expect_shut_out(page, expired)
    sign_in_for(3600)
    expect_homework(page, "1.37")
    assert stored_drafts(page) == {"drafts": 1, "tables": 1}


def test_a_draft_waits_for_its_owner_to_sign_in_again_and_is_offered_to_nobody_else(browser, hosted):
    claims = {"email": "di@example.com", "email_verified": True}
    requests.put(f"{hosted.provider}/users/di", json=claims).raise_for_status()
    page = driver.visit(browser, hosted.url)
    sign_in(page, "ada@example.com")
    driver.click(page, "Homework and exams")
    driver.go_to(page, "Data")
    driver.click(page, "Prepare", role="tab")
    end_the_sign_in(page)
    sign_in(page, "di")
    expect(page.get_by_text("Or start from an example")).to_be_visible()
    driver.settle(page)
    expect(page.get_by_text("Recent work")).to_have_count(0)
    end_the_sign_in(page)
    sign_in(page, "ada@example.com")
    expect(page.get_by_role("tab", name="Prepare")).to_have_attribute("aria-selected", "true")


def test_secrets_that_break_or_are_emptied_close_a_running_server_until_they_are_mended(browser, hosted):
    def save(content, encoding="utf-8"):
        # In one step: Streamlit goes by the file's time, which emptying and filling it can share.
        (written := hosted.secrets.with_suffix(".new")).write_text(content, encoding=encoding)
        written.replace(hosted.secrets)

    page, whole = driver.visit(browser, f"{hosted.url}/?link={hosted.link.token}"), hosted.secrets.read_text()
    sign_in(page, "ada@example.com")
    expect_work(page)
    try:
        save(whole, "utf-8-sig")
        expect_shut_out(page, "Elsewise is closed")
        save("")
        expect_shut_out(page, "half set up")
        assert "half set up" in main_text(driver.visit(browser, f"{hosted.url}/?link={hosted.link.token}"))
    finally:
        save(whole)
    expect_work(page)


def test_the_proxy_serves_the_name_in_the_guide_and_no_other(hosted):
    assert connects(hosted.url, "tools.example.com")
    assert not connects(hosted.url, "other.test")
