"""Simulated subjects who slip. Each function gives a design and a table."""

import numpy as np
from scipy.special import expit, logit

CAGES = {
    "signals": {
        "draws": 6,
        "likelihoods": {"A": {"n": "4/6", "g": "2/6"}, "B": {"n": "3/6", "g": "3/6"}},
        "settings": {f"p{k}": {"prior": {"A": f"{k}/6"}} for k in (2, 3, 4)},
    }
}
CAGE_ODDS = {
    f"p{k}_n{n}": (logit(k / 6), n * np.log(4 / 3) + (6 - n) * np.log(2 / 3))
    for k in (2, 3, 4)
    for n in range(7)
}
# Three of these nine questions are exact ties.
URNS = {
    "signals": {
        "draws": 2,
        "likelihoods": {"A": {"n": "2/3", "g": "1/3"}, "B": {"n": "1/3", "g": "2/3"}},
        "settings": {f"p{k}": {"prior": {"A": f"{k}/10"}} for k in (2, 5, 8)},
    }
}
URN_ODDS = {
    f"p{k}_n{n}": (logit(k / 10), (2 * n - 2) * np.log(2)) for k in (2, 5, 8) for n in range(3)
}
AMOUNTS = [0, 2, 4, 6, 8, 10]
# Neither the utility nor the prior is known.
WEATHER = {
    "states": ["sun", "rain", "snow"],
    "outcomes": AMOUNTS,
    "events": {"wet": ["rain", "snow"]},
    "acts": {"on_sun": [10, 0, 0], "on_rain": [0, 10, 0], "on_snow": [0, 0, 10]},
    "lists": {"prices": AMOUNTS[1:-1]},
}


def _grid(subjects, questions, repeats):
    who, which, _ = np.indices((subjects, len(questions), repeats)).reshape(3, -1)
    return who, which, np.array(list(questions))[which]


def _log_odds(random, odds, who, which, weights, share):
    departs = random.random(who.max() + 1) < share
    table = np.array(list(odds.values()))[which]
    return np.where(departs[who], table @ weights, table.sum(axis=1)).round(9)


def bets(seed, subjects, repeats, slip=0, sigma=0, weights=(1, 1), share=1, ties=False):
    """Choices between bets, with logistic noise, then slips, and a coin flip between equals."""
    random, odds = np.random.default_rng(seed), URN_ODDS if ties else CAGE_ODDS
    who, which, given = _grid(subjects, odds, repeats)
    lean = _log_odds(random, odds, who, which, weights, share)
    lean += (sigma or 1e-12) * random.logistic(size=len(who))
    picks_a = (lean > 0) != (random.random(len(who)) < slip)
    sides = {"left": ["bet_A"] * len(who), "right": ["bet_B"] * len(who)}
    table = {"subject": who, "given": given, **sides, "choice": np.where(picks_a, "left", "right")}
    return URNS if ties else CAGES, table


def beliefs(seed, subjects, repeats, sigma, weights=(1, 1), share=1):
    """Stated to the nearest per cent, with normal noise on the log-odds."""
    random = np.random.default_rng(seed)
    who, which, given = _grid(subjects, URN_ODDS, repeats)
    lean = _log_odds(random, URN_ODDS, who, which, weights, share)
    stated = expit(lean + sigma * random.normal(size=len(who))).round(2)
    return URNS, {"subject": who, "given": given, "event": ["A"] * len(who), "probability": stated}


def _tastes(random, subjects):
    """Each subject's own utility, and value of each bet before and after hearing that it is wet."""
    utility = (np.array(AMOUNTS) / 10) ** random.uniform(0.4, 1.6, (subjects, 1))
    prior = random.dirichlet([4, 4, 4], subjects)
    wet = prior * [0, 1, 1] / prior[:, 1:].sum(axis=1, keepdims=True)
    return utility, np.stack([prior, wet], axis=1)


def price_lists(seed, subjects, repeats, sigma):
    """Bayesians with normal noise on the worth of a bet."""
    random = np.random.default_rng(seed)
    utility, worth = _tastes(random, subjects)
    who, which, _ = _grid(subjects, range(6), repeats)
    felt = worth[who, which // 3, which % 3] + sigma * random.normal(size=len(who))
    place = (felt[:, None] > utility[who, 1:-1]).sum(axis=1)
    return WEATHER, {
        "subject": who,
        "given": np.array(["", "wet"])[which // 3],
        "left": np.array(list(WEATHER["acts"]))[which % 3],
        "list": ["prices"] * len(who),
        "switch": np.array([*map(str, AMOUNTS[1:-1]), "never"])[place],
    }


def menus(seed, subjects, repeats, sigma=0, habit=0):
    """Bayesians with logit noise, who with chance `habit` just take the first act on the menu."""
    random = np.random.default_rng(seed)
    utility, worth = _tastes(random, subjects)
    names = np.array([*WEATHER["acts"], *map(str, AMOUNTS)])
    offered = np.array([[3, 0, 1], [0, 1, 2], [4, 2, 5], [1, 5, 6], [3, 4, 8]])
    who, which, _ = _grid(subjects, range(2 * len(offered)), repeats)
    news, menu = np.divmod(which, len(offered))
    values = np.take_along_axis(np.c_[worth[who, news], utility[who]], offered[menu], axis=1)
    best = np.argmax(values + (sigma or 1e-12) * random.gumbel(size=values.shape), axis=1)
    picked = offered[menu, np.where(random.random(len(who)) < habit, 0, best)]
    return WEATHER, {
        "subject": who,
        "given": np.array(["", "wet"])[news],
        "menu": np.array(["|".join(names[each]) for each in offered])[menu],
        "choice": names[picked],
    }
