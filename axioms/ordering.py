"""Ordering: no act is ranked strictly above itself, f P_A f.

It is unclear when an act is put at or below one constant act, and at or above another that is
better by the assumed order. Then either ordering fails or that assumption does.
"""

from axioms.finding import Finding, Witness
from axioms.graphs import Graphs


def finding(graphs: Graphs) -> Finding:
    if graphs.set_aside.any() and (cycle := graphs.whole.strict_cycle()):
        return Finding("violated", _cycle(graphs, cycle))
    if graphs.crossed_bounds.size:
        return Finding("unclear", _crossed_bounds(graphs, *graphs.crossed_bounds[0]))
    # Some answers run in a circle exactly when the pairs asked are not a forest.
    components = int(graphs.whole.component.max(initial=-1)) + 1
    return Finding("holds" if len(graphs.family) > graphs.whole.size - components else "untested")


def _cycle(graphs: Graphs, edges: list[int]) -> Witness:
    indices = graphs.whole.indices[edges]
    first = graphs.family[indices[0]]
    if len(edges) > 2:
        reason = f"Followed in turn, these rank {first.left} strictly above itself."
    elif len(edges) == 2:
        verb = "above" if graphs.whole.strict[edges[1]] else "at least as high as"
        reason = (
            f"These contradict each other: one ranks {first.left} above {first.right}, and the "
            f"other ranks {first.right} {verb} {first.left}."
        )
    elif first.left != first.right:
        reason = f"{first.left} and {first.right} are the same act, so neither can be better."
    else:
        reason = "No act is strictly better than itself."
    return Witness.of(indices, reason)


def _crossed_bounds(graphs: Graphs, ceiling: int, floor: int) -> Witness:
    graph = graphs.whole
    indices = graph.indices[[ceiling, floor]]
    names = graphs.family.act_names(indices)
    nodes = [graph.tails[ceiling], graph.heads[ceiling], graph.heads[floor]]
    low, act, high = (names[each] for each in graphs.node_act[nodes])
    reason = (
        f"These contradict each other: {act} cannot be worth both at most {low} and at least "
        f"{high}, which is better by the assumed order."
    )
    return Witness.of(sorted(indices), reason)
