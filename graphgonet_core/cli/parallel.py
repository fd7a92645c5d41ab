"""Spreading a command's work over the processor's cores."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextvars import ContextVar
from itertools import islice
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from graphgonet_core.errors import InputError

FORKS = sys.platform == "linux"
Task = TypeVar("Task")
Result = TypeVar("Result")
_is_worker = ContextVar("is_worker", default=False)
_work: Callable[[int], Any]  # in a forked worker


def on_all_cores(function: Callable[[Task], Iterable[Result]], tasks: Sequence[Task]) -> Iterator[Result]:
    """The results of `function` for each task in turn. Only they are pickled, and only a few wait at a time.

    On Linux the workers are forks, which share the model and the matrix and start at once. Elsewhere forking is
    not safe, and they are threads. The first task runs here, so that what it loads is loaded once. A worker that
    calls this starts no further workers.
    """
    workers = 1 if _is_worker.get() or len(tasks) < 3 else min(cpu_count(), len(tasks) - 1)
    for task in tasks if workers == 1 else tasks[:1]:
        yield from function(task)
    if workers == 1:
        return

    def work(number: int) -> list[Result]:
        _is_worker.set(True)
        return list(function(tasks[number]))

    with threadpool_limits(1):
        executor, run = _executor(work, workers)
        submitted = (executor.submit(run, number) for number in range(1, len(tasks)))
        try:
            waiting: deque[Future[list[Result]]] = deque(islice(submitted, 4 * workers))
            while waiting:
                results = waiting.popleft().result()
                waiting.extend(islice(submitted, 1))
                yield from results
        except BrokenExecutor:
            raise InputError(
                "A worker was killed, most likely for lack of memory. Set LOKY_MAX_CPU_COUNT=1 to use only one.",
                kind="limit",
            ) from None
        finally:
            executor.shutdown(cancel_futures=True)


def cpu_count() -> int:
    """The cores that this process may use, within a container's quota and LOKY_MAX_CPU_COUNT."""
    import joblib

    return int(joblib.cpu_count())


def _executor(work: Callable[[int], Any], workers: int) -> tuple[Executor, Callable[[int], Any]]:
    if not FORKS:
        return ThreadPoolExecutor(workers), work
    return ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), _start, (work,)), _run


def _start(work: Callable[[int], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # on Ctrl-C, end at once and without a traceback
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A scheduler that kills the command must not leave workers behind."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(number: int) -> Any:
    return _work(number)
