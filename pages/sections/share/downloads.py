"""Save and export. Each file is built when its button is pressed."""

import streamlit as st

from engine.export import saved_file
from engine.export.files import file_stem, zipped
from engine.export.findings import findings
from engine.export.report import report
from engine.export.script import script
from engine.export.snapshot import Snapshot
from engine.export.tables import tables
from pages.common.cache import CachedRunner
from pages.common.display import download_button, text


def offer_downloads(snapshot: Snapshot) -> None:
    stem, run = file_stem(snapshot.analysis.name), CachedRunner()
    saved = stem + saved_file.SUFFIX
    text("Or download it", "heading")
    with st.container(horizontal=True):
        download_button(
            "Saved analysis",
            saved,
            lambda: saved_file.save(snapshot),
            help="The rows and all your choices in one file. Upload it on the Data page to carry on.",
        )
        download_button(
            "Report",
            f"{stem}.html",
            lambda: report(snapshot, findings(snapshot, run), run),
            help="The answers you have looked at, as a web page that works offline. Its charts show some of the rows.",
        )
        download_button(
            "Python script",
            f"reproduce-{stem}.py",
            lambda: script(snapshot, saved, run),
            help="Prints the same numbers. Run it in the folder that holds the saved analysis.",
        )
        download_button(
            "Tables (CSV)",
            f"{stem}-tables.zip",
            lambda: zipped(tables(findings(snapshot, run))),
            help="The main figures and every result table, as CSV files in one zip.",
        )
