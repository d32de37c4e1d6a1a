"""`check(family).verdict` against SCIP, on simulated families at the edge of consistency.

python benchmarks/edge.py [--seed N] [--each N] [--limit SECONDS] [--cache FILE]

The noise in each kind of family is set so that its verdict could go either way. Times are processor
time, and SCIP's leave out building its model. A time-out is charged the limit.
"""

import argparse
import json
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

import peers
from timing import duration, print_table

import bayescheck
from bayescheck.verify import fingerprint
from tests.edge import EDGES, Edge, noisy_agent


@dataclass(frozen=True)
class Run:
    edge: Edge
    seed: int
    verdict: str
    verified: bool
    ours: float
    peer: float
    peer_answer: bool | None


def best_scip(family, limit):
    """The quicker of its set-ups. The second gets no longer than the first has needed."""
    best = None, limit
    for normalised in (True, False)[: 1 + (family.design.order is None)]:
        answer, seconds = peers.scip(family, best[1], normalised)
        if answer is not None and seconds < best[1]:
            best = answer, seconds
    return best


def run(edge, seed, limit, cache):
    family = noisy_agent(edge, seed)
    started = time.process_time()
    result = bayescheck.check(family, time_limit=limit)
    ours = limit if result.verdict == "undecided" else min(limit, time.process_time() - started)
    verified = bool(bayescheck.verify_proof(family, result.proof))
    key = f"{edge} {edge.noise} {seed} {limit} {fingerprint(family)}"
    if key not in cache:
        cache[key] = best_scip(family, limit)
    answer, peer = cache[key]
    print(edge, seed, result.verdict, duration(ours), answer, duration(peer), file=sys.stderr)
    return Run(edge, seed, result.verdict, verified, ours, peer, answer)


def summary(name, runs):
    ours, peer = geometric_mean(r.ours for r in runs), geometric_mean(r.peer for r in runs)
    violated = sum(r.verdict == "violated" for r in runs)
    undecided = sum(r.verdict == "undecided" for r in runs)
    timeouts, losses = sum(r.peer_answer is None for r in runs), sum(r.ours > r.peer for r in runs)
    times = duration(ours), duration(peer), f"{peer / ours:.1f}×"
    return name, len(runs), violated, *times, undecided, timeouts, losses


def report(runs):
    groups = {"all": runs} | {str(edge): [r for r in runs if r.edge == edge] for edge in EDGES}
    groups["SCIP answers"] = [r for r in runs if r.peer_answer is not None]
    groups["SCIP answers, after 0.5 s"] = [r for r in groups["SCIP answers"] if r.peer > 0.5]
    header = ("Families", "Count", "Violated", "bayescheck", "SCIP", "Ratio")
    print_table(
        (*header, "We are undecided", "SCIP times out", "We lose"),
        [summary(name, group) for name, group in groups.items() if group],
    )
    losses = [r for r in runs if r.ours > r.peer]
    print_table(
        ("Lost family", "Seed", "Verdict", "bayescheck", "SCIP"),
        [(r.edge, r.seed, r.verdict, duration(r.ours), duration(r.peer)) for r in losses],
    )
    decided = [r for r in runs if r.verdict != "undecided"]
    missed = sum(r.verdict == "undecided" and r.peer_answer is not None for r in runs)
    wrong = sum(r.peer_answer == (r.verdict != "bayesian") for r in decided)
    print(f"Undecided where SCIP answers: {missed}.")
    print(f"Verdicts verified independently: {sum(r.verified for r in decided)} of {len(decided)}.")
    print(f"SCIP's answer was wrong on {wrong}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1000, help="the first seed")
    parser.add_argument("--each", type=int, default=3, help="families of each kind")
    parser.add_argument("--limit", type=float, default=5.0, help="seconds for each solver")
    parser.add_argument("--cache", type=Path, help="a JSON file that keeps SCIP's times")
    options = parser.parse_args()
    path = options.cache
    cache = json.loads(path.read_text()) if path and path.exists() else {}
    for seed in range(8):  # imports are not part of anyone's time
        bayescheck.check(noisy_agent(EDGES[0], seed))
    runs = []
    for seed in range(options.seed, options.seed + options.each):
        for edge in EDGES:
            runs.append(run(edge, seed, options.limit, cache))
            if path:
                path.write_text(json.dumps(cache))
    report(runs)


if __name__ == "__main__":
    main()
