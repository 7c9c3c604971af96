"""Save and export. Each file is built when its button is pressed."""

from collections.abc import Callable

import streamlit as st

from engine.export import saved_file
from engine.export.files import file_stem, zipped
from engine.export.findings import findings
from engine.export.report import report
from engine.export.script import script
from engine.export.snapshot import Snapshot
from engine.export.tables import tables
from pages.common.cache import WatchedRunner, results
from pages.common.display import download_button, text


def offer_downloads(snapshot: Snapshot) -> None:
    stem, kept = file_stem(snapshot.analysis.name), results()
    saved = stem + saved_file.SUFFIX

    def with_runner(build: Callable[[WatchedRunner], bytes | str]) -> Callable[..., bytes | str]:
        return lambda progress: build(WatchedRunner(kept, progress))

    text("Or download it", "heading")
    with st.container(horizontal=True):
        download_button(
            "Saved analysis",
            saved,
            lambda progress: saved_file.save(snapshot),
            help="The rows and all your choices in one file. Upload it on the Data page to carry on.",
        )
        download_button(
            "Report",
            f"{stem}.html",
            with_runner(lambda run: report(snapshot, findings(snapshot, run, run.report), run)),
            help="The answers you have looked at, as a web page that works offline. Its charts show some of the rows.",
        )
        download_button(
            "Python script",
            f"reproduce-{stem}.py",
            with_runner(lambda run: script(snapshot, saved, run, run.report)),
            help="Prints the same numbers. Run it in the folder that holds the saved analysis.",
        )
        download_button(
            "Tables (CSV)",
            f"{stem}-tables.zip",
            with_runner(lambda run: zipped(tables(findings(snapshot, run, run.report)))),
            help="The main figures and every result table, as CSV files in one zip.",
        )
