"""`check(family).verdict` against the better of SCIP and Z3, on simulated families.

python benchmarks/solvers.py [--seed N] [--peers FILE] [--limit SECONDS] [--reports]

The peers take about ten minutes. With --peers their times are kept in that file and read from it
next time, which is fair only on the same machine; the rest takes under a minute.
"""

import argparse
import json
import multiprocessing
import sys
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import geometric_mean

import peers
from timing import duration, print_table, timed

import bayescheck
from tests.simulated import AGENTS, SIZES, Kind, kinds, simulate

BUILDING = 12  # seconds in which a peer's largest model is built


@dataclass(frozen=True)
class Run:
    kind: Kind
    verdict: str
    verified: bool
    ours: float
    report: float
    peer: float
    peer_agrees: bool | None


@cache
def peers_process():
    return multiprocessing.Pool(1)


def apart(set_up, family, limit):
    """On a large family SCIP can abort, or run far past its limit. It then has no answer."""
    try:
        return peers_process().apply_async(set_up, (family, limit)).get(2 * limit + BUILDING)
    except multiprocessing.TimeoutError:
        peers_process().terminate()
        peers_process.cache_clear()
        print("No answer from", set_up, file=sys.stderr)
        return None, limit


def best_peer(family, limit):
    """The quickest of all set-ups. Each gets no longer than the best so far has needed."""
    set_ups = [partial(peers.scip, normalised=True), peers.smt]
    set_ups += [peers.scip] * (family.design.order is None)
    set_ups = [partial(apart, set_up) for set_up in set_ups]
    best = None, limit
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


def remembered_peer(kind, family, options):
    path, key = options.peers, f"{kind}, seed {options.seed}, limit {options.limit}"
    known = json.loads(path.read_text()) if path and path.exists() else {}
    if key not in known:
        known[key] = best_peer(family, options.limit)
        if path:
            path.write_text(json.dumps(known, indent=1))
    return known[key]


def run(kind, options):
    family = simulate(kind, options.seed)
    result, ours = timed(lambda: bayescheck.check(family))
    report = timed(lambda: str(bayescheck.check(family)), repeats=1)[1] if options.reports else 0
    verified = bool(bayescheck.verify_proof(family, result.proof))
    answer, peer = remembered_peer(kind, family, options)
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


def main(options):
    str(bayescheck.check(simulate(kinds()[0], 0)))  # imports are not part of anyone's time
    runs = [run(kind, options) for kind in kinds()]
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
    if not options.reports:
        return
    for name, group in (("violated", refuted), ("bayesian", [r for r in runs if r not in refuted])):
        times = [r.report for r in group]
        print(
            f"Whole report, {name}: {duration(geometric_mean(times))}, at most "
            f"{duration(max(times))}."
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=11)
    parser.add_argument("--peers", type=Path, help="a file that keeps the peers' times")
    parser.add_argument("--limit", type=float, default=10.0, help="seconds for a peer")
    parser.add_argument("--reports", action="store_true", help="also time the whole text report")
    main(parser.parse_args())
