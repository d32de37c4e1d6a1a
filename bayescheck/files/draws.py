"""The draws that a subject saw, as a table records them."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import accumulate, pairwise

from axioms.support.errors import InputError, quoted, unknown
from axioms.support.numbers import exact, is_number
from bayescheck.files.cells import is_missing, with_point
from bayescheck.files.tables import folded
from bayescheck.files.urns import history_names

SEQUENCE = ""  # the key of a cell that lists the draws; other keys are the signals counted


def history_seen(
    cells: Mapping[str, str], signals: list[str], rounds: tuple[int, ...]
) -> str | None:
    """The name of the event that the draws amount to, or None if the cells are blank."""
    if all(is_missing(text) and not _signal(text, signals, folded) for text in cells.values()):
        return None
    drawn = (
        _listed(cells[SEQUENCE], signals) if SEQUENCE in cells else _counted(cells, signals, rounds)
    )
    ends = list(accumulate(rounds, initial=0))
    if len(drawn) not in ends:
        raise InputError(
            f"{len(drawn)} draws were seen, but the design has "
            f"{' or '.join(map(str, ends[1:] or ends))}."
        )
    history = (Counter(drawn[start:end]) for start, end in pairwise(ends) if end <= len(drawn))
    return [None, *history_names(history, signals)][-1]


def _signal(text: str, signals: list[str], key: Callable[[str], str]) -> str | None:
    found = [text] if text in signals else [s for s in signals if key(s) == folded(text)]
    return found[0] if len(found) == 1 else None


def _listed(text: str, signals: list[str]) -> list[str]:
    """A sequence of signals' names, or of their initials."""
    for words in ([text], re.split(r"[\s,;|/-]+", text), re.sub(r"[\s,;|/-]", "", text)):
        found = [
            _signal(w, signals, folded) or _signal(w, signals, lambda s: folded(s)[:1])
            for w in words
        ]
        if all(found):
            return list(filter(None, found))
    raise unknown("signal", text, signals)


def _counted(cells: Mapping[str, str], signals: list[str], rounds: tuple[int, ...]) -> list[str]:
    if len(rounds) > 1:
        raise InputError("counts can describe only one round of draws. Give the sequence seen.")
    drawn: list[str] = []
    for signal, text in cells.items():
        count = exact(with_point(text)) if is_number(with_point(text)) else Fraction(-1)
        if count.denominator != 1 or not 0 <= count <= sum(rounds):
            raise InputError(f"{quoted(text)} is not a count of {signal} from 0 to {sum(rounds)}.")
        drawn += [signal] * int(count)
    return drawn + [signal for signal in signals if signal not in cells] * (
        sum(rounds) - len(drawn)
    )
