"""What reports include only on request."""

from dataclasses import dataclass
from typing import Any

from bayescheck.analysis.noise import CONFIDENCE, read_confidence, read_error_rate


@dataclass(frozen=True)
class Request:
    """Each field is the command's option of that name. `range_of` is `--range`."""

    distance: bool = False
    minimal: bool = False
    ranges: bool = False
    range_of: tuple[str, ...] = ()
    implies: tuple[str, ...] = ()
    confidence: float = CONFIDENCE
    error_rate: float | None = None

    @classmethod
    def of(
        cls, confidence: object = CONFIDENCE, error_rate: object = None, **others: Any
    ) -> "Request":
        """From chances as users write them. An error rate is tested on the distance."""
        rate = read_error_rate(error_rate)
        others["distance"] = others.get("distance", False) or rate is not None
        return cls(confidence=read_confidence(confidence), error_rate=rate, **others)
