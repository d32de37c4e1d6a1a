"""Shared by the benchmarks: a stopwatch and a Markdown table."""

import time


def timed(work, repeats=3, enough=1.0):
    """The work's result and its best time, of a few runs if it is quick."""
    best = float("inf")
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        best = min(best, time.perf_counter() - started)
        if best > enough:
            break
    return result, best


def duration(seconds):
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.3g} s"


def print_table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print(flush=True)
