"""How often the audit is right, and how long it takes. Run `python -m benchmarks.audit [SEEDS]`.

Each seed gives a different simulated agent, and seeds the search too.
"""

import sys
import time
from statistics import median

import bayescheck
from tests import agents


def labels(letter, count):
    return [f"{letter}{number}" for number in range(count)]


def timed(function, *arguments, **options):
    started = time.process_time()
    return function(*arguments, **options), time.process_time() - started


def searches(seeds):
    print("| Agent | Counterexamples | Median queries | Median seconds |\n|---|---|---|---|")
    for make in (*agents.FAULTY, *agents.SOUND):
        runs = [
            timed(bayescheck.audit_agent, make(seed), agents.STATES, agents.OUTCOMES, seed=seed)
            for seed in seeds
        ]
        families = [audit.family for audit, _ in runs if audit.family is not None]
        assert all(bayescheck.check(family).verdict == "violated" for family in families)
        queries, seconds = median(a.queries for a, _ in runs), median(t for _, t in runs)
        cells = f"{len(families)} of {len(seeds)} | {queries:,.0f} | {seconds:.2f}"
        print(f"| {make.__name__} | {cells} |", flush=True)


def elicitations(seeds):
    recovered = with_null = accused = 0
    for seed in seeds:
        shape = {"states": labels("s", 1 + seed % 8), "null_share": 0.3}
        prior, utility = agents.planted(seed, **shape)
        found = bayescheck.elicit(agents.exact_bayesian(seed, **shape), [*prior], [*utility])
        recovered += (
            found.passed
            and (found.utility, found.prior) == (utility, prior)
            and len(found.posteriors) == 2 ** len(prior) - 2
            and all(found.posteriors[e] == agents.conditioned(prior, e) for e in found.posteriors)
        )
        with_null += bool(found.null_events)
        rough = bayescheck.elicit(agents.float_bayesian(seed), agents.STATES, agents.OUTCOMES)
        accused += not rough.passed or bayescheck.check(rough.family).verdict != "bayesian"
    print(f"\nElicited exactly, 1 to 8 states: {recovered} of {len(seeds)}")
    print(f"Of those agents, with null events: {with_null}")
    print(f"Float Bayesians whose elicitation or transcript failed: {accused} of {len(seeds)}")


def sizes():
    print("\n| Task | States | Outcomes | Queries | Seconds |\n|---|---|---|---|---|")
    tasks = [(bayescheck.audit_agent, *size) for size in ((4, 3), (20, 5), (100, 10))]
    tasks += [(bayescheck.elicit, *size) for size in ((4, 3), (8, 3), (10, 5))]
    for task, state_count, outcome_count in tasks:
        shape = {"states": labels("s", state_count), "outcomes": labels("x", outcome_count)}
        found, seconds = timed(task, agents.exact_bayesian(1, **shape), **shape)
        cells = f"{state_count} | {outcome_count} | {found.queries:,} | {seconds:.1f}"
        print(f"| {task.__name__} | {cells} |", flush=True)


if __name__ == "__main__":
    chosen = range(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
    searches(chosen)
    elicitations(chosen)
    sizes()
