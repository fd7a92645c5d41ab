import threading

import pytest

from graphgonet_core.cli import parallel


@pytest.fixture(autouse=True)
def as_on_windows(monkeypatch):
    monkeypatch.setattr(parallel, "FORKS", False)
    monkeypatch.setattr(parallel, "cpu_count", lambda: 2)


def test_results_keep_their_order_and_workers_start_no_workers():
    def outer(task):
        own = threading.get_ident()
        for part, thread in parallel.on_all_cores(lambda part: [(part, threading.get_ident())], range(3)):
            yield task, part, thread == own

    results = list(parallel.on_all_cores(outer, range(30)))
    assert [result[:2] for result in results] == [(task, part) for task in range(30) for part in range(3)]
    assert [same_thread for task, _, same_thread in results if task] == [True] * 87


def test_a_workers_error_ends_the_work():
    started = []

    def work(task):
        started.append(task)
        return [1 / (task - 3)]

    with pytest.raises(ZeroDivisionError):
        list(parallel.on_all_cores(work, range(1000)))
    assert len(started) < 20
