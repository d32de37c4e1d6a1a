"""The question as one would put it to SCIP and to Z3. Each returns an answer and its solve time.

Both are asked only whether a representation with no null event exists, and the time taken to build
their models is not counted. An answer of None is a time-out.
"""

import time
from functools import partial
from itertools import pairwise

import numpy as np
import pyscipopt
import z3

from axioms.support.relation import STRICT, TIE, WEAK
from representations.theories.assumed import prior_cone, utility_cone

Z3_COMPLETE = partial(z3.SolverFor, "QF_NRA")


def reduced(family):
    """Distinct rows [row, unknown, outcome], in the unknowns that the known odds leave."""
    basis = prior_cone(family.design.assumptions, len(family.states)).basis
    rows = family.differences(family.left, family.right) * family.events[family.event, :, None]
    rows = (basis.T @ rows).reshape(len(family), -1)
    distinct = np.unique(np.column_stack([rows, family.relation]), axis=0)
    shape = len(distinct), basis.shape[1], len(family.outcomes)
    return distinct[:, :-1].reshape(shape), distinct[:, -1], family.events @ basis


def bends(family):
    """If the utility is concave: forms on the outcomes, each a fall in slope, in integers."""
    if family.design.assumptions.utility != "concave":
        return []
    return utility_cone(family.design, True).facts[:-1]


def scip_model(limit):
    model = pyscipopt.Model()
    model.hideOutput()
    model.setParam("timing/clocktype", 1)  # processor time
    model.setParam("limits/time", limit)
    return model


def scip_answer(model, limit):
    started = time.process_time()
    try:
        model.optimize()
    except Exception:  # it raises nothing narrower on numerical trouble
        return None, limit
    seconds = time.process_time() - started
    return {"optimal": True, "infeasible": False}.get(model.getStatus()), seconds


def scip(family, limit, normalised=False):
    """Rows are linear in shared products w = μu, whose column sums are given to the relaxation.

    With no order, `normalised` has binaries pick a worst and a best outcome. That costs a little on
    easy families, and on hard ones it keeps the search away from constant utilities.
    """
    rows, relations, masses = reduced(family)
    rows, masses = rows / (family.scale * masses[0][:, None]), masses / masses[0]
    order, (_, unknowns, outcomes) = family.design.order, rows.shape
    # SCIP has no strict inequalities. A margin near its tolerance of 1e-6 stalls it, and a wide
    # one wrongly refutes large families.
    margin = max(0.01 / len(family), 5e-6)
    model = scip_model(limit)
    prior = [model.addVar(lb=0, ub=1) for _ in range(unknowns)]
    utility = [model.addVar(lb=0, ub=1) for _ in range(outcomes)]
    products = [[model.addVar(lb=0, ub=1) for _ in utility] for _ in prior]
    model.addCons(pyscipopt.quicksum(prior) == 1)
    for x, u in enumerate(utility):
        model.addCons(pyscipopt.quicksum(line[x] for line in products) == u)
        for p, line in zip(prior, products, strict=True):
            model.addCons(line[x] == p * u)
    if order is not None:
        model.fixVar(utility[order[0]], 0)
        model.fixVar(utility[order[-1]], 1)
        for lower, upper in pairwise(order):
            model.addCons(utility[upper] >= utility[lower] + margin)
            for line in products:
                model.addCons(line[upper] >= line[lower])
        for bend in bends(family):
            for line in (utility, *products):
                model.addCons(pyscipopt.quicksum(bend[x] * line[x] for x in bend.nonzero()[0]) >= 0)
    elif normalised:
        worst, best = ([model.addVar(vtype="B") for _ in utility] for _ in range(2))
        model.addCons(pyscipopt.quicksum(worst) == 1)
        model.addCons(pyscipopt.quicksum(best) == 1)
        for u, is_worst, is_best in zip(utility, worst, best, strict=True):
            model.addCons(u <= 1 - is_worst)
            model.addCons(u >= is_best)
    for mass in masses[1:]:
        model.addCons(pyscipopt.quicksum(m * p for m, p in zip(mass, prior, strict=True)) >= margin)
    for row, relation in zip(rows, relations, strict=True):
        gap = pyscipopt.quicksum(row[s, x] * products[s][x] for s, x in np.argwhere(row))
        model.addCons(gap == 0 if relation == TIE else gap >= margin * (relation == STRICT))
    return scip_answer(model, limit)


def smt(family, limit, solvers=(Z3_COMPLETE, z3.SimpleSolver)):
    """The utility's first value is 0, the prior adds up to 1 and, given an order, the best is 1."""
    rows, relations, masses = reduced(family)
    order, (_, unknowns, outcomes) = family.design.order, rows.shape
    utility = [f"u{x}" for x in range(outcomes)]
    lines = [
        f"(declare-const {name} Real)" for name in [*utility, *(f"p{s}" for s in range(unknowns))]
    ]
    if order is None:
        utility[0] = "0"
    else:
        utility[order[0]], utility[order[-1]] = "0", "1"
        lines.append(f"(assert (< {' '.join(utility[x] for x in order)}))")

    def total(terms):
        signed = (f"(* {c} {t})" if c > 0 else f"(* (- {-c}) {t})" for c, t in terms)
        return f"(+ 0 0 {' '.join(signed)})"

    lines += [f"(assert (>= {total(zip(b, utility, strict=True))} 0))" for b in bends(family)]
    lines += [f"(assert (>= p{s} 0))" for s in range(unknowns)]
    for event, mass in enumerate(masses):
        weight = total((m, f"p{s}") for s, m in enumerate(mass) if m)
        lines.append(f"(assert (> {weight} 0))" if event else f"(assert (= {weight} 1))")
    for row, relation in zip(rows, relations, strict=True):
        gap = total((row[s, x], f"p{s} {utility[x]}") for s, x in np.argwhere(row))
        lines.append(f"(assert ({ {STRICT: '>', WEAK: '>=', TIE: '='}[relation] } {gap} 0))")
    # The complete procedure suits some families and the linearising one others: take the better.
    best = None, limit
    for make in solvers:
        solver = make()
        solver.set(timeout=max(1, int(1000 * best[1])))
        solver.from_string("\n".join(lines))
        started = time.perf_counter()
        status = solver.check()
        seconds = time.perf_counter() - started
        if status != z3.unknown and seconds < best[1]:
            best = status == z3.sat, seconds
    return best
