"""What reports include only on request."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Request:
    """Each field is the command's option of that name. `range_of` is `--range`."""

    distance: bool = False
    minimal: bool = False
    ranges: bool = False
    range_of: tuple[str, ...] = ()
    implies: tuple[str, ...] = ()
