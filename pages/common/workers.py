"""Processes that run one heavy job at a time, so that it holds neither the server's GIL nor its memory."""

import gc
import multiprocessing
import pickle
import signal
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import cloudpickle
import numpy as np

from engine.basics import Progress
from engine.errors import InputError
from engine.stats.blocks import blocks
from engine.stats.cluster import on_cluster

Work = Callable[[Progress], Any]
#: A pickle, and then the contents of its large arrays.
_Message = Sequence[memoryview]

_SECONDS_BETWEEN_REPORTS = 0.1
_SECONDS_TO_STOP = 2.0
#: A message of no parts.
_STOP: _Message = ()
_LARGE_ARRAY_BYTES = 1_000_000
#: A pipe copies each piece twice, which is cheap only within the cache. Smaller pieces wait more often for the GIL.
_PIECE_BYTES = 2**20


class Interrupted(BaseException):
    """Raised through `progress` to end a job. Not an `Exception`, so that no engine code swallows it."""


def warm_up() -> None:
    """Import now what the engine would otherwise import during someone's first question."""
    import pygam  # noqa: F401

    from engine import analysis  # noqa: F401


def with_progress(call: Callable[..., Any], cluster: str | None, progress: Progress) -> Any:
    """With its first two arguments bound, this is `Work`."""
    with on_cluster(cluster):
        return call(progress=progress)


def _packed(value: Any) -> _Message:
    """Large arrays stay out of the pickle, which would copy them several times on their way."""
    arrays: list[memoryview] = []

    def stays_inside(array: pickle.PickleBuffer) -> bool:
        if not (is_small := array.raw().nbytes < _LARGE_ARRAY_BYTES):
            arrays.append(array.raw())
        return is_small

    return [memoryview(cloudpickle.dumps(value, protocol=5, buffer_callback=stays_inside)), *arrays]


def _unpacked(parts: _Message) -> Any:
    return pickle.loads(parts[0], buffers=parts[1:])


def _send(pipe: Connection, parts: _Message) -> None:
    pipe.send(list(map(len, parts)))
    for part in parts:
        for block in blocks(len(part), _PIECE_BYTES):
            pipe.send_bytes(part[block])


def _receive(pipe: Connection) -> _Message:
    parts = [np.empty(size, np.uint8).data for size in pipe.recv()]
    for part in parts:
        for block in blocks(len(part), _PIECE_BYTES):
            pipe.recv_bytes_into(part[block])
    return parts


def _outcome(request: _Message, pipe: Connection) -> _Message:
    reported_at = 0.0

    def progress(done: float) -> None:
        nonlocal reported_at
        if time.monotonic() - reported_at > _SECONDS_BETWEEN_REPORTS:
            reported_at = time.monotonic()
            if pipe.poll():
                raise Interrupted
            _send(pipe, _packed(("progress", done)))

    try:
        return _packed(("result", _unpacked(request)(progress)))
    except (Exception, Interrupted) as error:
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return _packed(("error", error))


def _serve(pipe: Connection) -> None:
    """Ends when the server's end of the pipe closes, however the server ended."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warm_up()
    gc.freeze()
    with suppress(EOFError, OSError):
        pipe.send("ready")
        while True:
            if request := _receive(pipe):
                _send(pipe, _outcome(request, pipe))
            # Keep nothing of a user's table between jobs.
            del request
            gc.collect()


class Worker:
    def __init__(self) -> None:
        """Returns once the process has loaded the engine."""
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        # If it dies while loading, its first job says so.
        with suppress(EOFError, OSError):
            self._pipe.recv()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def run(self, work: Work, progress: Progress) -> Any:
        """`progress` is called several times a second, and may raise `Interrupted`."""
        request = _packed(work)
        try:
            _send(self._pipe, request)
            kind, value = self._follow(progress)
        except (EOFError, OSError, MemoryError) as error:
            # Half a message may be left in the pipe, where the next job would read it.
            self.kill()
            raise InputError(
                "This computation ended early, most likely for lack of memory. Try fewer rows or columns."
            ) from error
        if kind == "error":
            raise value
        return value

    def kill(self) -> None:
        self._process.kill()
        self._process.join()

    def _follow(self, progress: Progress) -> tuple[str, Any]:
        done = 0.0
        while True:
            if self._pipe.poll(_SECONDS_BETWEEN_REPORTS):
                kind, value = _unpacked(_receive(self._pipe))
                if kind != "progress":
                    return kind, value
                done = value
            try:
                progress(done)
            except Interrupted:
                self._stop()
                raise

    def _stop(self) -> None:
        """Ask first: a new process takes seconds to load."""
        _send(self._pipe, _STOP)
        while self._pipe.poll(_SECONDS_TO_STOP):
            if _unpacked(_receive(self._pipe))[0] != "progress":
                return
        self.kill()
