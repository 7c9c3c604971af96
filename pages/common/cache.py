"""How the dashboard calls the engine: results are remembered, and long work is queued, shown and can be cancelled."""

import uuid
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from engine.basics import Progress
from engine.errors import InputError
from engine.graph.dag import Graph
from engine.topics.common.call_keys import key_of
from engine.topics.common.graph_drawing import draw
from engine.topics.common.study import P, R, Runner

from . import settings
from .jobs import QUEUE, Job, JobQueue
from .results import Results
from .workers import with_progress

_RESULTS, _JOB, _CANCELLED = "results", "job", "cancelled job"
_SECONDS_BETWEEN_DRAWINGS = 0.3
#: The browser takes longer to lay out more than the search takes to change them.
_MOST_EDGES_SO_FAR = 80


class Cancelled(InputError):
    pass


def results() -> Results:
    if _RESULTS not in st.session_state:
        st.session_state[_RESULTS] = Results()
    return st.session_state[_RESULTS]


def _submit(call: Callable[..., Any]) -> Job:
    return QUEUE.submit(partial(with_progress, call, settings.dask_address()))


@dataclass(frozen=True)
class CachedRunner(Runner):
    def __call__(self, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        return results().of(partial(function, *args, **kwargs))

    def long(self, label: str, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        # Made on every run, so that what follows keeps its place on the page.
        slot = st.empty()
        return results().of(partial(function, *args, **kwargs), lambda call: _follow(label, call, slot))


def watched(label: str, call: Callable[..., R]) -> R:
    """Shown and cancellable like a long job, but neither remembered nor queued behind other users' jobs."""
    job = JobQueue().submit(partial(with_progress, call, None))
    try:
        _show_progress(label, job, st.empty())
        return job.outcome.result()
    finally:
        job.stopped = True


class WatchedRunner(Runner):
    """For a call under `watched`, whose thread has no session and draws nothing. Long work is still queued."""

    def __init__(self, kept: Results, progress: Progress) -> None:
        self._kept, self._progress, self._done = kept, progress, 0.0

    def report(self, done: float) -> None:
        self._done = done
        self._progress(done)

    def __call__(self, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        self._progress(self._done)
        return self._kept.of(partial(function, *args, **kwargs))

    def long(self, label: str, function: Callable[P, R], /, *args: P.args, **kwargs: P.kwargs) -> R:
        return self._kept.of(partial(function, *args, **kwargs), self._queued)

    def _queued(self, call: partial[R]) -> R:
        job = _submit(call)
        try:
            while not job.finishes_within(_SECONDS_BETWEEN_DRAWINGS):
                self._progress(self._done)
            return job.outcome.result()
        finally:
            job.stopped = True


def _job_for(key: Hashable, call: Callable[..., Any]) -> Job:
    """A user has one job at a time. A rerun with the same inputs picks it up; other inputs replace it."""
    if _JOB in st.session_state:
        earlier_key, earlier = st.session_state[_JOB]
        if earlier_key == key and not earlier.stopped:
            return earlier
        earlier.stopped = True
        earlier.finishes_within(0.3)  # Its worker is usually free again by then.
    st.session_state[_JOB] = key, (job := _submit(call))
    return job


def _follow(label: str, call: partial[R], slot: Any) -> R:
    key = key_of(call)
    if st.session_state.get(_CANCELLED) != key:
        job = _job_for(key, call)
        _show_progress(label, job, slot)
        st.session_state.pop(_JOB, None)
        if not job.stopped:
            return job.outcome.result()
    slot.button("Run again", key=uuid.uuid4().hex, on_click=_forget_cancelled, icon=":material/replay:")
    raise Cancelled(f"{label}: cancelled.")


def _show_progress(label: str, job: Job, slot: Any) -> None:
    """Returns when the job has ended. Drawing is also where Streamlit stops a run whose inputs have changed."""
    if job.finishes_within(_SECONDS_BETWEEN_DRAWINGS):
        return
    # The frame shows its Cancel button while a container with such a key is on the page.
    with slot.container(key=f"job-{uuid.uuid4().hex}", gap="xsmall"):
        caption, bar, picture = st.empty(), st.empty(), st.empty()
    drawn = job.edges[:0]
    while not job.outcome.done():
        place = job.place_in_queue
        caption.text(f"{label}: number {place} in the queue" if place else label)
        bar.progress(job.done)
        if drawn != (edges := job.edges) and len(edges) <= _MOST_EDGES_SO_FAR:
            with picture.container():
                st.caption("The best graph so far. It may still change.")
                st.graphviz_chart(draw(Graph(drawn := edges), unsure=edges).dot)
        job.finishes_within(_SECONDS_BETWEEN_DRAWINGS)
    slot.empty()


def cancel() -> None:
    """Stop this user's job. Its page does not start it again until asked."""
    if _JOB in st.session_state:
        st.session_state[_CANCELLED], job = st.session_state.pop(_JOB)
        job.stopped = True


def _forget_cancelled() -> None:
    st.session_state.pop(_CANCELLED, None)
