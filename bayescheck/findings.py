"""Every axiom's finding for a family."""

from axioms import (
    consequentialism,
    constant_act_consistency,
    dynamic_consistency,
    monotonicity,
    ordering,
)
from axioms.arrays import Array
from axioms.family import Family
from axioms.finding import Axiom, Finding, judge
from axioms.graphs import Graphs
from representations.deadline import Deadline, OutOfTime
from representations.independence import Independence

AXIOMS = (
    "ordering",
    "constant_act_consistency",
    "consequentialism",
    "dynamic_consistency",
    "monotonicity",
    "independence",
)


def findings(
    family: Family, deadline: Deadline, suspects: Array | None = None
) -> dict[str, Finding]:
    """`suspects` marks the comparisons that some representation fails; by default, all."""
    graphs = Graphs(family, suspects)
    tests: tuple[Axiom, ...] = (
        ordering,
        constant_act_consistency,
        consequentialism,
        dynamic_consistency,
        monotonicity,
        Independence(deadline),
    )
    found = {}
    for name, axiom in zip(AXIOMS, tests, strict=True):
        try:
            found[name] = judge(axiom, graphs)
        except OutOfTime:
            found[name] = Finding("undecided")
    return found
