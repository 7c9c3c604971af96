"""Save and export. Each file is built when its button is pressed."""

import streamlit as st

from engine.basics import Progress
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

    def build_report(progress: Progress) -> str:
        run = WatchedRunner(kept, progress)
        return report(snapshot, findings(snapshot, run, run.report), run)

    def build_script(progress: Progress) -> str:
        run = WatchedRunner(kept, progress)
        return script(snapshot, saved, run, run.report)

    def build_tables(progress: Progress) -> bytes:
        run = WatchedRunner(kept, progress)
        return zipped(tables(findings(snapshot, run, run.report)))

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
            build_report,
            help="The answers you have looked at, as a web page that works offline. Its charts show some of the rows.",
        )
        download_button(
            "Python script",
            f"reproduce-{stem}.py",
            build_script,
            help="Prints the same numbers. Run it in the folder that holds the saved analysis.",
        )
        download_button(
            "Tables (CSV)",
            f"{stem}-tables.zip",
            build_tables,
            help="The main figures and every result table, as CSV files in one zip.",
        )
