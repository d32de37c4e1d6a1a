"""The geometry of a Hasse diagram."""

import textwrap
import unicodedata
from itertools import accumulate

from bayescheck.files.escaping import printable
from bayescheck.records.subject import FullRecord
from bayescheck.report.figures import Arrow, Box, Drawing, shortened
from bayescheck.report.hasse import hasse, numbers_text, offending

_LINE = 15  # pixels, as are the next
_LETTER, _GAP, _MARGIN = 7.3, 36, 32
_WRAP, _LONGEST, _MOST_TIED = 24, 60, 4  # letters in a line and in a name, and names in a box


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
    pitch = max(widths.values()) + 24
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
    arrows = [
        Arrow(
            _curve(
                boxes[tail],
                boxes[head],
                layer_of[head] - layer_of[tail],
                copy,
                tail > head and diagram.has_edge(head, tail),
            ),
            edge["relation"],
            numbers_text(family, edge["marked"]),
        )
        for tail, head, copy, edge in diagram.edges(keys=True, data=True)
    ]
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


def _curve(
    tail: Box, head: Box, fall: int, copy: int, is_back: bool
) -> tuple[tuple[float, float], ...]:
    """Straight to the next layer down. Anything else bows out, to keep clear of what is between."""
    bow = 22 * copy
    if not fall:  # over the top, or under if that is taken
        side = 1 if is_back != copy % 2 else -1
        inward = 10 if tail.x < head.x else -10
        start = tail.x + inward, tail.y + side * tail.height / 2
        end = head.x - inward, head.y + side * head.height / 2
        return start, ((start[0] + end[0]) / 2, start[1] + side * (36 + 22 * (copy // 2))), end
    if fall == 1:
        start, end = (tail.x, tail.y + tail.height / 2), (head.x, head.y - head.height / 2)
        return start, ((start[0] + end[0]) / 2 + 2 * bow, (start[1] + end[1]) / 2), end
    side = 1 if fall < 0 else -1
    start, end = (tail.x + side * tail.width / 2, tail.y), (head.x + side * head.width / 2, head.y)
    outermost = side * max(side * start[0], side * end[0])
    reach = min(2 * _MARGIN, 30 + abs(head.y - tail.y) / 4 + bow)
    return start, (outermost + side * reach, (start[1] + end[1]) / 2), end
