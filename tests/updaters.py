"""Simulated subjects who follow Grether's rule, as a design and the rows of a table."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit, logit

PRIORS = {"low": 0.2, "even": 0.5, "high": 0.7}
SIGNALS = {
    "draws": 3,
    "likelihoods": {"A": {"red": 0.7, "blue": 0.3}, "B": {"red": 0.4, "blue": 0.6}},
    "seen": {"red": "reds"},
    "settings": {name: {"prior": {"A": prior}} for name, prior in PRIORS.items()},
}
DESIGN = {"signals": SIGNALS}
DESIGN_FILE = """
[signals]
draws = 3
likelihoods = { A = { red = 0.7, blue = 0.3 }, B = { red = 0.4, blue = 0.6 } }
seen = { red = "reds" }
settings = { low.prior.A = 0.2, even.prior.A = 0.5, high.prior.A = 0.7 }
"""


def questions(weights, repeats=1):
    """Each subject's questions, with the log-odds `index` that their weights give."""
    rows = product(range(len(weights)), PRIORS, range(4), range(repeats))
    table = pd.DataFrame(rows, columns=["subject", "setting", "reds", "repeat"])
    table["prior_odds"] = logit(table.setting.map(PRIORS))
    table["ratio"] = table.reds * np.log(7 / 4) + (3 - table.reds) * np.log(1 / 2)
    own = np.asarray(weights, dtype=float)[table.subject]
    table["index"] = own[:, 0] * table.prior_odds + own[:, 1] * table.ratio
    return table


def beliefs(weights, sigma=0.5, repeats=1, seed=0, places=2):
    table = questions(weights, repeats)
    noise = sigma * np.random.default_rng(seed).normal(size=len(table))
    return table.assign(event="A", probability=expit(table["index"] + noise).round(places))


def choices(weights, slips=None, repeats=1, seed=0):
    """With logit noise, unless they slip at a constant rate."""
    table = questions(weights, repeats)
    index = table["index"]
    chance = expit(index) if slips is None else 0.5 + (0.5 - slips) * np.sign(index)
    picks = np.random.default_rng(seed).random(len(table)) < chance
    return table.assign(left="bet_A", right="bet_B", choice=np.where(picks, "bet_A", "bet_B"))
