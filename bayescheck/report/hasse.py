"""An event's relation as a Hasse diagram in layers, with the offending comparisons marked."""

from collections.abc import Collection
from typing import Any

import networkx as nx
import numpy as np

from axioms.preferences.family import Family
from axioms.support.relation import STRICT, SYMBOLS, TIE
from bayescheck.files.escaping import printable
from bayescheck.records.subject import FullRecord

MOST_ACTS = 30
_SHELF = 4


def offending(record: FullRecord) -> set[int]:
    """The indices of the comparisons in a witness or in the conflict."""
    cited = [
        n for found in record.axioms.values() if found.witness for n in found.witness.comparisons
    ]
    return {
        number - 1 for number in [*cited, *(record.conflict.comparisons if record.conflict else ())]
    }


def hasse(family: Family, event: int, marked: Collection[int] = ()) -> nx.MultiDiGraph:
    """Better acts stand higher, tied acts share a node, and steps that others imply are left out.

    Marked comparisons are always drawn. Nodes have `label`, `layer` and `place` across;
    edges have `relation` and `marked`. The graph's `omitted` counts acts beyond `MOST_ACTS`.
    """
    indices = family.by_event[event]
    is_marked = np.isin(indices, list(marked))
    ordered = np.concatenate([indices[is_marked], indices[~is_marked]])
    names = family.act_names(ordered)
    shown = list(names)[:MOST_ACTS]
    ordered = ordered[np.isin(family.left[ordered], shown) & np.isin(family.right[ordered], shown)]
    columns = (ordered, family.left[ordered], family.relation[ordered], family.right[ordered])
    steps: dict[tuple[int, int, int], bool] = {}
    for index, better, relation, worse in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        steps.setdefault((better, relation, worse), index in marked)

    ties = nx.Graph(
        (f, g) for (f, relation, g), is_cited in steps.items() if relation == TIE and not is_cited
    )
    ties.add_nodes_from(shown)
    tiers = [sorted(tier, key=shown.index) for tier in nx.connected_components(ties)]
    node_of = {act: node for node, tier in enumerate(tiers) for act in tier}
    diagram = nx.MultiDiGraph(omitted=len(names) - len(shown))
    diagram.add_nodes_from(
        (node, {"label": " ~ ".join(names[act] for act in tier)}) for node, tier in enumerate(tiers)
    )

    # Steps that would close a cycle take no part in the layout, so they show as running upwards.
    downward, upward = nx.DiGraph(), set()
    downward.add_nodes_from(diagram)
    edges = [
        (node_of[f], relation, node_of[g], is_cited) for (f, relation, g), is_cited in steps.items()
    ]
    for tail, relation, head, _ in edges:
        if relation != TIE and nx.has_path(downward, head, tail):
            upward.add((tail, head))
        elif relation != TIE:
            downward.add_edge(tail, head)
    covering = nx.transitive_reduction(downward).edges
    for tail, relation, head, is_cited in dict.fromkeys(edges):
        is_idle = tail == head and relation != STRICT
        if is_cited or (not is_idle and ((tail, head) in covering or (tail, head) in upward)):
            diagram.add_edge(tail, head, relation=SYMBOLS[relation], marked=is_cited)

    _lay_out(diagram, downward)
    return diagram


def _lay_out(diagram: nx.MultiDiGraph, downward: nx.DiGraph) -> None:
    """Connected parts go side by side, on shelves. In each, a node sits near those above it."""
    across, top, bottom = 0, 0, 0
    for part in sorted(nx.weakly_connected_components(diagram), key=len, reverse=True):
        layers = list(nx.topological_generations(downward.subgraph(sorted(part))))
        width = max(map(len, layers))
        if across and across + width > _SHELF:
            across, top = 0, bottom
        for depth, nodes in enumerate(layers):
            pull = {
                n: np.mean([diagram.nodes[p]["place"] for p in downward.pred[n]] or [n])
                for n in nodes
            }
            for place, node in enumerate(sorted(nodes, key=pull.__getitem__)):
                diagram.nodes[node].update(
                    layer=top + depth, place=across + place + (width - len(nodes)) / 2
                )
        across, bottom = across + width, max(bottom, top + len(layers))


def dot_text(record: FullRecord, given: Any = None) -> str:
    """The Hasse diagram of the relation at an event (None is Ω), for Graphviz."""
    diagram = hasse(record.family, record.family.event_number(given), offending(record))

    def text(label: str) -> str:
        return printable(label).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")

    lines = [f'  {node} [label="{text(label)}"];' for node, label in diagram.nodes(data="label")]
    for tail, head, edge in diagram.edges(data=True):
        style = {">": "", ">=": "style=dashed ", "~": "dir=both "}[edge["relation"]]
        lines.append(f"  {tail} -> {head} [{style}color={'red' if edge['marked'] else 'black'}];")
    return "\n".join(["digraph {", "  node [shape=box];", *lines, "}"]) + "\n"
