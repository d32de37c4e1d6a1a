"""Every axiom's finding for a family."""

from axioms import (
    consequentialism,
    constant_act_consistency,
    dynamic_consistency,
    monotonicity,
    ordering,
)
from axioms.finding import Axiom, Finding, judge
from axioms.graphs import Graphs
from axioms.preferences.family import Family
from axioms.registry import AXIOMS
from axioms.support.arrays import Array
from representations.exact.budget import Budget, Exhausted
from representations.theories.bayes.independence import Independence


def findings(family: Family, budget: Budget, suspects: Array | None = None) -> dict[str, Finding]:
    """`suspects` marks the comparisons that some representation fails; by default, all."""
    graphs = Graphs(family, suspects)
    tests: tuple[Axiom, ...] = (
        constant_act_consistency,
        consequentialism,
        dynamic_consistency,
        ordering,
        monotonicity,
        Independence(budget),
    )
    found = {}
    for name, axiom in zip(AXIOMS, tests, strict=True):
        try:
            found[name] = judge(axiom, graphs)
        except Exhausted:
            found[name] = Finding("undecided")
    return found
