"""Simulated agents for the audit's benchmark and tests. They share no code with the models."""

from fractions import Fraction
from random import Random

import numpy as np

STATES = ["a_red", "a_blue", "b_red", "b_blue"]
OUTCOMES = ["x", "y", "z"]
OFF = Fraction(1001, 1000)


def planted(seed, states=STATES, outcomes=OUTCOMES, null_share=0.0):
    """A random prior, and a random utility from 0 to 1 in a random order."""
    random = Random(f"planted {seed}")
    weights = {s: 0 if random.random() < null_share else random.randint(1, 20) for s in states}
    weights[random.choice(states)] = random.randint(1, 20)
    levels = [0, 1, *(Fraction(random.randint(1, 96), 97) for _ in outcomes[2:])]
    random.shuffle(levels)
    return normalised(weights), dict(zip(outcomes, levels, strict=True))


def normalised(weights):
    total = sum(weights.values())
    return {s: Fraction(w, total) if isinstance(w, int) else w / total for s, w in weights.items()}


def conditioned(prior, event):
    """Bayes' rule. At a null event, weights 1, 2, 3, ... in the order of the states."""
    inside = {state: chance for state, chance in prior.items() if state in event}
    return normalised(inside if any(inside.values()) else {s: i for i, s in enumerate(inside, 1)})


def expected_utility(belief_at, utility_at, number=Fraction):
    """The agent that works in this kind of number, and reports only a sign."""

    def value(act, event):
        utility = utility_at(event)
        return sum(
            number(weight) * sum(number(p) * number(utility[x]) for x, p in act[state].items())
            for state, weight in belief_at(event).items()
        )

    return lambda f, g, event: int(np.sign(value(f, event) - value(g, event)))


def exact_bayesian(seed, **shape):
    prior, utility = planted(seed, **shape)
    return expected_utility(lambda event: conditioned(prior, event), lambda _: utility)


def float_bayesian(seed, number=float, **shape):
    """Odd seeds have simple numbers, where ties are common, and even seeds irrational ones."""
    prior, utility = planted(seed, **shape)
    power = 1 if seed % 2 else 0.5
    rounded = {state: number(float(chance) ** power) for state, chance in prior.items()}
    shifted = {x: 0.7 + 2.3 * float(level) ** power for x, level in utility.items()}
    return expected_utility(lambda event: conditioned(rounded, event), lambda _: shifted, number)


def float32_bayesian(seed, **shape):
    return float_bayesian(seed, np.float32, **shape)


def off_in_power(seed):
    """Grether's rule with 1.001 for the power on the likelihood."""
    prior, utility = planted(seed)
    urns = {urn: prior[f"{urn}_red"] + prior[f"{urn}_blue"] for urn in "ab"}

    def belief_at(event):
        seen = {urn: sum(prior[s] for s in event if s[0] == urn) / urns[urn] for urn in urns}
        inside = (state for state in STATES if state in event)
        return normalised({s: prior[s] * float(seen[s[0]]) ** float(OFF - 1) for s in inside})

    return expected_utility(belief_at, lambda _: utility, float)


def off_in_one_posterior(seed):
    """At one event, one state's probability is too high by a thousandth of itself."""
    (prior, utility), random = planted(seed), Random(seed)
    odd_one, *others = members = random.sample(STATES, random.randint(2, 3))
    right = conditioned(prior, members)
    rest = (1 - OFF * right[odd_one]) / (1 - right[odd_one])
    wrong = {odd_one: OFF * right[odd_one]} | {state: rest * right[state] for state in others}
    return expected_utility(
        lambda event: wrong if event == set(members) else conditioned(prior, event),
        lambda _: utility,
    )


def off_in_one_utility(seed):
    """At one event, the middle outcome's utility is too high by a thousandth of itself."""
    (prior, utility), random = planted(seed), Random(seed)
    members = set(random.sample(STATES, random.randint(1, 3)))
    wrong = {x: level * OFF if level < 1 else level for x, level in utility.items()}
    return expected_utility(
        lambda event: conditioned(prior, event),
        lambda event: wrong if event == members else utility,
    )


FAULTY = (off_in_power, off_in_one_posterior, off_in_one_utility)
SOUND = (exact_bayesian, float_bayesian, float32_bayesian)
