"""The geometry of a Hasse diagram."""

import textwrap
import unicodedata
from collections import Counter
from itertools import accumulate

import networkx as nx

from bayescheck.files.escaping import printable
from bayescheck.records.subject import FullRecord
from bayescheck.report.figures import Arrow, Box, Drawing, shortened
from bayescheck.report.hasse import hasse, numbers_text, offending

_LINE = 15  # pixels, as are the next
_LETTER, _GAP, _MARGIN = 7.3, 36, 32
_WRAP, _LONGEST, _MOST_TIED = 24, 60, 4  # letters in a line and in a name, and names in a box
_Curve = tuple[tuple[float, float], ...]


def draw(record: FullRecord, event: int) -> Drawing:
    family = record.family
    diagram = hasse(family, event, offending(record))
    names = [name for _, acts in diagram.nodes(data="acts") for name in acts]
    short = dict(zip(names, shortened(names, _LONGEST), strict=True))
    lines = {node: _lines([short[name] for name in acts]) for node, acts in diagram.nodes("acts")}
    widths = {node: _LETTER * max(map(_length, own), default=0) + 16 for node, own in lines.items()}
    heights = {node: _LINE * len(own) + 9 for node, own in lines.items()}
    layer_of = dict(diagram.nodes(data="layer"))
    tallest = [
        max(height for node, height in heights.items() if layer_of[node] == layer)
        for layer in range(max(layer_of.values()) + 1)
    ]
    tops = list(accumulate((height + _GAP for height in tallest), initial=_MARGIN))
    has_level = any(layer_of[tail] == layer_of[head] for tail, head in diagram.edges())
    pitch = max(widths.values()) + (44 if has_level else 20)
    boxes = {
        node: Box(
            _MARGIN + (data["place"] + 0.5) * pitch,
            tops[data["layer"]] + tallest[data["layer"]] / 2,
            widths[node],
            heights[node],
            lines[node],
            printable(data["label"]),
        )
        for node, data in diagram.nodes(data=True)
    }
    part_of = {node: part for part in nx.weakly_connected_components(diagram) for node in part}
    arrows, drawn = [], Counter[frozenset[int]]()
    for tail, head, edge in diagram.edges(data=True):
        pair, fall = frozenset((tail, head)), layer_of[head] - layer_of[tail]
        others = [boxes[node] for node in part_of[tail] - pair]
        if fall:
            copy = diagram.number_of_edges(tail, head) > 1 and drawn[pair]
            curve = _between_layers(boxes[tail], boxes[head], others, fall, copy)
        else:
            curve = _on_a_level(boxes[tail], boxes[head], others, drawn[pair])
        drawn[pair] += 1
        arrows.append(Arrow(curve, edge["relation"], numbers_text(family, edge["marked"])))
    return Drawing(
        printable(f"Given {family.event_name(event)}") if event else "Before any news",
        (max(place for _, place in diagram.nodes(data="place")) + 1) * pitch + 2 * _MARGIN,
        tops[-1],
        list(boxes.values()),
        sorted(arrows, key=lambda arrow: bool(arrow.numbers)),
        diagram.graph["omitted"],
    )


def _lines(names: list[str]) -> list[str]:
    if len(text := " ~ ".join(names)) <= _WRAP:
        return [text]
    if len(names) > _MOST_TIED:
        names = [*names[: _MOST_TIED - 1], f"{len(names) - _MOST_TIED + 1} more"]
    parts = [names[0], *(f"~ {name}" for name in names[1:])]
    return [line for part in parts for line in textwrap.wrap(part, _WRAP)]


def _length(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text)


def _on_a_level(tail: Box, head: Box, others: list[Box], copy: int) -> _Curve:
    """The first runs straight to a neighbour. Others bow, by turns under and over."""
    way, middle = 1 if tail.x < head.x else -1, (tail.x + head.x) / 2
    is_blocked = any(box.y == tail.y and (box.x - tail.x) * (box.x - head.x) < 0 for box in others)
    if not (copy or is_blocked or tail is head):
        start, end = tail.x + way * tail.width / 2, head.x - way * head.width / 2
        return (start, tail.y), ((start + end) / 2, tail.y), (end, tail.y)
    side = 1 if copy % 2 else -1
    first, last = (box.y + side * box.height / 2 for box in (tail, head))
    bend = middle, first + side * (32 + 22 * (copy // 2))
    return (tail.x + 10 * way, first), bend, (head.x - 10 * way, last)


def _between_layers(tail: Box, head: Box, others: list[Box], fall: int, copy: int) -> _Curve:
    """Straight to the next layer down. Anything else bows out, to keep clear of what is between."""
    if fall == 1:
        start, end = (tail.x, tail.y + tail.height / 2), (head.x, head.y - head.height / 2)
        return start, ((start[0] + end[0]) / 2 + 44 * copy, (start[1] + end[1]) / 2), end
    side = 1 if fall < 0 else -1
    start, end = (tail.x + side * tail.width / 2, tail.y), (head.x + side * head.width / 2, head.y)
    between = [box for box in others if (box.y - tail.y) * (box.y - head.y) < 0]
    edges = [side * box.x + box.width / 2 for box in (tail, head, *between)]
    apex = side * (max(edges) + min(_MARGIN - 4, 18 + 10 * copy))
    return start, (2 * apex - (start[0] + end[0]) / 2, (start[1] + end[1]) / 2), end
