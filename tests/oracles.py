"""The definitions, transcribed with no thought for speed. Z3 does the arithmetic."""

from itertools import combinations, product

import z3

from axioms.preferences.acts import Act


def rows_of(family):
    design = family.design
    return [
        (design.act(c.left), c.relation, design.act(c.right), design.event(c.given)) for c in family
    ]


def closure(edges):
    """{(f, g): whether some path from f down to g has a strict step}, for all paths."""
    reach = {}
    for f, g, strict in edges:
        reach[f, g] = reach.get((f, g), False) or strict
    while True:
        before = dict(reach)
        for ((f, g), first), ((h, k), second) in product(before.items(), repeat=2):
            if g == h:
                reach[f, k] = reach.get((f, k), False) or first or second
        if reach == before:
            return reach


def has_strict_cycle(edges):
    return any(strict for (f, g), strict in closure(edges).items() if f == g)


def is_constant(act):
    return len(set(act.values())) == 1


def dominates(design, p, q):
    ranked = [design.outcomes[x] for x in design.order or ()]
    tails = (ranked[i:] for i in range(len(ranked)))
    return bool(ranked) and all(sum(p[x] - q[x] for x in tail) >= 0 for tail in tails)


def labelled(design, states):
    return frozenset(design.states[s] for s in states)


def settings_of(design):
    return {labelled(design, states) for _, states in design.assumptions.settings}


def is_assumed_possible(design, event):
    assumed = design.assumptions

    def likely_in(event, start):
        known = [k for k in assumed.prior if k.low and labelled(design, k.event & k.given) <= event]
        return start <= labelled(design, set().union(*(k.given for k in known)))

    def outright(event):
        return likely_in(event, set(design.states)) or any(
            labelled(design, states) <= event for _, states in assumed.possible
        )

    return outright(event) or any(outright(s) and likely_in(event, s) for s in settings_of(design))


class Axioms:
    """Each method says whether its axiom is violated. Acts are numbered, to keep this bearable."""

    def __init__(self, design, rows):
        self.design, self.everything = design, frozenset(design.states)
        self.acts = list(dict.fromkeys(act for f, _, g, _ in rows for act in (f, g)))
        self.number = {act: i for i, act in enumerate(self.acts)}
        self.events = {self.everything} | {event for *_, event in rows}
        self.rows = [(self.number[f], r, self.number[g], event) for f, r, g, event in rows]
        reach = {event: closure(self.edges(event)) for event in self.events}
        self.cyclic = any(strict for r in reach.values() for (f, g), strict in r.items() if f == g)
        self.rows = [
            (f, r, g, event)
            for f, r, g, event in self.rows
            if not ((g, f) in reach[event] and reach[event].get((f, f)))
        ]
        self.reach = {event: closure(self.edges(event)) for event in self.events}

    def edges(self, event):
        here = [row for row in self.rows if row[3] == event]
        return [(f, g, r == ">") for f, r, g, _ in here] + [
            (g, f, False) for f, r, g, _ in here if r == "~"
        ]

    def on(self, act, states):
        return tuple(self.acts[act][state] for state in sorted(states))

    def ordering(self):
        return self.cyclic

    def constant_act_consistency(self):
        constants = {i for i, act in enumerate(self.acts) if is_constant(act)}
        pooled = [
            (f, g, strict)
            for r in self.reach.values()
            for (f, g), strict in r.items()
            if {f, g} <= constants
        ]
        return has_strict_cycle(pooled)

    def consequentialism(self):
        return any(
            has_strict_cycle(
                [(self.on(f, a), self.on(g, a), strict) for f, g, strict in self.edges(a)]
            )
            for a in self.events
        )

    def dynamic_consistency(self, narrow=False):
        starts = [self.everything] + [
            setting
            for setting in settings_of(self.design) & self.events
            if is_assumed_possible(self.design, setting)
        ]
        return any(
            self.reverses(start, event, narrow)
            for start, event in product(starts, self.events)
            if event < start
        )

    def narrow_dynamic_consistency(self):
        return self.dynamic_consistency(narrow=True)

    def reverses(self, start, event, narrow):
        before, rest = self.reach[start], start - event
        shown = is_assumed_possible(self.design, event) or any(
            strict
            and self.on(h, rest) == self.on(k, rest)
            and self.on(h, event) != self.on(k, event)
            for (h, k), strict in before.items()
        )

        def spliced(act, f, g):
            return (self.on(act, event), self.on(act, rest)) == (
                self.on(f, event),
                self.on(g, rest),
            )

        for (f, g), after in self.reach[event].items():
            if self.on(f, event) == self.on(g, event):
                if after and shown and not narrow:  # fAg is g, which is as good as itself
                    return True
                continue
            for (h, k), strict in before.items():
                undone = (h == g and spliced(k, f, g)) or (k == f and spliced(h, g, f))
                if undone and (not narrow or (h, k) == (g, f)) and (strict or (after and shown)):
                    return True
        return False

    def monotonicity(self):
        def at_least_as_good(p, q, reach):
            constants = tuple(
                self.number.get(Act.constant(self.design.states, each)) for each in (p, q)
            )
            return p == q or constants in reach or dominates(self.design, p, q)

        return any(
            strict
            and all(
                at_least_as_good(self.acts[f][s], self.acts[g][s], reach) for s in self.everything
            )
            for reach in self.reach.values()
            for (g, f), strict in reach.items()
        )

    def independence(self):
        for event in self.events:
            edges = self.edges(event)
            if len(edges) < 2:
                continue
            solver, weights = z3.SimpleSolver(), z3.RealVector("w", len(edges))
            solver.add(
                *(w >= 0 for w in weights),
                z3.Or([w > 0 for w, edge in zip(weights, edges, strict=True) if edge[2]]),
            )
            for s, x in product(self.everything, self.design.outcomes):
                gaps = [self.acts[f][s][x] - self.acts[g][s][x] for f, g, _ in edges]
                solver.add(
                    z3.Sum([w * z3.RealVal(gap) for w, gap in zip(weights, gaps, strict=True)]) == 0
                )
            if solver.check() == z3.sat:
                return True
        return False


