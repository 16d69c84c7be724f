import threading
import time

from srviewer.runtime.lanes import Lanes
from srviewer.runtime.parallel import map_parallel


def test_lanes_stand_still_while_their_task_is_paused(monkeypatch):
    monkeypatch.setenv("SRVIEWER_THREADS", "2")
    lanes, steps, during_pause = Lanes(1), [], []

    def work(item):
        while not during_pause:
            lanes.check()
            steps.append(item)
            time.sleep(0.001)
        return item

    def report():
        if len(set(steps)) == 2 and not during_pause:
            before = len(steps)
            time.sleep(0.1)
            during_pause.append(len(steps) - before)

    assert list(lanes.map(work, "abc", report)) == ["a", "b", "c"]
    assert during_pause[0] <= 2  # each may have been in the middle of a step


def test_items_too_large_for_the_memory_take_turns_and_get_the_pool(monkeypatch):
    monkeypatch.setenv("SRVIEWER_THREADS", "2")
    lanes, at_work = Lanes(10), set()

    def work(item):
        with lanes.holding(12):
            at_work.add(item)
            threads = map_parallel(lambda _: threading.current_thread(), range(4))
            company = len(at_work)
            at_work.remove(item)
        return company, threading.current_thread() in threads

    assert set(lanes.map(work, range(5), lambda: None)) == {(1, False)}
