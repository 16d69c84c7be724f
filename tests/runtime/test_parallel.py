import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from srviewer.errors import Cancelled
from srviewer.runtime.parallel import checkpoint, map_parallel, single_threaded_blas


@pytest.fixture(autouse=True)
def two_threads(monkeypatch):
    monkeypatch.setenv("SRVIEWER_THREADS", "2")


def test_items_run_at_the_same_time_and_come_back_in_order():
    both = threading.Barrier(2, timeout=20)
    assert map_parallel(lambda item: (both.wait(), item)[1], range(6)) == list(range(6))


def test_nested_use_does_not_starve_the_pool():
    assert map_parallel(lambda n: sum(map_parallel(abs, range(n))), range(6)) == [0, 0, 1, 3, 6, 10]


def test_a_cancel_starts_little_more_and_leaves_nothing_running(cancel_after):
    started, ended = [], []
    with pytest.raises(Cancelled):
        map_parallel(lambda item: (started.append(item), ended.append(item)), range(1000), cancel_after(0))
    assert len(started) == len(ended) < 10


@pytest.mark.parametrize("items", [1, 3])
def test_a_cancel_stops_a_long_item_at_its_checkpoint(cancel_after, items):
    finished = []

    def long_item(item):
        for _ in range(2000):
            checkpoint()
            time.sleep(0.005)
        finished.append(item)

    with pytest.raises(Cancelled):
        map_parallel(long_item, range(items), cancel_after(-1))
    assert not finished


def test_blas_is_held_at_one_thread_from_any_thread_and_then_given_back():
    def blas_threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with single_threaded_blas():
        assert blas_threads() <= {1}
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as worker:
        before = blas_threads()
        assert worker.submit(single_threaded_blas()(blas_threads)).result() <= {1}
        map_parallel(abs, range(4))
        assert blas_threads() == before
