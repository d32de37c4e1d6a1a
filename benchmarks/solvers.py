"""`check(family).verdict` against the better of SCIP and Z3, on simulated families.

python benchmarks/solvers.py [SEED]     (about twelve minutes, nearly all of it the peers')
"""

import sys
from dataclasses import dataclass
from functools import partial
from statistics import geometric_mean

import peers
from timing import duration, print_table, timed

import bayescheck
from tests.simulated import AGENTS, SIZES, Kind, kinds, simulate

LIMIT = 10


@dataclass(frozen=True)
class Run:
    kind: Kind
    verdict: str
    verified: bool
    ours: float
    report: float
    peer: float
    peer_agrees: bool | None


def best_peer(family):
    """The quickest of all set-ups. Each gets no longer than the best so far has needed."""
    set_ups = [partial(peers.scip, normalised=True), peers.smt]
    set_ups += [peers.scip] * (family.design.order is None)
    best = None, LIMIT
    for set_up in set_ups:
        answer, seconds = set_up(family, best[1])
        if answer is not None and seconds < best[1]:
            best = answer, seconds
    if best[1] < 0.1:  # like ours, a short time is the best of three
        again = (set_up(family, 2 * best[1] + 0.002) for set_up in set_ups * 2)
        best = min(
            [best, *(each for each in again if each[0] is not None)], key=lambda each: each[1]
        )
    return best


def run(kind, seed):
    family = simulate(kind, seed)
    result, ours = timed(lambda: bayescheck.check(family))
    report = timed(lambda: str(bayescheck.check(family)), repeats=1)[1]
    verified = bool(bayescheck.verify_proof(family, result.proof))
    answer, peer = best_peer(family)
    agrees = None if answer is None else answer == (result.verdict == "bayesian")
    print(
        kind,
        result.verdict,
        duration(ours),
        duration(peer),
        agrees,
        duration(report),
        file=sys.stderr,
        flush=True,
    )
    return Run(kind, result.verdict, verified, ours, report, peer, agrees)


def summary(name, runs):
    ours, peer = geometric_mean(r.ours for r in runs), geometric_mean(r.peer for r in runs)
    timeouts, losses = sum(r.peer_agrees is None for r in runs), sum(r.ours > r.peer for r in runs)
    return name, len(runs), duration(ours), duration(peer), f"{peer / ours:.0f}×", timeouts, losses


def main(seed=11):
    run(kinds()[0], seed + 1)  # imports are not part of anyone's time
    runs = [run(kind, seed) for kind in kinds()]
    groups = {"all": runs}
    groups |= {
        "×".join(map(str, s)): [r for r in runs if r.kind.comparisons == s[2]] for s in SIZES
    }
    groups |= {agent: [r for r in runs if r.kind.agent == agent] for agent in AGENTS}
    header = (
        "Families",
        "Count",
        "bayescheck",
        "Better peer",
        "Ratio",
        "Peer time-outs",
        "We lose",
    )
    print_table(header, [summary(name, group) for name, group in groups.items()])
    losses = [(r.kind, duration(r.ours), duration(r.peer)) for r in runs if r.ours > r.peer]
    print_table(("Lost family", "bayescheck", "Better peer"), losses)
    refuted = [r for r in runs if r.verdict != "bayesian"]
    print(f"Undecided: {sum(r.verdict == 'undecided' for r in runs)}.")
    print(
        f"Refutations verified independently: {sum(r.verified for r in refuted)} of {len(refuted)}."
    )
    print(
        f"Representations verified: {sum(r.verified for r in runs if r not in refuted)} of "
        f"{len(runs) - len(refuted)}."
    )
    print(f"The better peer's answer was wrong on {sum(r.peer_agrees is False for r in runs)}.")
    print(f"Slowest verdict: {duration(max(r.ours for r in runs))}.")
    for name, group in (("violated", refuted), ("bayesian", [r for r in runs if r not in refuted])):
        times = [r.report for r in group]
        print(
            f"Whole report, {name}: {duration(geometric_mean(times))}, at most "
            f"{duration(max(times))}."
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
