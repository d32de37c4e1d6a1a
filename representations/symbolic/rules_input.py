"""Read a rule's three arguments."""

from collections.abc import Mapping
from typing import Any

import sympy
from sympy import Expr
from sympy.core.function import AppliedUndef

from axioms.support.errors import InputError, located, quoted
from representations.symbolic.bayes import expression
from representations.symbolic.rules_domain import Domain, Point, symbols_in

MAX_HYPOTHESES = 8


def read_rule(
    posterior: Any, prior: Any, likelihood: Any
) -> tuple[list[Any], list[Expr], Domain, Point]:
    """The hypotheses' names, what the rule gives each, where it is judged, and a symbol that was
    replaced to make the prior add up to 1."""
    given = {"prior": prior, "likelihood": likelihood, "posterior": posterior}
    keyed = [list(each) for each in given.values() if isinstance(each, Mapping)]
    rows = {}
    for name, entries in given.items():
        with located(name):
            rows[name] = _row(entries, keyed[0] if keyed else [], alone=name != "likelihood")
    sizes = [len(row) for row in rows.values()]
    if len(set(sizes)) > 1:
        raise InputError(
            "each hypothesis needs a prior, a likelihood and a posterior, "
            "and there are {}, {} and {}.".format(*sizes)
        )
    if not 2 <= sizes[0] <= MAX_HYPOTHESES:
        raise InputError(f"there must be from 2 to {MAX_HYPOTHESES} hypotheses, not {sizes[0]}.")
    symbols = symbols_in([entry for row in rows.values() for entry in row])
    for name in (x.name for x in symbols if [y.name for y in symbols].count(x.name) > 1):
        raise InputError(f"two different symbols are named {quoted(name)}. Make it once.")
    implied: Point = {}
    if (excess := sympy.cancel(sum(rows["prior"]) - 1)) != 0:
        last = rows["prior"][-1]
        if not last.is_Symbol or (last - excess).has(last):
            raise InputError(f"the prior adds up to {1 + excess}, not 1.")
        implied = {last: last - excess}
        rows = {name: [x.xreplace(implied) for x in row] for name, row in rows.items()}
    domain = Domain(tuple(rows["prior"]), tuple(rows["likelihood"]))
    if not domain.points:
        raise InputError(
            "no values from 0 to 1 were found that make the prior positive, each likelihood a "
            "chance, and the news possible."
        )
    return keyed[0] if keyed else list(range(1, sizes[0] + 1)), rows["posterior"], domain, implied


def _row(entries: Any, keys: list[Any], alone: bool) -> list[Expr]:
    if isinstance(entries, Mapping):
        if set(entries) != set(keys):
            raise InputError(f"it should list the hypotheses {', '.join(map(str, keys))}.")
        entries = [entries[key] for key in keys]
    if isinstance(entries, list | tuple):
        row = [expression(entry) for entry in entries]
    elif alone:
        row = [expression(entries), 1 - expression(entries)]
    else:
        raise InputError("give the chance of the news under each hypothesis, as a list.")
    if any(entry.atoms(AppliedUndef) for entry in row):
        raise InputError("an undefined function has no values to compare. Write out its formula.")
    return row
