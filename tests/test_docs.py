"""The manual's code runs, and its links lead somewhere."""

import re

import pytest

import engine

from .conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
CODE = {page: re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL) for page in PAGES}


def name_of(page):
    return str(page.relative_to(ROOT))


def prose_of(page, also_without=""):
    return re.sub(r"```.*?```" + also_without, "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [page for page in PAGES if CODE[page]], ids=name_of)
def test_code_runs(page, tmp_path, monkeypatch):
    """A page's blocks share their names, and find `data/` as in a checkout."""
    (tmp_path / "data").symlink_to(ROOT / "data")
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in CODE[page]:
        exec(compile(block, name_of(page), "exec"), names)
    assert len(names) > 1


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose_of(page, r"|`[^`\n]*`")):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_every_public_name_loads_and_is_listed():
    listed = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in engine.__all__ if not (getattr(engine, name) and f"`{name}" in listed)] == []
