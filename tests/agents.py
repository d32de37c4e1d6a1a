"""Simulated agents for the audit's benchmark and tests. They share no code with the models."""

import re
from fractions import Fraction
from functools import cache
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

    @cache
    def numbers_at(event):
        tables = belief_at(event), utility_at(event)
        return [{key: number(value) for key, value in table.items()} for table in tables]

    def value(act, event):
        belief, utility = numbers_at(event)
        return sum(
            weight * sum(number(p) * utility[x] for x, p in act[state].items() if utility[x])
            for state, weight in belief.items()
            if weight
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


def lead_of(belief_at, utility):
    """The agent that answers with the gap between two expected utilities, in floats."""
    worth, belief = {x: float(level) for x, level in utility.items()}, cache(belief_at)

    def lead(f, g, event):
        gaps = (
            float(weight) * side * float(chance) * worth[x]
            for state, weight in belief(event).items()
            for side, act in ((1, f), (-1, g))
            for x, chance in act[state].items()
        )
        return round(sum(gaps), 13)

    return lead


def bayesian_lead(seed, **shape):
    prior, utility = planted(seed, **shape)
    return lead_of(lambda event: conditioned(prior, event), utility)


def neglecter_lead(seed):
    """After any news it takes the urns for equally likely, though b is at least twice a."""
    (_, utility), random = planted(seed), Random(f"urns {seed}")
    rare, red = random.uniform(0.1, 1 / 3), random.uniform(0.6, 0.9)
    likelihood = dict(zip(STATES, [red, 1 - red, 1 - red, red], strict=True))
    prior = {s: (rare if s[0] == "a" else 1 - rare) * likelihood[s] for s in STATES}
    return lead_of(
        lambda event: prior if len(event) == len(STATES) else conditioned(likelihood, event),
        utility,
    )


def trembling(lead, rate, seed):
    """Tosses a coin between equals, and gives the opposite answer at this rate."""
    random = Random(f"trembles {seed}")

    def agent(*query):
        sign = np.sign(lead(*query)) or random.choice([1, -1])
        return -sign if random.random() < rate else sign

    return agent


def logit(lead, scale, seed, bias=0.0):
    random = Random(f"logit {seed}")
    return lambda *query: (
        1 if 2 * random.random() - 1 < np.tanh((lead(*query) + bias) / scale / 2) else -1
    )


def leaning(lead, bias):
    """Takes the left act unless the right one is better by more than the bias."""
    return lambda *query: 1 if lead(*query) + bias >= 0 else -1


def sometimes(answer, agent, rate, seed):
    random = Random(f"sometimes {seed}")
    return lambda *query: answer if random.random() < rate else agent(*query)


NOISY = {
    "slips 2% of the time": lambda s: trembling(bayesian_lead(s), 0.02, s),
    "slips 20% of the time": lambda s: trembling(bayesian_lead(s), 0.2, s),
    "has logit noise of scale 0.01": lambda s: logit(bayesian_lead(s), 0.01, s),
    "has logit noise of scale 0.1, and leans left": lambda s: logit(bayesian_lead(s), 0.1, s, 0.05),
    "needs a lead of 0.05 to go right": lambda s: leaning(bayesian_lead(s), 0.05),
    "says left 30% of the time regardless": lambda s: sometimes(1, bayesian_lead(s), 0.3, s),
    "says tie 20% of the time regardless": lambda s: sometimes(0, bayesian_lead(s), 0.2, s),
    "has null states, and tosses a coin between equals": lambda s: trembling(
        bayesian_lead(s, null_share=0.5), 0, s
    ),
    "rounds in floats, and declines 20% of the time": lambda s: sometimes(
        None, float_bayesian(2 * s + 1), 0.2, s
    ),
}


def reader(prior_weight=1.0, signal_weight=1.0):
    """Answers the bundled design's questions from their text alone, by Grether's rule."""

    def value(option, belief):
        cases = [
            re.fullmatch(r"(?:if (.*), |otherwise )?you get (.*)", c) for c in option.split("; ")
        ]
        total = 0.0
        for (urn, ball), weight in belief.items():
            facts = {f"the urn is {urn}", f"the ball is {ball}"}
            prize = next(
                case[2]
                for case in cases
                if not case[1] or any({*c.split(" and ")} <= facts for c in case[1].split(", or "))
            )
            amount, chance = re.match(r"\$(\d+)(?: with chance (\d+)%)?", prize).groups()
            total += weight * int(amount) * int(chance or 100)
        return total

    def reply(question):
        a = int(re.search(r"urn A with chance (\d+)%", question)[1]) / 100
        seen = re.search(r"You now learn that the ball is (\w+)", question)
        alpha, beta = (prior_weight, signal_weight) if seen else (1, 1)
        belief = {
            (urn, ball): base**alpha * (0.8 if (urn == "A") == (ball == "red") else 0.2) ** beta
            for urn, base in (("A", a), ("B", 1 - a))
            for ball in ([seen[1]] if seen else ["red", "blue"])
        }
        left, right = (re.search(rf"{side}: (.*)\.", question)[1] for side in ("Left", "Right"))
        return "Left." if value(left, belief) >= value(right, belief) else "Right."

    return reply


def slipping_reader(reply, rate, seed):
    random, other = Random(f"reader {seed}"), {"Left.": "Right.", "Right.": "Left."}
    return lambda question: other[reply(question)] if random.random() < rate else reply(question)
