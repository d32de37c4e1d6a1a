"""Each theory's verdict against the better of SCIP and Z3, on simulated families.

python benchmarks/theories.py [--seed N] [--peers FILE]

The peers take about six minutes. `--peers` keeps their times in a file, and a second run with it
takes about a minute. Times are CPU seconds.
"""

import argparse
import json
import sys
import time
from itertools import product
from pathlib import Path
from statistics import geometric_mean

import theory_peers
from timing import duration, print_table

import bayescheck
from bayescheck.analysis.theories import rule, with_evidence
from representations.exact.budget import WORK_PER_SECOND, Budget
from tests.planted import Planted, family

THEORIES = ("state-dependent", "maxmin", "maxmax", "choquet", "dempster-shafer")
SIZES = ((3, 2, 20), (4, 3, 50), (6, 4, 150), (8, 5, 500))
LIMIT = 5  # seconds, for the peers and for us


def ours(kind, made):
    """The verdict and its best time of a few, and whether the verifier accepts its evidence."""
    times = []
    while len(times) < 3 and sum(times) < 0.5:
        started = time.process_time()
        ruling = rule(kind.theory, made, Budget(work=LIMIT * WORK_PER_SECOND))
        times.append(time.process_time() - started)
    proof = with_evidence(ruling, made, Budget(work=0)).proof
    return ruling.verdict, min(times), bool(bayescheck.verify_proof(made, proof))


def runs(seed, known, save):
    for theory, perturbed, ordered in product(THEORIES, (False, True), (True, False)):
        for size in SIZES:
            kind = Planted(theory, *size, perturbed * (1 + size[2] // 100), ordered)
            made, label = family(kind, seed), f"{kind} {seed}"
            if label not in known:
                # Written out, the largest maxmin families take minutes just to hand over,
                # so they are not run and count as time-outs.
                is_hopeless = size == SIZES[-1] and theory.startswith("max")
                known[label] = (
                    (None, LIMIT) if is_hopeless else theory_peers.best(theory, made, LIMIT)
                )
                save(known)
            peer, (verdict, seconds, verified) = known[label], ours(kind, made)
            print(kind, verdict, duration(seconds), peer[0], duration(peer[1]), file=sys.stderr)
            yield {
                "kind": kind,
                "verdict": verdict,
                "verified": verified,
                "ours": max(seconds, LIMIT) if verdict == "undecided" else seconds,
                "answer": peer[0],
                "peer": peer[1],
            }


def summary(name, group):
    we, they = (geometric_mean(run[who] for run in group) for who in ("ours", "peer"))
    counts = (
        sum(run["answer"] is None for run in group),
        sum(run["verdict"] == "undecided" for run in group),
        sum(run["ours"] > run["peer"] for run in group),
    )
    return name, len(group), duration(we), duration(they), f"{they / we:.1f}×", *counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=7)
    parser.add_argument("--peers", type=Path)
    asked = parser.parse_args()
    known = json.loads(asked.peers.read_text()) if asked.peers and asked.peers.exists() else {}
    for theory in THEORIES:  # imports are not part of anyone's time
        ours(kind := Planted(theory, 4, 3, 50, 5), family(kind, 0))
    done = list(
        runs(asked.seed, known, lambda k: asked.peers and asked.peers.write_text(json.dumps(k)))
    )
    groups = {"all": done} | {t: [r for r in done if r["kind"].theory == t] for t in THEORIES}
    for size in SIZES:
        groups[" × ".join(map(str, size))] = [r for r in done if r["kind"].comparisons == size[2]]
    header = "Families", "Count", "bayescheck", "Better peer", "Ratio"
    header += "Peer time-outs", "Undecided", "We lose"
    print_table(header, [summary(name, group) for name, group in groups.items()])
    decided = [run for run in done if run["verdict"] != "undecided"]
    both = [run for run in decided if run["answer"] is not None]
    differ = sum(run["answer"] != (run["verdict"] == "fits") for run in both)
    print(f"Evidence verified: {sum(run['verified'] for run in decided)} of {len(decided)}.")
    print(f"The better peer's answer differed on {differ} of {len(both)}.\n")

    rows = []
    for theory, count, slips in product(THEORIES[-2:], (100, 500), (0, 5)):
        kind = Planted(theory, 20, 5, count, slips)
        verdict, seconds, verified = ours(kind, family(kind, asked.seed))
        rows.append((kind, verdict, duration(seconds), "yes" if verified else "no"))
    print_table(("20 states", "Verdict", "bayescheck", "Verified"), rows)


if __name__ == "__main__":
    main()
