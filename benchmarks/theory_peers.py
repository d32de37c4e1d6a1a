"""Each theory as one would put it to SCIP and to Z3, in the unknowns that bayescheck uses.

A peer returns whether the theory fits, or None at its limit, and its CPU time. The time taken to
build its model is not counted.
"""

import threading
import time
from collections import Counter
from itertools import pairwise, permutations

import numpy as np
import pyscipopt
import z3
from peers import Z3_COMPLETE, scip_answer, scip_model

from axioms.support.relation import STRICT, TIE, WEAK
from representations.theories.capacities import Integrals, Layout
from representations.theories.prospects import Prospects


def systems(name, family):
    """Lists of (polynomial, relation to zero), one of which must have a solution in [0, 1].

    A polynomial maps a tuple of unknowns to its coefficient.
    """
    prospects, order = Prospects(family), family.design.order
    if name == "state-dependent":
        yield state_dependent(prospects, order)
    elif name in ("maxmin", "maxmax"):
        yield prior_set(prospects, order, 1 if name == "maxmin" else -1)
    else:
        for each in [order] if order else permutations(range(len(family.outcomes))):
            yield capacity(prospects, each, name == "dempster-shafer", STRICT if order else WEAK)


def utility(order, relation=STRICT):
    """The rows of an order, and each outcome's factors in a product: none for 1, and None for 0."""
    if order is None:
        return [], lambda x: (f"u{x}",)
    ends = {order[0]: None, order[-1]: ()}
    factors = lambda x: ends.get(x, (f"u{x}",))  # noqa: E731
    rows = [({factors(y): 1, factors(x): -1}, relation) for x, y in pairwise(order)]
    return [({k: c for k, c in row.items() if k is not None}, r) for row, r in rows], factors


def state_dependent(prospects, order):
    family, rows = prospects.family, []
    for f, g, relation in zip(prospects.left, prospects.right, family.relation, strict=True):
        gap = prospects.prizes[prospects.lotteries[f]] - prospects.prizes[prospects.lotteries[g]]
        rows.append(({(f"w{s}_{x}",): int(gap[s, x]) for s, x in np.argwhere(gap)}, relation))
    for s in range(len(family.states)):
        rows += [
            ({(f"w{s}_{y}",): 1, (f"w{s}_{x}",): -1}, STRICT) for x, y in pairwise(order or [])
        ]
    return rows


def prior_set(prospects, order, sense):
    family, (rows, factors), scale = prospects.family, utility(order), prospects.scale
    certain = prospects.is_certain

    def worth(lottery):
        chances = enumerate(prospects.prizes[lottery].tolist())
        return {factors(x): c for x, c in chances if c and factors(x) is not None}

    def value(j):
        return worth(prospects.prize[j]) if certain[j] else {(f"c{j}",): scale}

    def excess(j, prior, sign):
        row = Counter()
        for s in np.flatnonzero(prospects.masks[j]):
            for side, terms in ((sign, worth(prospects.lotteries[j, s])), (-sign, value(j))):
                row.update({(f"p{prior}_{s}", *k): side * c for k, c in terms.items()})
        return row

    floors, owners = set(), set()
    for f, g, relation in zip(prospects.left, prospects.right, family.relation, strict=True):
        gap = Counter(value(f))
        gap.subtract(value(g))
        rows.append((gap, relation))
        for upper, lower in [(f, g)[::sense], (g, f)[::sense]][: 1 + (relation == TIE)]:
            floors |= set() if certain[upper] else {upper}
            owners |= set() if certain[lower] else {lower}
    for prior in sorted(owners) or ["any"]:
        for event, mask in enumerate(family.events):
            mass = {(f"p{prior}_{s}",): 1 for s in np.flatnonzero(mask)}
            rows.append((mass, STRICT) if event else (mass | {(): -1}, TIE))
        rows += [(excess(j, prior, sense), WEAK) for j in sorted(floors)]
        rows += [(excess(prior, prior, -sense), WEAK)] if owners else []
    return rows


def capacity(prospects, order, rest_is_won, relation):
    family, (rows, factors) = prospects.family, utility(order, relation)
    integrals = Integrals(prospects, rest_is_won)
    layout = Layout(integrals, np.arange(len(family)), integrals.ranks(np.argsort(order)))
    weight = [(f"n{i}",) for i in range(len(layout.events) - 2)] + [()]
    for matrix, kind in zip(layout.matrices(prospects.prizes), family.relation, strict=True):
        terms = [(i, x) for i, x in np.argwhere(matrix) if factors(x) is not None]
        rows.append(({weight[i] + factors(x): int(matrix[i, x]) for i, x in terms}, kind))
    for fact, kind in zip(layout.facts(), layout.relations, strict=True):
        rows.append(({weight[i]: int(fact[i]) for i in np.flatnonzero(fact)}, kind))
    return rows


def scip(rows, limit):
    """Each product is one shared unknown. SCIP has no strict rows, so they get a margin of 1e-5."""
    model, unknowns = scip_model(limit), {(): 1}

    def unknown(term):
        if term not in unknowns:
            unknowns[term] = model.addVar(lb=0, ub=1)
            if len(term) == 2:
                model.addCons(unknowns[term] == unknown(term[:1]) * unknown(term[1:]))
        return unknowns[term]

    for row, relation in rows:
        size = max([1, *map(abs, row.values())])
        total = pyscipopt.quicksum(c / size * unknown(term) for term, c in row.items() if c)
        model.addCons(total == 0 if relation == TIE else total >= 1e-5 * (relation == STRICT))
    return scip_answer(model, limit)


def smt(make):
    def solve(rows, limit):
        names = sorted({name for row, _ in rows for term in row for name in term})
        lines = [f"(declare-const {n} Real) (assert (<= 0 {n} 1))" for n in names]
        for row, relation in rows:
            terms = (
                f"(* 1 {c if c > 0 else f'(- {-c})'} {' '.join(t)})" for t, c in row.items() if c
            )
            symbol = {STRICT: ">", WEAK: ">=", TIE: "="}[relation]
            lines.append(f"(assert ({symbol} (+ 0 0 {' '.join(terms)}) 0))")
        solver = make()
        solver.from_string("\n".join(lines))
        done = threading.Event()

        def watch():
            """Z3's own limit is on the wall clock, which a busy machine would run down."""
            while not done.wait(0.02):
                if time.process_time() - started > limit:
                    solver.interrupt()

        watcher, started = threading.Thread(target=watch), time.process_time()
        watcher.start()
        before = time.thread_time()
        status = solver.check()
        seconds = time.thread_time() - before
        done.set()
        watcher.join()
        return None if status == z3.unknown else status == z3.sat, seconds

    return solve


# Z3's linearising procedure suits some families, and its complete one others.
SET_UPS = (smt(z3.SimpleSolver), scip, smt(Z3_COMPLETE))


def best(name, family, limit):
    """The quickest of all set-ups. Each gets no longer than the best so far has needed."""
    found = None, limit
    for solve in SET_UPS:
        answer, spent = False, 0.0
        for rows in systems(name, family):
            answer, seconds = solve(rows, found[1] - spent)
            spent += seconds
            if answer is not False or spent >= found[1]:
                break
        if answer is not None and spent < found[1]:
            found = answer, spent
    return found
