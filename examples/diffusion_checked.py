"""The checker judges simulated learners: python examples/diffusion_checked.py [STEPS]"""

import sys

import bayescheck
from representations.learning.bets import learner_family
from representations.learning.diffusion import Diffusion
from representations.learning.learners import forgetful

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 8
truth = Diffusion(high=1, low=0, sigma=1).random_walk(duration=2, steps=steps).model
mistaken = Diffusion(high=1, low=0, sigma=2).random_walk(duration=2, steps=steps).model

families = {
    "Bayesian, true odds assumed": learner_family(truth, steps, true_odds=truth),
    "forgetful": learner_family(forgetful(truth), steps, resolution=100),
    "forgetful, bets on the drift only": learner_family(
        forgetful(truth), steps, resolution=100, signal_bets=False
    ),
    "misjudges σ": learner_family(mistaken, steps),
    "misjudges σ, true odds assumed": learner_family(mistaken, steps, true_odds=truth),
}
for name, family in families.items():
    result = bayescheck.check(family)
    print(f"{name}: {result.verdict} ({len(family.states)} states, {len(family)} comparisons)")
    for number in result.conflict or ():
        print(f"    {family[number - 1]}")
