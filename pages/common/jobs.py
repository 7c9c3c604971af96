"""The queue of heavy jobs, shared by all users.

A job goes to an idle worker. If there is none, it runs in the server for a moment, so that a small job never waits
behind a large one or for a worker to load. If that was not enough, it queues, and starts again in a worker.
"""

import threading
import time
from collections import deque
from concurrent.futures import Future, wait
from contextlib import suppress
from typing import Any

from engine.basics import Advance

from .workers import Interrupted, Work, Worker

_TRIAL_CPU_SECONDS = 1.0
#: A job outlives a rerun of its page, but not its user's interest.
_SECONDS_UNWATCHED = 5.0


class _TooLargeForTrial(BaseException):
    pass


class Job:
    def __init__(self) -> None:
        self.outcome: Future[Any] = Future()
        self.done = 0.0
        #: Of a search: the best graph so far.
        self.edges: tuple[tuple[str, str], ...] = ()
        #: From 1, while it waits for a worker.
        self.place_in_queue = 0
        self.stopped = False
        self._watched_at = time.monotonic()

    def finishes_within(self, seconds: float) -> bool:
        """Whoever wants the result keeps calling this."""
        self._watched_at = time.monotonic() + seconds
        return bool(wait([self.outcome], seconds).done)

    def report(self, done: float) -> None:
        self.done = min(max(done, 0.0), 1.0)
        if isinstance(done, Advance):
            self.edges = done.edges
        if self.stopped or time.monotonic() - self._watched_at > _SECONDS_UNWATCHED:
            self.stopped = True
            raise Interrupted


class JobQueue:
    def __init__(self) -> None:
        self._size = 0
        self._idle: list[Worker] = []
        self._waiting: deque[Job] = deque()
        self._changed = threading.Condition()

    def hire(self, workers: int) -> None:
        """They load in the background. A queue without workers runs every job in this process."""
        self._size += workers
        for _ in range(workers):
            self._start_worker()

    def submit(self, work: Work) -> Job:
        job = Job()

        def run() -> None:
            try:
                job.outcome.set_result(self._run(work, job))
            except (Exception, Interrupted) as error:
                job.outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return job

    def _run(self, work: Work, job: Job) -> Any:
        with self._changed:
            worker = self._idle.pop() if self._idle and not self._waiting else None
        if worker is None:
            with suppress(_TooLargeForTrial):
                return self._try_here(work, job)
            worker = self._wait_for_worker(job)
        try:
            return worker.run(work, job.report)
        finally:
            if worker.alive:
                self._release(worker)
            else:
                self._start_worker()

    def _try_here(self, work: Work, job: Job) -> Any:
        started = time.thread_time()

        def progress(done: float) -> None:
            job.report(done)
            spent = time.thread_time() - started
            # Starting again would be a waste when more than half is done.
            if self._size and spent > _TRIAL_CPU_SECONDS * (2 if done > 0.5 else 1) and done < 1:
                raise _TooLargeForTrial

        return work(progress)

    def _wait_for_worker(self, job: Job) -> Worker:
        with self._changed:
            self._waiting.append(job)
            try:
                while self._waiting[0] is not job or not self._idle:
                    job.place_in_queue = self._waiting.index(job) + 1
                    job.report(0.0)
                    self._changed.wait(0.1)
                return self._idle.pop()
            finally:
                job.place_in_queue = 0
                self._waiting.remove(job)

    def _start_worker(self) -> None:
        threading.Thread(target=lambda: self._release(Worker()), daemon=True).start()

    def _release(self, worker: Worker) -> None:
        with self._changed:
            self._idle.append(worker)
            self._changed.notify_all()


QUEUE = JobQueue()
