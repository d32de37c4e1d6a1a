"""`check(family).verdict` against the better of SCIP and Z3, on simulated families.

python benchmarks/solvers.py [SEED]     (about a quarter of an hour, nearly all of it the peers')
"""

import sys
from dataclasses import dataclass
from statistics import geometric_mean

import peers
from simulated import AGENTS, SIZES, Kind, kinds, simulate
from timing import duration, print_table, timed

import bayescheck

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


def run(kind, seed):
    family = simulate(kind, seed)
    result, ours = timed(lambda: bayescheck.check(family))
    report = timed(lambda: str(bayescheck.check(family)), repeats=1)[1]
    verified = bool(bayescheck.verify_proof(family, result.proof))
    # Only the better peer counts, so each gets no longer than the other has needed.
    answers = [peers.smt(family, 0.05)]
    answers.append(peers.scip(family, LIMIT if answers[0][0] is None else 0.05))
    if answers[0][0] is None and answers[1][1] > 0.05:
        answers.append(peers.smt(family, min(LIMIT, answers[1][1])))
    answer, peer = min(
        (each for each in answers if each[0] is not None),
        key=lambda each: each[1],
        default=(None, LIMIT),
    )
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
