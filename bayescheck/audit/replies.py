"""The choice that a reply in words states."""

import re

SIGNS = {"left": 1, "right": -1, "indifferent": 0}
_SIDE = r"(left|right|indifferent)\b"
_OPTION = rf"(?:the (?:(?:option|one) on the )?|option )?{_SIDE}(?:-hand)?(?: option| one| side)?"
_MARKUP = re.compile(r"[*_\"`]|\\(?:boxed|text)\b")
# A line that ends in a colon or a question mark is a heading or a doubt.
_ALONE = re.compile(rf"\W*(?:(?:so|therefore|thus),? )?{_OPTION}(?: is better)?[^\w:?]*")
_STATED = re.compile(
    r"\b(?:(?:answer|choice|preference)(?: is| would be)?"
    r"|i(?: would|'d| will|'ll)?(?: definitely| probably)?"
    r" (?:choose|prefer|pick|take|select|go with|go for)"
    r"|i(?: am|'m)(?= indifferent))"
    rf"[\s:'=>{{$]++{_OPTION}(?!\W*+or\b|[ \w]{{0,12}}(?: is worse| is not|\?))"
)


def read_choice(reply: str) -> int | None:
    """1 for left, -1 for right, 0 for indifferent, and None if the reply states no choice.

    A reply that reasons first is read at its end. A mere mention of a side is not a choice.

    >>> list(map(read_choice, ["**Left**", "Left pays less.\\nAnswer: right", "You're right"]))
    [1, -1, None]
    """
    said = reply.rpartition("</think>")[2].partition("<think>")[0]
    text = _MARKUP.sub("", said).strip().lower().replace("’", "'")
    lines = text.splitlines() or [""]
    if alone := _ALONE.fullmatch(lines[-1]):
        return SIGNS[alone[1]]
    if stated := _STATED.findall(text):
        return SIGNS[stated[-1]]
    if opening := re.match(rf"\W*{_SIDE}'?(?:([.!\n])|\s*[-–—:,(]|\s+because)", text):
        is_only_side = set(re.findall(rf"\b{_SIDE}", text)) == {opening[1]}
        return SIGNS[opening[1]] if opening[2] or is_only_side else None
    return None
