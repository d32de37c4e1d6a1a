"""The error rates of the tests of noise, of `--compare` and of `power_against`, by simulation.

python benchmarks/noise.py [SUBJECTS]     subjects or studies for each row; 1,000 by default
"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from timing import print_table

sys.path.insert(0, str(Path(__file__).parent.parent))

import bayescheck
from bayescheck.analysis.noise import beyond_noise
from bayescheck.study.planning import power_against
from representations.exact.budget import Budget
from representations.inference.binomial import lower_bound
from representations.inference.two_samples import difference, permutation_test
from tests import noisy

COUNT = int(sys.argv[1]) if sys.argv[1:] else 1000
BAYESIANS = [
    ("Bets, one slip in ten", partial(noisy.bets, slip=0.1), None),
    ("Bets, logit noise", partial(noisy.bets, sigma=1), None),
    ("Bets, coin flips at ties, `--choices strict`", partial(noisy.bets, ties=True), "strict"),
    ("Bets, every answer a coin flip", partial(noisy.bets, slip=0.5), None),
    ("Stated beliefs, normal noise", partial(noisy.beliefs, sigma=1), None),
    (
        "Price lists, own utility and prior, probit noise",
        partial(noisy.price_lists, sigma=0.3),
        None,
    ),
    ("Menus, own utility and prior, logit noise", partial(noisy.menus, sigma=0.2), None),
    ("Menus, 40% of the time the first act", partial(noisy.menus, habit=0.4), None),
]


def share(flags):
    return f"{100 * np.mean(flags):.1f}%"


def rejected(study):
    return share([beyond_noise(subject, Budget()).verdict == "violated" for subject in study])


def sizes():
    rows = [
        (name, rejected(bayescheck.load_study(*simulate(seed, COUNT, 30), choices=choices)))
        for seed, (name, simulate, choices) in enumerate(BAYESIANS)
    ]
    design, table = noisy.bets(8, 30 * COUNT, 1, slip=0.5)
    pooled = bayescheck.load_study(design, table | {"lab": table["subject"] // 30}, by="lab")
    rows.append(("Bets, coin flips by 30 subjects who vote once", rejected(pooled)))
    print_table(("Simulated Bayesians, 30 repeats", "Violated beyond noise"), rows)


def powers():
    repeats, found, predicted = (5, 10, 15, 20, 30), [], []
    for times in repeats:
        study = bayescheck.load_study(*noisy.bets(times, COUNT, times, slip=0.1, weights=(0, 1)))
        found.append(rejected(study))
        predicted.append(share(power_against(study, prior_weight=0, error_rate=0.1).subject.power))
    rows = [("Base-rate neglecter caught", *found), ("As `power` predicts", *predicted)]
    print_table(("Repeats of 21 questions", *repeats), rows)


def error_rates():
    study = bayescheck.load_study(*noisy.bets(9, COUNT, 1, slip=0.1))
    distances = [result.distance().lower for result in bayescheck.check_study(study, jobs=1)]
    above = share([lower_bound(each, len(noisy.CAGE_ODDS), 0.05) > 0.1 for each in distances])
    print(f"The least error rate is above a true 10% for {above} of subjects, with 21 answers.\n")


def regressions():
    rows, studies = [], max(1, COUNT // 5)
    for name, simulate, test, rule in (
        ("Bets", noisy.bets, "weight_ratio", {"sigma": 0.5, "weights": (0.6, 1), "share": 0.5}),
        ("Beliefs", noisy.beliefs, "prior_weight", {"sigma": 1, "weights": (0.7, 1), "share": 0.5}),
    ):
        hits = []
        for seed in range(studies):
            study = bayescheck.load_study(*simulate(seed, 20, 1, **rule))
            found = getattr(bayescheck.fit(study, types=1).pooled, test)
            hits.append(found is not None and not found.low <= 1 <= found.high)
        plan = power_against(study, prior_weight=rule["weights"][0], sigma=rule["sigma"], share=0.5)
        rows.append((name, share(hits), share(plan.pooled[test].power)))
    print_table(("20 subjects, half of whom depart", "`fit` rejects", "As `power` predicts"), rows)


def arms():
    random, rows = np.random.default_rng(10), []
    measures = {
        "share": lambda skill: 1.0 * (random.random(len(skill)) < skill),
        "distance": lambda skill: 1.0 * random.poisson(10 * skill),
    }
    for name, (first_only, both, second_only) in {
        "20 and 20 subjects": (20, 0, 20),
        "8 and 40 subjects": (8, 0, 40),
        "20 in both arms": (0, 20, 0),
        "10 in both, and 10 more in each": (10, 10, 10),
    }.items():
        cells = []
        for measure, draw in measures.items():
            alarms, misses = [], []
            for _ in range(COUNT):
                skill = random.beta(1, 3, first_only + both + second_only)
                first, second = draw(skill), draw(skill)
                first[first_only + both :] = second[:first_only] = np.nan
                alarms.append(permutation_test(first, second, random, draws=399) <= 0.05)
                gap = difference(first, second, 0.05, measure == "share")
                misses.append(not gap.low <= 0 <= gap.high)
            cells += [share(alarms), share(misses)]
        rows.append((name, *cells))
    header = ("Share: p ≤ 0.05", "Interval misses", "Distance: p ≤ 0.05", "Interval misses")
    print_table(("Arms that do not differ", *header), rows)


if __name__ == "__main__":
    for table in (sizes, powers, error_rates, arms, regressions):
        table()
