"""The three answers, and comparisons written as text."""

import re

from axioms.support.arrays import Array
from axioms.support.errors import InputError, quoted, unknown

# A relation says how a difference compares with zero. Products take the smaller code.
TIE, WEAK, STRICT = 0, 1, 2
SYMBOLS = {TIE: "~", WEAK: ">=", STRICT: ">"}

_SPELLINGS = {
    (STRICT, False): (">", "≻"),
    (STRICT, True): ("<", "≺"),
    (WEAK, False): (">=", "≥", "≽", "≿", "⪰", "≳", "⩾"),
    (WEAK, True): ("<=", "≤", "≼", "≾", "⪯", "≲", "⩽"),
    (TIE, False): ("~", "∼", "=", "=="),
}
_MEANINGS = {text: meaning for meaning, texts in _SPELLINGS.items() for text in texts}
_RUN_OF_SYMBOLS = re.compile(f"([{''.join(sorted(set(''.join(_MEANINGS))))}]+)")


def read_relation(symbol: object) -> tuple[int, bool]:
    """The relation's code, and whether the better act is on the right."""
    meaning = _MEANINGS.get(str(symbol).strip())
    if meaning is None:
        raise unknown("relation", symbol, [">", ">=", "~", "<", "<="])
    return meaning


def read_chain(text: str) -> list[tuple[str, str, str, str | None]]:
    """The links of a chain, each as (left, relation, right, given).

    >>> read_chain("a > b ~ c | rain")
    [('a', '>', 'b', 'rain'), ('b', '~', 'c', 'rain')]
    """
    chain, bar, given = (part.strip() for part in text.partition("|"))
    parts = [part.strip() for part in _RUN_OF_SYMBOLS.split(chain)]
    if len(parts) < 3 or not all(parts) or (bar and not given):
        raise InputError(f'{quoted(text)} is not a comparison like "f > g" or "f ~ g | event".')
    return [(parts[i - 1], parts[i], parts[i + 1], given or None) for i in range(1, len(parts), 2)]


def fits_in_chain(name: str) -> bool:
    """Whether an act's name can be read back from a chain."""
    return "|" not in name and not _RUN_OF_SYMBOLS.search(name)


def satisfied(differences: Array, relations: Array) -> Array:
    """Which exact differences stand to zero as their relations say."""
    return ((differences > 0) & (relations != TIE)) | ((differences == 0) & (relations != STRICT))
