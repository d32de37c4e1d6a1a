"""Users' text stays text."""

import re

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text with control characters spelled out, so that it cannot steer a terminal."""
    return _CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text)
