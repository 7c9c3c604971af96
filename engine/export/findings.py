"""The answers to every question that an analysis asks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..analysis import Analysis
from ..basics import Progress, no_progress
from ..errors import InputError, NotIdentified
from ..topics.common.answer import Answer
from ..topics.common.study import Question, Runner, Study
from ..topics.offers import refused_duration
from ..topics.registry import TOPICS
from .snapshot import Snapshot


@dataclass(frozen=True)
class Finding:
    topic: str
    answers: tuple[Answer, ...] = ()
    #: Why there is no answer.
    refusal: str = ""


def questions(analysis: Analysis, study: Study, progress: Progress = no_progress) -> Iterator[tuple[str, Question]]:
    """Those that were asked, less those that make no sense for a typed model, a duration or these rows."""
    asked = analysis.routed(study).asked()
    for place, (name, question) in enumerate(asked.items()):
        progress(place / len(asked))
        if name == "what_if" and analysis.timed_outcome(study):
            continue
        if name == analysis.design and refused_duration(analysis, study):
            continue
        if TOPICS[name].of_series not in (None, study.series is not None):
            continue
        if study.loaded is not None or not TOPICS[name].needs_table:
            yield name, question


def findings(snapshot: Snapshot, run: Runner | None = None, progress: Progress = no_progress) -> list[Finding]:
    """Computed now. A figure that differs from the one that was shared says so in its answer's cautions."""
    study = snapshot.analysis.study(snapshot.table, run)
    found = []
    for name, question in questions(snapshot.analysis, study, progress):
        try:
            answers = tuple(
                replace(answer, cautions=(*snapshot.changes(TOPICS[name].page, answer), *answer.cautions))
                for answer in question.resolved(study).answers(study)
            )
            found.append(Finding(TOPICS[name].title, answers))
        except (InputError, NotIdentified) as error:
            found.append(Finding(TOPICS[name].title, refusal=error.on_a_page))
    return [finding for finding in found if finding.answers or finding.refusal]
