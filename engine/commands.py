"""What each subcommand of `elsewise` does. Each imports its own libraries, so that none waits for another's."""

import os
import sys
from argparse import Namespace
from dataclasses import fields

import msgspec

from .errors import InputError
from .table.files.options import ReadOptions
from .table.reading import read_table
from .table.table import Table
from .topics.common.answer import Answer


def direction(options: Namespace) -> None:
    from .discovery.direction.verdict import direction
    from .topics.direction.verdict import verdict_answer

    result = direction(_read(options), options.x, options.y, options.given, seed=options.seed)
    print(_json(result) if options.json else _text(verdict_answer(result)))


def discover(options: Namespace) -> None:
    from .discovery.search import discover

    found = discover(_read(options), columns=options.columns, density=options.density, seed=options.seed)
    if options.json:
        print(_json(found))
        return
    lines = [f"{a} -> {b}{'  (direction unsure)' * ((a, b) in found.unsure)}" for a, b in found.graph.edges]
    lines = lines or ["No edges: the columns look unrelated."]
    lines += [f"{a} and {b} may share a hidden cause." for a, b in found.possibly_confounded]
    print(*lines, *(column.reason for column in found.set_aside), *found.notes, sep="\n")


def report(options: Namespace) -> None:
    from .export.findings import findings
    from .export.report import report
    from .export.saved_file import read_saved
    from .export.script import script
    from .export.tables import tables
    from .stats.cluster import on_cluster
    from .topics.common.study import Runner

    snapshot = read_saved(options.file)
    output = options.output or options.file.with_suffix(".html")
    if options.output is None and output.exists():
        raise InputError(f"“{output}” exists. Name the report with --output, which may replace a file.")
    if options.file.resolve() in [path.resolve() for path in (output, options.script) if path]:
        raise InputError(f"“{options.file}” is the analysis itself. Choose another name to write to.")
    run = Runner()
    with on_cluster(os.environ.get("ELSEWISE_DASK")):
        found = findings(snapshot, run)
    output.write_text(report(snapshot, found, run), encoding="utf-8")
    if options.script:
        options.script.write_text(script(snapshot, str(options.file), run), encoding="utf-8")
    if options.tables:
        options.tables.mkdir(parents=True, exist_ok=True)
        for name, content in tables(found).items():
            (options.tables / name).write_bytes(content)
    for finding in found:
        print(finding.topic, finding.refusal or "\n".join(answer.sentence for answer in finding.answers), "", sep="\n")
    print(f"The report is in {output}.")


def _read(options: Namespace) -> Table:
    chosen = {field.name: getattr(options, field.name) for field in fields(ReadOptions)}
    table = read_table(options.file, **{name: value for name, value in chosen.items() if value is not None})
    for note in table.notes:
        print(f"note: {note}", file=sys.stderr)
    return table


def _json(result: object) -> str:
    return msgspec.json.format(msgspec.json.encode(result, enc_hook=lambda scalar: scalar.item())).decode()


def _text(answer: Answer) -> str:
    return "\n".join(filter(None, [answer.sentence, answer.uncertainty, *answer.cautions, answer.rows_used]))
