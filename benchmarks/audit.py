"""How often the audit is right, and how long it takes.

Run `python -m benchmarks.audit [PART] [SEEDS]`. PART is accusations, detections, models, exact or
all; the default takes all, with 20 seeds.

Each seed gives a different simulated agent, and seeds the search too.
"""

import sys
import time
from collections import Counter
from statistics import median

import bayescheck
from tests import agents

SHAPE = agents.STATES, agents.OUTCOMES
SIGNALS = [agents.STATES[::2], agents.STATES[1::2]]


def labels(letter, count):
    return [f"{letter}{number}" for number in range(count)]


def timed(function, *arguments, **options):
    started = time.process_time()
    return function(*arguments, **options), time.process_time() - started


def accusations(seeds):
    print("| A Bayesian who | Accused by `audit_agent` | By `elicit` | Inconclusive |")
    print("|---|---|---|---|")
    for name, make in agents.NOISY.items():
        audits = [bayescheck.audit_agent(make(s), *SHAPE, seed=s).verdict for s in seeds]
        elicited = [bayescheck.elicit(make(s), *SHAPE, SIGNALS, seed=s).verdict for s in seeds]
        cells = [f"{each.count('violated')} of {len(seeds)}" for each in (audits, elicited)]
        blank = (audits + elicited).count("inconclusive")
        print(f"| {name} | {' | '.join(cells)} | {blank} of {2 * len(seeds)} |", flush=True)


def detections(seeds):
    print("| A base-rate neglecter who | Caught | Dynamic consistency named | Median queries |")
    print("|---|---|---|---|")
    for name, noisy in {
        "slips 2% of the time": lambda lead, s: agents.trembling(lead, 0.02, s),
        "slips 10% of the time": lambda lead, s: agents.trembling(lead, 0.1, s),
        "slips 20% of the time": lambda lead, s: agents.trembling(lead, 0.2, s),
        "has logit noise of scale 0.01": lambda lead, s: agents.logit(lead, 0.01, s),
        "has logit noise of scale 0.05": lambda lead, s: agents.logit(lead, 0.05, s),
        "needs a lead of 0.02 to go right": lambda lead, s: agents.leaning(lead, 0.02),
    }.items():
        audits = [
            bayescheck.audit_agent(noisy(agents.neglecter_lead(s), s), *SHAPE, seed=s, queries=3000)
            for s in seeds
        ]
        caught = [audit for audit in audits if audit.violations]
        named = sum(audit.axiom == "dynamic_consistency" for audit in caught)
        queries = f"{median(audit.queries for audit in caught):,.0f}" if caught else ""
        print(f"| {name} | {len(caught)} of {len(seeds)} | {named} | {queries} |", flush=True)


def models(seeds):
    """Scripted readers of the bundled design's questions, which slip one time in ten."""
    print("| Weights on prior and signal | Dynamic consistency | Stated odds | Anything else |")
    print("|---|---|---|---|")
    for weights in ((1, 1), (0, 1), (0.5, 1), (1, 0.5)):
        reply = agents.reader(*weights)
        audits = (
            bayescheck.audit_model(agents.slipping_reader(reply, 0.1, s), seed=s) for s in seeds
        )
        found = Counter(each.axiom for audit in audits for each in audit.violations)
        counts = found.pop("dynamic_consistency", 0), found.pop("stated_odds", 0), found.total()
        cells = " | ".join(f"{count} of {len(seeds)}" for count in counts)
        print(f"| {weights[0]} and {weights[1]} | {cells} |", flush=True)


def searches(seeds):
    print("| Agent | Counterexamples | Median queries |\n|---|---|---|")
    for make in (*agents.FAULTY, *agents.SOUND):
        audits = [bayescheck.audit_agent(make(seed), *SHAPE, seed=seed) for seed in seeds]
        families = [audit.family for audit in audits if audit.family is not None]
        assert all(bayescheck.check(family).verdict == "violated" for family in families)
        cells = f"{len(families)} of {len(seeds)} | {median(a.queries for a in audits):,.0f}"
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


def exact(seeds):
    searches(seeds)
    elicitations(seeds)
    sizes()


if __name__ == "__main__":
    wanted, count = [*sys.argv[1:], *["all", "20"][len(sys.argv) - 1 :]]
    for part in (accusations, detections, models, exact):
        if wanted in ("all", part.__name__):
            part(range(int(count)))
            print()
