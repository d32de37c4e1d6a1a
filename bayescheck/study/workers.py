"""Subjects' work in other processes: this machine's cores, or any executor such as Dask's."""

import signal
import time
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

import loky

from bayescheck.analysis.result import Result
from bayescheck.subjects.subject import Subject

Job = tuple[Subject, dict[str, Any]]  # a subject, and what is known of its result

_BATCH_SECONDS = 0.3
_CLUSTER_WIDTH = 1024  # batches in flight


def work_on(jobs: Iterable[Job], wanted: tuple[str, ...]) -> tuple[list[dict[str, Any]], float]:
    """Work out the wanted attributes. Returns what is then known of each, and the time taken."""
    learned, started = [], time.monotonic()
    for subject, known in jobs:
        Result.of(subject, known).work_out(wanted)
        known["done"] = {*known.get("done", ()), *wanted}
        learned.append(known)
    return learned, time.monotonic() - started


def cores(jobs: int | None) -> int:
    return jobs or loky.cpu_count()


def on_cores(todo: list[Job], wanted: tuple[str, ...], count: int) -> Iterator[None]:
    """Do the jobs on this machine, pausing after each in order."""
    # Each worker is one core's worth, and leaves Ctrl-C to this process.
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    executor = loky.ProcessPoolExecutor(
        count, initializer=signal.signal, initargs=(signal.SIGINT, signal.SIG_IGN), env=threads
    )
    try:
        yield from _in_batches(todo, wanted, executor, 2 * count, deque())
    finally:
        executor.shutdown(kill_workers=True)


def on_executor(todo: list[Job], wanted: tuple[str, ...], executor: Any) -> Iterator[None]:
    """Do the jobs on the user's executor or Dask client, pausing after each in order."""
    if hasattr(executor, "get_executor"):
        executor = executor.get_executor(pure=False)
    queue: deque[tuple[list[Job], Future[Any]]] = deque()
    try:
        yield from _in_batches(todo, wanted, executor, _CLUSTER_WIDTH, queue)
    finally:
        for _, future in queue:
            future.cancel()


def _in_batches(
    todo: list[Job],
    wanted: tuple[str, ...],
    executor: Any,
    width: int,
    queue: deque[tuple[list[Job], Future[Any]]],
) -> Iterator[None]:
    """Batches start at one job and grow while jobs are quick, so results keep coming."""
    sent, size = 0, 1
    while queue or sent < len(todo):
        running = [future for _, future in queue if not future.done()]
        if sent < len(todo) and len(running) < width:
            batch = todo[sent : sent + size]
            queue.append((batch, executor.submit(work_on, _Parcel(batch), wanted)))
            sent += len(batch)
        elif not queue[0][1].done():
            wait(running, return_when=FIRST_COMPLETED)
        if queue[0][1].done():
            batch, future = queue.popleft()
            learned, spent = future.result()
            affordable = int(_BATCH_SECONDS * len(batch) / max(spent, 1e-3))
            size = max(1, min(2 * size, affordable))
            for (_, known), more in zip(batch, learned, strict=True):
                known.update(more)
                yield


class _Parcel:
    """Jobs in a wrapper, so that Dask sends them whole and does not search them for tasks."""

    def __init__(self, jobs: list[Job]) -> None:
        self.jobs = jobs

    def __iter__(self) -> Iterator[Job]:
        return iter(self.jobs)
