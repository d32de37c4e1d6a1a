"""The choice that a reply in words states."""

import re

SIGNS = {"left": 1, "right": -1, "indifferent": 0}
_SIDE = r"(left|right|indifferent)\b"
_ALONE = re.compile(rf"\W*(?:the |option )?{_SIDE}(?: option| one)?\W*")
_STATED = re.compile(
    r"\b(?:(?:answer|choice|preference)(?: is| would be)?"
    r"|i(?: would|'d| will|'ll)? (?:choose|prefer|pick|take|select|go with)"
    r"|i(?: am|'m)(?= indifferent))"
    rf"[\s:*\"'`=>]+(?:the |option )?[*\"'`]*{_SIDE}(?!\W*or\b)"
)


def read_choice(reply: str) -> int | None:
    """1 for left, -1 for right, 0 for indifferent, and None if the reply states no choice.

    A reply that reasons first is read at its end. A mere mention of a side is not a choice.

    >>> list(map(read_choice, ["**Left**", "Left pays less.\\nAnswer: right", "You're right"]))
    [1, -1, None]
    """
    text = reply.rpartition("</think>")[2].strip().lower().replace("’", "'")
    lines = text.splitlines() or [""]
    if alone := _ALONE.fullmatch(lines[-1]):
        return SIGNS[alone[1]]
    if stated := _STATED.findall(text):
        return SIGNS[stated[-1]]
    if opening := re.match(rf"\W*{_SIDE}[*\"'`]*(?:([.!\n])|\s*[-–—:,(]|\s+because)", text):
        is_only_side = set(re.findall(rf"\b{_SIDE}", text)) == {opening[1]}
        return SIGNS[opening[1]] if opening[2] or is_only_side else None
    return None
