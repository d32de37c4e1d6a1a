"""One clock for every search."""

import math
import time


class OutOfTime(Exception):
    """The deadline passed before the answer was known."""


class Deadline:
    """A moment, `seconds` from now. None is never."""

    def __init__(self, seconds: float | None = None) -> None:
        self._end = math.inf if seconds is None else time.monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - time.monotonic())

    def check(self) -> None:
        if time.monotonic() >= self._end:
            raise OutOfTime

    def within(self, seconds: float) -> "Deadline":
        """The sooner of this deadline and `seconds` from now."""
        return Deadline(min(seconds, self.remaining))
