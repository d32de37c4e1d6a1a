"""An event's relation as a Hasse diagram in layers, with the offending comparisons marked."""

from collections.abc import Collection, Iterable
from typing import Any

import networkx as nx
import numpy as np

from axioms.preferences.family import Family
from axioms.support.relation import STRICT, SYMBOLS, TIE
from bayescheck.files.escaping import printable
from bayescheck.records.subject import FullRecord
from bayescheck.report.wording import listed

MOST_ACTS = 30
_SHELF = 3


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

    Marked comparisons are always drawn. Nodes have `acts`, `label`, `layer` and `place` across.
    Edges have `relation` and `marked`, the indices that they stand for. The graph's `omitted`
    counts acts beyond `MOST_ACTS`.
    """
    indices = family.by_event[event]
    is_marked = np.isin(indices, list(marked))
    ordered = np.concatenate([indices[is_marked], indices[~is_marked]])
    names = family.act_names(ordered)
    shown = list(names)[:MOST_ACTS]
    ordered = ordered[np.isin(family.left[ordered], shown) & np.isin(family.right[ordered], shown)]
    columns = (ordered, family.left[ordered], family.relation[ordered], family.right[ordered])
    steps: dict[tuple[int, int, int], list[int]] = {}
    for index, better, relation, worse in zip(
        *(column.tolist() for column in columns), strict=True
    ):
        steps.setdefault((better, relation, worse), []).extend([index] * (index in marked))

    # A marked tie needs its arrow, so its acts keep their own nodes, but they share a level.
    ties = [(f, g, cited) for (f, relation, g), cited in steps.items() if relation == TIE]
    tiers = _joined(shown, [(f, g) for f, g, cited in ties if not cited])
    node_of = {act: node for node, tier in enumerate(tiers) for act in tier}
    levels = _joined(list(range(len(tiers))), [(node_of[f], node_of[g]) for f, g, _ in ties])
    level_of = {node: level for level, nodes in enumerate(levels) for node in nodes}
    diagram = nx.MultiDiGraph(omitted=len(names) - len(shown))
    for node, tier in enumerate(tiers):
        acts = [names[act] for act in tier]
        diagram.add_node(node, acts=acts, label=" ~ ".join(acts))

    # Steps that would close a cycle take no part in the layout, so they show as running upwards.
    downward, upward = nx.DiGraph(), set()
    downward.add_nodes_from(range(len(levels)))
    edges = dict.fromkeys(
        (node_of[f], relation, node_of[g], tuple(cited))
        for (f, relation, g), cited in steps.items()
    )
    for tail, relation, head, _ in edges:
        if relation != TIE and nx.has_path(downward, level_of[head], level_of[tail]):
            upward.add((tail, head))
        elif relation != TIE:
            downward.add_edge(level_of[tail], level_of[head])
    covering = nx.transitive_reduction(downward).edges
    for tail, relation, head, cited in edges:
        is_idle = tail == head and relation != STRICT
        is_needed = (level_of[tail], level_of[head]) in covering or (tail, head) in upward
        if cited or (is_needed and not is_idle):
            diagram.add_edge(tail, head, relation=SYMBOLS[relation], marked=cited)

    _lay_out(diagram, downward, levels)
    return diagram


def _joined(items: list[int], pairs: list[tuple[int, int]]) -> list[list[int]]:
    graph = nx.Graph(pairs)
    graph.add_nodes_from(items)
    return [sorted(part, key=items.index) for part in nx.connected_components(graph)]


def _lay_out(diagram: nx.MultiDiGraph, downward: nx.DiGraph, levels: list[list[int]]) -> None:
    """Connected parts go side by side, on shelves. In each, a node sits near those above it."""
    across, top, bottom = 0, 0, 0
    for part in sorted(nx.weakly_connected_components(downward), key=len, reverse=True):
        layers = list(nx.topological_generations(downward.subgraph(sorted(part))))
        width = max(sum(len(levels[level]) for level in layer) for layer in layers)
        if across and across + width > _SHELF:
            across, top = 0, bottom
        for depth, layer in enumerate(layers):
            pull = {
                n: np.mean([diagram.nodes[levels[p][0]]["place"] for p in downward.pred[n]] or [n])
                for n in layer
            }
            nodes = [n for level in sorted(layer, key=pull.__getitem__) for n in levels[level]]
            for place, node in enumerate(nodes):
                diagram.nodes[node].update(
                    layer=top + depth, place=across + place + (width - len(nodes)) / 2
                )
        across, bottom = across + width, max(bottom, top + len(layers))


def numbers_text(family: Family, indices: Iterable[int]) -> str:
    """Comparisons by the numbers that a report cites: their table rows, or else their own."""
    return listed(dict.fromkeys(family[index].row or index + 1 for index in indices), 3)


def dot_text(record: FullRecord, given: Any = None) -> str:
    """The Hasse diagram of the relation at an event (None is Ω), for Graphviz."""
    diagram = hasse(record.family, record.family.event_number(given), offending(record))

    def text(label: str) -> str:
        return printable(label).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")

    lines = [f'  {node} [label="{text(label)}"];' for node, label in diagram.nodes(data="label")]
    for tail, head, edge in diagram.edges(data=True):
        style = {">": "", ">=": "style=dashed ", "~": "dir=both "}[edge["relation"]]
        numbers = numbers_text(record.family, edge["marked"])
        colour = f'red fontcolor=red label="{numbers}"' if numbers else "black"
        level = "constraint=false " * (edge["relation"] == "~")
        lines.append(f"  {tail} -> {head} [{level}{style}color={colour}];")
        lines += [f"  {{rank=same; {tail}; {head};}}"] * bool(level)
    return "\n".join(["digraph {", "  node [shape=box];", *lines, "}"]) + "\n"
