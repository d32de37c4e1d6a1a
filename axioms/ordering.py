"""Ordering: no act is ranked strictly above itself, f P_A f."""

from collections.abc import Iterator

from axioms.finding import Witness
from axioms.graphs import Graphs


def witnesses(graphs: Graphs) -> Iterator[Witness]:
    cycle = None if graphs.kept.all() else graphs.whole.strict_cycle()
    if cycle is None:
        return
    indices = graphs.whole.indices[cycle]
    first = graphs.family[indices[0]]
    if len(cycle) > 1:
        reason = f"Followed in turn, these rank {first.left} strictly above itself."
    elif first.left != first.right:
        reason = f"{first.left} and {first.right} are the same act, so neither can be better."
    else:
        reason = "No act is strictly better than itself."
    yield Witness.of(indices, reason)


def testable(graphs: Graphs) -> bool:
    """Some answers run in a circle exactly when the pairs asked are not a forest."""
    components = int(graphs.whole.component.max(initial=-1)) + 1
    return len(graphs.family) > graphs.whole.size - components
