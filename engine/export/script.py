"""A Python script that reproduces an analysis through the public API. Users' text enters it only as `repr`."""

from ..basics import Progress, no_progress
from ..errors import InputError, NotIdentified
from ..topics.common.comparison import spelled
from ..topics.common.study import Runner
from ..topics.registry import TOPICS
from ..version import __version__
from .findings import questions
from .snapshot import Snapshot, from_json, to_json

_INSTALLING = f"Install Elsewise {__version__}: in a copy of its source, run: python -m pip install ."
_OPENING = f'''"""Reproduces an analysis made with Elsewise {__version__}.

{_INSTALLING}
Then run this script with that Python, in the folder that holds the saved analysis.
"""

import io
import sys

try:
    from elsewise import engine
except ImportError:
    try:
        import engine  # In a checkout, the package is plain `engine`.
    except ImportError:
        sys.exit({_INSTALLING!r})

if isinstance(sys.stdout, io.TextIOWrapper):
    sys.stdout.reconfigure(encoding="utf-8")  # Redirected output on Windows would lack most characters.
'''


def _reading(snapshot: Snapshot, file_name: str) -> list[str]:
    if snapshot.table is None:
        return ["table = None"]
    refusal = (
        f"{file_name} is not the saved analysis that this script was made with: its table or preparation differs. "
        "Download the two together."
    )
    # As the saved file will give it back.
    preparation = from_json(to_json(snapshot)).analysis.preparation
    return [
        f"saved = engine.read_saved({file_name!r})",
        f"fingerprint = {snapshot.table.fingerprint!r}",
        f"preparation = {spelled(preparation)}",
        "if not saved.table or (saved.table.fingerprint, saved.analysis.preparation) != (fingerprint, preparation):",
        f"    sys.exit({refusal!r})",
        "table = engine.prepare(saved.table, preparation)",
    ]


def script(snapshot: Snapshot, file_name: str, run: Runner | None = None, progress: Progress = no_progress) -> str:
    """The script takes its table from the saved analysis called `file_name`."""
    analysis = snapshot.analysis
    study = analysis.study(snapshot.table, run)
    lines = [
        _OPENING,
        *_reading(snapshot, str(file_name)),
        f"graph = {spelled(analysis.graph)}",
        f"knowledge = {spelled(analysis.knowledge)}",
        f"equations = {analysis.equations!r}",
        f"seed = {analysis.seed}",
    ]
    for name, question in questions(analysis, study, progress):
        try:
            body = question.resolved(study).script(study)
        except (InputError, NotIdentified) as error:
            body = [f"print({str(error)!r})"]
        if body:
            lines += ["", f"# {TOPICS[name].title}", *body]
    return "\n".join(lines) + "\n"
