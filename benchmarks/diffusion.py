"""First passage, densities and paths, against ssm-simulators, PyDDM and sdepy.

    pip install ssm-simulators pyddm sdepy
    python benchmarks/diffusion.py

Each pair is run in turn several times on one thread, and the best time of each is kept.
"""

import time
from collections.abc import Callable, Iterator
from importlib.metadata import version
from typing import Any

import cssm
import numpy as np
import pyddm
import sdepy
from pyddm.analytic import HAS_CSOLVE, analytic_ddm

from representations.learning.diffusion import Diffusion
from representations.learning.passage import DriftDiffusion

RNG = np.random.default_rng(0)
Row = tuple[str, str, float, float, str]


def race(ours: Callable[[], Any], theirs: Callable[[], Any], rounds: int) -> tuple[float, float]:
    best = [np.inf, np.inf]
    for _ in range(rounds):
        for place, run in enumerate((ours, theirs)):
            began = time.perf_counter()
            run()
            best[place] = min(best[place], time.perf_counter() - began)
    return best[0], best[1]


def bias(law: DriftDiffusion, times: np.ndarray) -> str:
    errors = (times - law.mean()) / np.mean(law.mean())
    return f"{errors.mean():+.1%} ± {errors.std() / errors.size**0.5:.1%}"


def first_passage(task: str, law: DriftDiffusion, size: int) -> Row:
    """Against the compiled sampler itself, without the wrapper that also bins its output."""
    rows = np.size(law.drift)
    columns = (law.drift, law.width, law.start, 0, 999, 1)  # no delay or deadline; unit noise
    arrays = [np.full(rows, column, dtype=np.float32) for column in columns]

    def theirs() -> np.ndarray:
        options = {"n_samples": size // rows, "n_trials": rows, "return_option": "minimal"}
        return cssm.ddm(*arrays, random_state=int(RNG.integers(2**31)), **options)["rts"].ravel()

    def ours() -> np.ndarray:
        return law.sample(size, RNG).time

    note = f"error in the mean time: ours {bias(law, ours())}, theirs {bias(law, theirs())}"
    return f"{size:,} first passages, {task}", "ssm-simulators", *race(ours, theirs, 3), note


def grid_sampler(size: int) -> Row:
    """PyDDM draws from a solved grid; solving it is not timed."""
    law = DriftDiffusion(1, 2)
    solved = pyddm.gddm(drift=1, bound=1, mixture_coef=0, dt=0.005, T_dur=10).solve()
    times = race(lambda: law.sample(size, RNG), lambda: solved.sample(size), 7)
    return f"{size:,} first passages, drift 1, width 2", "PyDDM", *times, "theirs is on a 5 ms grid"


def density(points: int) -> Row:
    """Against PyDDM's compiled series itself, without its Model."""
    law, grid = DriftDiffusion(1, 2, 0.4), np.linspace(0, 5, points)

    def ours() -> Any:
        return law.pdf(grid, True), law.pdf(grid, False)

    def theirs() -> Any:
        return analytic_ddm(1, 1, 1, grid, shift=0.4)

    gap = np.abs(np.array(ours()) - theirs())[:, 1:].max()
    task = f"density at both bounds, {points:,} times"
    return task, "PyDDM", *race(ours, theirs, 25), f"they differ by at most {gap:.0e}"


def paths(size: int, steps: int, with_beliefs: bool) -> Row:
    """Against sdepy's exact Wiener process, which is faster than its SDE integrator."""
    model, grid = Diffusion(1, 0, 1), np.linspace(0, 1, steps + 1)

    def ours() -> np.ndarray:
        found = model.simulate(grid, size, "high", RNG)
        return found.belief if with_beliefs else found.signal

    def theirs() -> np.ndarray:
        signal = sdepy.wiener_process(paths=size, mu=1, sigma=1, rng=RNG)(grid).x
        return 1 / (1 + np.exp(grid[:, None] / 2 - signal)) if with_beliefs else signal

    task = f"{size:,} {'belief' if with_beliefs else 'signal'} paths of {steps:,} steps"
    return task, "sdepy", *race(ours, theirs, 9), "both exact"


def rows() -> Iterator[Row]:
    size = 100_000
    yield first_passage("drift 1, width 2", DriftDiffusion(1, 2), size)
    yield first_passage("drift 2, width 1", DriftDiffusion(2, 1), size)
    varied = DriftDiffusion(*RNG.uniform([-2, 1, 0.3], [2, 3, 0.7], (size, 3)).T.copy())
    yield first_passage("parameters by row", varied, size)
    yield grid_sampler(1_000_000)
    yield from map(density, (500, 5_000, 100_000))
    for shape in ((10_000, 1_000), (100, 10_000)):
        yield from (paths(*shape, with_beliefs) for with_beliefs in (False, True))


def main() -> None:
    if not HAS_CSOLVE:
        raise SystemExit("PyDDM is installed without its compiled solver, which would be unfair.")
    print("| Task | Peer | Ours (ms) | Peer (ms) | Speed-up | Note |\n|---|---|--:|--:|--:|---|")
    for task, peer, ours, theirs, note in rows():
        times = f"{ours * 1000:.2f} | {theirs * 1000:.2f} | {theirs / ours:.1f}×"
        print(f"| {task} | {peer} | {times} | {note} |", flush=True)
    peers = ("ssm-simulators", "pyddm", "sdepy", "numpy")
    print("\n" + ", ".join(f"{name} {version(name)}" for name in peers))


if __name__ == "__main__":
    main()
