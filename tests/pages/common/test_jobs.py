import os
import time

import numpy as np
import pandas as pd
import pytest

from engine.errors import InputError
from pages.common import jobs
from pages.common.jobs import JobQueue
from pages.common.workers import Interrupted


def eventually(condition, *watched):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        for job in watched:
            job.finishes_within(0)
        time.sleep(0.01)


def outcome(job):
    eventually(job.outcome.done, job)
    return job.outcome.result()


def held_until(flag):
    def work(progress):
        while not flag.exists():
            sum(range(20_000))
            progress(0.25)
        return os.getpid()

    return work


@pytest.fixture(scope="module")
def hired():
    queue = JobQueue()
    queue.hire(1)
    return queue


@pytest.fixture
def queue(hired, monkeypatch):
    monkeypatch.setattr(jobs, "_TRIAL_CPU_SECONDS", 0.05)
    eventually(lambda: hired._idle)
    return hired


def test_a_job_runs_in_another_process_and_reports_progress(queue, tmp_path):
    job = queue.submit(held_until(tmp_path / "go"))
    eventually(lambda: job.done == 0.25, job)
    (tmp_path / "go").touch()
    assert outcome(job) != os.getpid()


def test_heavy_jobs_queue_in_order_while_a_small_one_passes(queue, tmp_path):
    first = queue.submit(held_until(tmp_path / "first"))
    eventually(lambda: first.done, first)
    second = queue.submit(held_until(tmp_path / "rest"))
    eventually(lambda: second.place_in_queue == 1, first, second)
    third = queue.submit(held_until(tmp_path / "rest"))
    eventually(lambda: third.place_in_queue == 2, first, second, third)
    assert outcome(queue.submit(lambda progress: "small")) == "small"
    (tmp_path / "first").touch()
    eventually(lambda: (second.place_in_queue, third.place_in_queue) == (0, 1), first, second, third)
    (tmp_path / "rest").touch()
    assert outcome(first) == outcome(second) == outcome(third) != os.getpid()


def test_cancelling_frees_the_same_worker(queue, tmp_path):
    worker = outcome(queue.submit(lambda progress: os.getpid()))
    job = queue.submit(held_until(tmp_path / "never"))
    eventually(lambda: job.done, job)
    job.stopped = True
    with pytest.raises(Interrupted):
        outcome(job)
    assert outcome(queue.submit(lambda progress: os.getpid())) == worker


def test_a_job_that_nobody_waits_for_ends(queue, tmp_path, monkeypatch):
    monkeypatch.setattr(jobs, "_SECONDS_UNWATCHED", 0.2)
    job = queue.submit(held_until(tmp_path / "never"))
    assert isinstance(job.outcome.exception(timeout=90), Interrupted)


def test_a_refusal_comes_back_as_it_was_raised(queue):
    def refuse(progress):
        raise InputError("“age” is constant.")

    with pytest.raises(InputError, match="“age” is constant"):
        outcome(queue.submit(refuse))


def test_a_worker_that_dies_is_explained_and_replaced(queue):
    with pytest.raises(InputError, match="ended early"):
        outcome(queue.submit(lambda progress: os._exit(1)))
    eventually(lambda: queue._idle)
    assert outcome(queue.submit(lambda progress: os.getpid())) != os.getpid()


def test_large_arrays_go_to_a_worker_and_back_whole(queue):
    values = np.random.default_rng(0).normal(size=(600, 500))
    found = outcome(
        queue.submit(lambda progress: [values.T, values[::2], values[0], pd.Series(values.ravel(), dtype=str)])
    )
    for own, expected in zip(found[:3], [values.T, values[::2], values[0]], strict=True):
        np.testing.assert_array_equal(own, expected)
        assert own.flags.writeable
    assert found[3].iloc[-1] == str(values[599, 499])
