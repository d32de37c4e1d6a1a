"""The geometry of a Hasse diagram, for the page's template to draw."""

from dataclasses import dataclass

import networkx as nx

from bayescheck.files.escaping import printable

_LETTER, _LAYER, _HEIGHT, _MARGIN = 7.3, 58, 24, 36
_LONGEST = 36


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    text: str
    full_text: str


@dataclass(frozen=True)
class Arrow:
    """A quadratic curve from its first point to its last."""

    points: tuple[tuple[float, float], ...]
    relation: str
    marked: bool


@dataclass(frozen=True)
class Drawing:
    width: float
    height: float
    boxes: list[Box]
    arrows: list[Arrow]
    omitted: int


def draw(diagram: nx.MultiDiGraph) -> Drawing:
    labels = {node: printable(label) for node, label in diagram.nodes(data="label")}
    texts = {
        node: t if len(t) <= _LONGEST else t[: _LONGEST - 1] + "…" for node, t in labels.items()
    }
    widths = {node: _LETTER * len(text) + 16 for node, text in texts.items()}
    pitch = max(widths.values()) + 28
    width = (max(place for _, place in diagram.nodes(data="place")) + 1) * pitch + 2 * _MARGIN
    boxes = {
        node: Box(
            _MARGIN + (data["place"] + 0.5) * pitch,
            _MARGIN + data["layer"] * _LAYER,
            widths[node],
            texts[node],
            labels[node],
        )
        for node, data in diagram.nodes(data=True)
    }
    arrows = [
        Arrow(_curve(boxes[tail], boxes[head], key), edge["relation"], edge["marked"])
        for tail, head, key, edge in diagram.edges(keys=True, data=True)
    ]
    height = max(box.y for box in boxes.values()) + _HEIGHT
    arrows.sort(key=lambda arrow: arrow.marked)
    return Drawing(width, height, list(boxes.values()), arrows, diagram.graph["omitted"])


def _curve(tail: Box, head: Box, copy: int) -> tuple[tuple[float, float], ...]:
    """Straight to the next layer down. Anything else bows out, to keep clear of what is between."""
    edge, bow = _HEIGHT / 2, 14 * copy
    if tail.y == head.y:
        start, end = (tail.x - 8, tail.y - edge), (head.x + 8, head.y - edge)
        return start, ((start[0] + end[0]) / 2, start[1] - 40 - bow), end
    if head.y - tail.y == _LAYER:
        start, end = (tail.x, tail.y + edge), (head.x, head.y - edge)
        return start, ((start[0] + end[0]) / 2 + 2 * bow, (start[1] + end[1]) / 2), end
    side = 1 if head.y < tail.y else -1
    start, end = (tail.x + side * tail.width / 2, tail.y), (head.x + side * head.width / 2, head.y)
    outermost = side * max(side * start[0], side * end[0])
    reach = min(2 * _MARGIN, 30 + abs(head.y - tail.y) / 4 + bow)
    return start, (outermost + side * reach, (start[1] + end[1]) / 2), end
