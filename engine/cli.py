"""The `elsewise` command's arguments. Nothing heavy is imported here, so that the dashboard starts at once."""

import argparse
import io
import runpy
import sys
from collections.abc import Sequence
from pathlib import Path

from .errors import InputError, NotIdentified
from .version import __version__

_APP = Path(__file__).parent.parent / "app.py"


def _table_arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("file", metavar="FILE", help="a CSV, text, Excel, Parquet, Stata, SPSS or SAS file")
    parser.add_argument("--json", action="store_true", help="print the result's fields as JSON")
    parser.add_argument("--seed", type=int, default=0, help="for folds and subsamples (default 0)")
    reading = parser.add_argument_group("where the file is ambiguous")
    reading.add_argument("--sheet", help="the sheet of a workbook")
    reading.add_argument("--separator", help="the character between cells")
    reading.add_argument("--header", type=int, help="the line that holds the names, or 0 for none")
    reading.add_argument("--drop-first", type=int, metavar="N", help="leave out N lines right under the names")
    reading.add_argument("--drop-last", type=int, metavar="N", help="leave out N lines at the end")
    reading.add_argument("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark, . or ,")
    reading.add_argument("--date-order", help="day, month or year: which comes first")
    reading.add_argument("--encoding", help="such as cp1251 or shift_jis")
    return parser


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="elsewise", description="Causal questions. Alone, it starts the dashboard.")
    parser.add_argument("--version", action="version", version=f"elsewise {__version__}")
    parser.add_argument("--port", type=int, help="the dashboard's port (default 8501)")
    parser.add_argument("--host", help="the address to listen on (default 127.0.0.1: this machine only)")
    commands = parser.add_subparsers(dest="command")

    direction = commands.add_parser("direction", parents=[_table_arguments()], help="does X cause Y, or Y cause X?")
    direction.add_argument("x", metavar="X")
    direction.add_argument("y", metavar="Y")
    direction.add_argument("--given", nargs="+", default=(), metavar="COLUMN", help="adjust for these first")

    discover = commands.add_parser("discover", parents=[_table_arguments()], help="find the causal graph")
    discover.add_argument("--columns", nargs="+", metavar="COLUMN", help="search these only")
    discover.add_argument("--density", type=float, default=0.0, help="from -2 (fewer edges) to 2 (more)")

    report = commands.add_parser("report", help="run a saved analysis and write its HTML report")
    report.add_argument("file", metavar="FILE", type=Path, help="a .elsewise file, from Share in the dashboard")
    report.add_argument("-o", "--output", type=Path, metavar="HTML", help="default: beside FILE, if that name is free")
    report.add_argument("--script", type=Path, metavar="PY", help="also write a script that reproduces the numbers")
    report.add_argument("--tables", type=Path, metavar="FOLDER", help="also write the result tables as CSV")
    return parser


def _serve(options: argparse.Namespace) -> None:
    chosen = {"port": options.port, "address": options.host}
    flags = [f"--server.{name}={value}" for name, value in chosen.items() if value is not None]
    # In this process: Windows cannot replace a process, and its stand-in for that splits paths at spaces.
    sys.argv = ["streamlit", "run", str(_APP), *flags]
    runpy.run_module("streamlit", run_name="__main__")


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        # Windows gives redirected output a code page that lacks most of the characters in names and sentences.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = _parser().parse_args(arguments)
    if options.command is None:
        _serve(options)
    from . import commands

    try:
        getattr(commands, options.command)(options)
    except (InputError, NotIdentified, OSError) as error:
        print(f"elsewise: {error}", file=sys.stderr)
        return 2
    return 0