def status(family, axiom):
    """An "unclear" axiom "holds" here, where what is set aside counts for nothing."""
    rows = rows_of(family)
    if getattr(Axioms(family.design, rows), axiom)():
        return "violated"
    for answers in product("><~", repeat=len(rows)):
        other = [
            (g, ">", f, a) if r == "<" else (f, r, g, a)
            for r, (f, _, g, a) in zip(answers, rows, strict=True)
        ]
        if getattr(Axioms(family.design, other), axiom)():
            return "holds"
    return "untested"


class Unknowns:
    """A utility and beliefs in Z3, and the demands of a representation on them."""

    def __init__(self, family):
        self.design, self.rows = family.design, rows_of(family)
        self.everything = frozenset(family.states)
        self.events = {self.everything} | {event for *_, event in self.rows}

    def utility(self, name, assumed=True):
        design = self.design
        u = {x: z3.Real(f"u {name} {x}") for x in design.outcomes}
        demands = [z3.And(value >= 0, value <= 1) for value in u.values()]
        demands += [z3.Or([value == end for value in u.values()]) for end in (0, 1)]
        shape = design.assumptions.utility if assumed else "any"
        for x, y in combinations(sorted(u), 2) if shape != "any" else ():
            demands.append(u[x] < u[y])
        for x, y, z in combinations(sorted(u), 3) if shape in ("concave", "linear") else ():
            bend = (u[y] - u[x]) * (z - y) - (u[z] - u[y]) * (y - x)
            demands.append(bend >= 0 if shape == "concave" else bend == 0)
        return u, demands

    def belief(self, event, support, assumed=None):
        mu = {
            s: z3.Real(f"p {sorted(event)} {s}") if s in support else z3.RealVal(0)
            for s in self.design.states
        }
        demands = [*(value >= 0 for value in mu.values()), z3.Sum(list(mu.values())) == 1]

        def mass(states):
            return z3.Sum([z3.RealVal(0), *(mu[self.design.states[s]] for s in states)])

        if event == self.everything or assumed:
            demands += [mass(states) > 0 for _, states in self.design.assumptions.possible]
            for k in self.design.assumptions.prior:
                joint, given = mass(k.event & k.given), mass(k.given)
                demands += [joint >= z3.RealVal(k.low) * given, joint <= z3.RealVal(k.high) * given]
        return mu, demands

    def comparisons(self, event, mu, u):
        for f, relation, g, _ in (row for row in self.rows if row[3] == event):
            gap = z3.Sum([mu[s] * u[x] * z3.RealVal(f[s][x] - g[s][x]) for s in mu for x in u])
            yield {">": gap > 0, ">=": gap >= 0, "~": gap == 0}[relation]

    def rung(self, number):
        """The demands of a rung of `fails_at`; 5 is 4 with no null event."""
        self.u, demands = self.utility("shared")
        self.prior, known = self.belief(self.everything, self.everything)
        demands += [*known, *self.comparisons(self.everything, self.prior, self.u)]
        for event in self.events - {self.everything}:
            is_start = number < 4 and event in settings_of(self.design)
            u, own = self.utility(sorted(event), is_start) if number == 1 else (self.u, [])
            support = event if number > 2 and not is_start else self.everything
            mu, known = self.belief(event, support, is_start)
            if is_start:  # a prior of its own, conditioned on the setting
                mu = {s: mu[s] for s in event}
                known.append(z3.Sum(list(mu.values())) > 0)
            mass = z3.Sum([self.prior[s] for s in event])
            demands += [*own, *known, *self.comparisons(event, mu, u)]
            demands += [mu[s] * mass == self.prior[s] for s in event if number > 3]
            demands += [mass > 0] * (number == 5)
        return demands


def satisfiable(demands):
    """Raises TimeoutError if Z3 cannot tell within a fixed amount of work."""
    for solver in (z3.SolverFor("QF_NRA"), z3.SimpleSolver()):
        solver.set(rlimit=1_000_000, timeout=3000)
        solver.add(demands)
        if (answer := solver.check()) != z3.unknown:
            return answer == z3.sat
    raise TimeoutError


def verdict_and_rung(family):
    unknowns = Unknowns(family)
    names = (
        "expected_utility",
        "constant_act_consistency",
        "consequentialism",
        "dynamic_consistency",
    )
    for number, name in enumerate(names, 1):
        if not satisfiable(unknowns.rung(number)):
            return "violated", name
    return "bayesian" if satisfiable(unknowns.rung(5)) else "bayesian-if-null", None
