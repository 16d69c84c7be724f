import itertools
import threading

import pytest

from srviewer.runtime.lazy import cached_property
from srviewer.runtime.parallel import map_parallel
from srviewer.runtime.priority import Priority
from srviewer.runtime.scheduler import Latest, work_clock

PATIENCE = 60


def test_a_superseded_task_is_never_heard_from(loop):
    heard = []

    def work(name):
        loop.scheduler.post(lambda: heard.append(f"part of {name}"))
        return name

    loop.scheduler.submit("key", lambda _: work("old"), heard.append)
    loop.scheduler.submit("key", lambda _: work("new"), heard.append)
    loop.finish()
    assert heard == ["part of new", "new"]


def test_an_unexpected_error_becomes_a_message(loop):
    loop.scheduler.submit("key", lambda _: 1 / 0, pytest.fail)
    loop.finish()
    assert "ZeroDivisionError" in loop.errors[0]


def test_tasks_run_by_priority_and_then_in_the_order_of_submission(loop):
    order, submitted = [], [(priority, number) for number in (1, 2) for priority in reversed(Priority)]
    for key in submitted:
        loop.scheduler.submit(key, lambda _, key=key: order.append(key), priority=key[0])
    loop.finish()
    assert order == sorted(submitted)


def test_a_sweep_and_its_tiles_stand_still_for_a_pane_and_its_clock_does_too(loop, monkeypatch):
    monkeypatch.setenv("SRVIEWER_THREADS", "2")
    monkeypatch.setattr("srviewer.runtime.priority._HANDOVER_SECONDS", 10**6)
    now, tiles, seconds, counts = [0.0], [], [], []
    monkeypatch.setattr("time.perf_counter", lambda: now[0])
    started, pane_done = threading.Event(), threading.Event()

    def tile(_):
        started.set()
        threading.Event().wait(0.002)
        tiles.append(1)

    def sweep(progress):
        start = work_clock()
        while not pane_done.is_set():
            map_parallel(tile, range(50), progress)
        seconds.append(work_clock() - start)

    def pane(progress):
        counts.append(len(tiles))
        map_parallel(lambda _: threading.Event().wait(0.002), range(20), progress)
        now[0] += 100
        counts.append(len(tiles))
        pane_done.set()

    loop.scheduler.submit("sweep", sweep, priority=Priority.SWEEP)
    loop.start()
    assert started.wait(PATIENCE)
    loop.scheduler.submit("pane", pane, priority=Priority.IN_VIEW)
    loop.finish()
    assert counts[0] == counts[1]
    assert seconds == [0]


def test_a_step_that_cannot_pause_does_not_hold_the_user_up(loop):
    started, answered, heard = threading.Event(), threading.Event(), []

    def compile_kernels(_):
        started.set()
        return answered.wait(PATIENCE)

    loop.scheduler.submit("compile", compile_kernels, heard.append, priority=Priority.IDLE)
    loop.start()
    assert started.wait(PATIENCE)
    loop.scheduler.submit("open", lambda _: answered.set())
    loop.finish()
    assert heard == [True]


def test_a_task_that_pauses_inside_a_cached_property_does_not_lock_the_next_one_out(loop):
    started, finished = threading.Event(), threading.Event()

    class Pair:
        def __init__(self, progress=None):
            self.progress = progress

        @cached_property
        def error(self):
            started.set()
            while self.progress and not finished.wait(0.002):
                self.progress(0)
            finished.set()

    loop.scheduler.submit("score", lambda progress: Pair(progress).error, priority=Priority.SCORES)
    loop.start()
    assert started.wait(PATIENCE)
    loop.scheduler.submit("steps", lambda _: Pair().error)
    loop.start()
    assert finished.wait(PATIENCE)
    loop.finish()


def test_a_task_that_is_cancelled_while_it_waits_never_starts(loop):
    released, ran = threading.Event(), []
    loop.scheduler.submit("first", lambda _: released.wait(PATIENCE))
    loop.scheduler.submit("second", ran.append)
    loop.start()
    loop.scheduler.cancel("second")
    loop.posted.get(timeout=PATIENCE)()  # its thread ends while the first is still at work
    released.set()
    loop.finish()
    assert ran == []


def test_a_burst_of_requests_takes_two_threads_and_a_repeated_one_none(loop):
    heard = []
    latest = Latest(loop.scheduler, heard.append)
    for number in itertools.chain(range(50), [49]):
        latest.request(number, lambda _, number=number: number)
    loop.finish()
    assert not latest.request(49, pytest.fail)
    assert (heard, len(loop.threads)) == ([49], 2)
