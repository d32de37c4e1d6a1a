"""One simulated path at two noise levels: python examples/diffusion_paths.py [PNG]"""

import sys

import numpy as np
from matplotlib import pyplot

from bayescheck.report.learning_plots import plot_paths
from representations.learning.diffusion import Diffusion

times = np.linspace(0, 20, 2001)
clear = Diffusion(high=1, low=0, sigma=1, prior=1 / 2).simulate(times, state="high", seed=4)
noisy = Diffusion(high=1, low=0, sigma=2, prior=1 / 2).simulate(
    times, state="high", noise=clear.noise
)
print(f"Belief at time 20: {clear.belief[-1]:.4f} with σ = 1, {noisy.belief[-1]:.4f} with σ = 2")

signal, _ = plot_paths({"σ = 1": clear, "σ = 2": noisy})
signal.set_title("Simulated: H = 1, L = 0, the true drift is H, and the noise is the same")
if len(sys.argv) > 1:
    pyplot.savefig(sys.argv[1], dpi=110)
else:
    pyplot.show()
