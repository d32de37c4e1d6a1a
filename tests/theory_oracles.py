"""Each theory's definition, transcribed for Z3 with no thought for speed."""

from functools import reduce
from itertools import combinations

import z3

from tests.oracles import Unknowns, satisfiable


def fits(name, family):
    """Raises TimeoutError if Z3 cannot tell."""
    return satisfiable(DEFINITIONS[name](Unknowns(family)))


def compared(unknowns, value):
    for f, relation, g, event in unknowns.rows:
        gap = value(f, event) - value(g, event)
        yield {">": gap > 0, ">=": gap >= 0, "~": gap == 0}[relation]


def payoff(lottery, u):
    return z3.Sum([u[x] * z3.RealVal(p) for x, p in lottery.items()])


def a_prior(unknowns, label):
    """One more prior that meets the assumptions and gives every event mass."""
    mu, demands = unknowns.belief(unknowns.everything, unknowns.everything)
    own = {state: z3.Real(f"p {label} {state}") for state in mu}
    demands = [z3.substitute(each, *((mu[s], own[s]) for s in mu)) for each in demands]
    return own, demands + [z3.Sum([own[s] for s in event]) > 0 for event in unknowns.events]


def state_dependent(unknowns):
    mu, demands = a_prior(unknowns, "only")
    u = {}
    for state in mu:
        shape, known = unknowns.utility(state)
        scale = z3.Real(f"scale {state}")
        u[state] = {x: scale * each for x, each in shape.items()}
        demands += [*known, scale > 0]

    def value(f, event):
        return z3.Sum([mu[s] * payoff(f[s], u[s]) for s in event])

    return [*demands, *compared(unknowns, value)]


def prior_set(sign):
    def definition(unknowns):
        """As many priors as there are values, each value being attained by one of them."""
        u, demands = unknowns.utility("shared")
        pairs = dict.fromkeys((act, event) for f, _, g, event in unknowns.rows for act in (f, g))
        values = {pair: z3.Real(f"v {i}") for i, pair in enumerate(pairs)}
        for i, own in enumerate(pairs):
            mu, known = a_prior(unknowns, i)
            demands += known
            for (f, event), value in values.items():
                excess = z3.Sum([mu[s] * (payoff(f[s], u) - value) for s in event])
                demands.append(excess == 0 if (f, event) == own else sign * excess >= 0)
        return [*demands, *compared(unknowns, lambda f, event: values[f, event])]

    return definition


def capacity(updated):
    def definition(unknowns):
        """A weight for every event, and the integral as a sum over its Möbius transform."""
        states, everything = unknowns.design.states, unknowns.everything
        u, demands = unknowns.utility("shared")
        nu = {event: z3.Real(f"nu {sorted(event)}") for event in subsets(everything)}
        demands += [nu[frozenset()] == 0, nu[everything] == 1]
        demands += [nu[event - {s}] <= nu[event] for event in nu for s in event]
        assumed = unknowns.design.assumptions
        demands += [nu[frozenset(states[s] for s in each)] > 0 for _, each in assumed.possible]
        for known in assumed.prior:
            event = frozenset(states[s] for s in known.event)
            for weight in (nu[event], 1 - nu[everything - event]):
                demands += [z3.RealVal(known.low) <= weight, weight <= z3.RealVal(known.high)]
        demands += [updated(nu, event, everything - event) > 0 for event in unknowns.events]

        def value(f, event):
            """Times the updating rule's denominator, which is the same for both acts."""
            terms = []
            for part in subsets(event)[1:]:
                signed = [
                    (-1) ** len(part - b) * updated(nu, b, everything - event)
                    for b in subsets(part)
                ]
                least = reduce(lambda a, b: z3.If(a <= b, a, b), (payoff(f[s], u) for s in part))
                terms.append(z3.Sum(signed) * least)
            return z3.Sum(terms)

        return [*demands, *compared(unknowns, value)]

    return definition


def subsets(event):
    return [frozenset(c) for n in range(len(event) + 1) for c in combinations(sorted(event), n)]


DEFINITIONS = {
    "bayesian": lambda unknowns: unknowns.rung(5),
    "state-dependent": state_dependent,
    "maxmin": prior_set(1),
    "maxmax": prior_set(-1),
    "choquet": capacity(lambda nu, part, rest: nu[part]),
    "dempster-shafer": capacity(lambda nu, part, rest: nu[part | rest] - nu[rest]),
}
