"""Learning, mislearning and herding, all simulated: python examples/learning_paths.py [PNG]"""

import sys
from fractions import Fraction

import numpy as np
from matplotlib import pyplot

from bayescheck.report.learning_plots import plot_herding, plot_posterior
from representations.learning.consistency import long_run
from representations.learning.finite import Finite
from representations.learning.herding import Herding

rng = np.random.default_rng(2)
flips = rng.random(200) < 0.2
figure, panels = pyplot.subplots(1, 3, figsize=(11, 3.5), layout="constrained")
figure.suptitle("Simulated signals")

priors = {"Learning": [0.05, 0.2, 0.4], "Mislearning": [0.05, 0.4]}
for axes, (name, biases) in zip(panels, priors.items(), strict=False):
    coins = Finite.coins(biases)
    fate = long_run(coins, truth=0.2)
    print(f"{name}: the posterior goes to {fate.minimisers[0]}, at {fate.rate:.4f} nats a flip")
    plot_posterior(coins, flips, axes=axes).set_title(f"{name}: the true bias is 0.2")

crowd = Herding(accuracy=Fraction(2, 3), ties="coin")
wrong = crowd.cascades().wrong
print(f"Herding: the crowd settles on the wrong guess with chance {wrong}")
plot_herding([crowd.simulate(10, seed=rng) for _ in range(12)], panels[2])
panels[2].set_title(f"Herding: {wrong} of crowds go wrong")

if len(sys.argv) > 1:
    pyplot.savefig(sys.argv[1], dpi=100)
else:
    pyplot.show()
