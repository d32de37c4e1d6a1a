"""The theories, by the names that users give them, from the narrowest."""

from collections.abc import Iterable
from typing import Any

from axioms.support.errors import unknown
from representations.theories.bayesian import Bayesian
from representations.theories.choquet import Choquet
from representations.theories.dempster_shafer import DempsterShafer
from representations.theories.maxmax import Maxmax
from representations.theories.maxmin import Maxmin
from representations.theories.state_dependent import StateDependent
from representations.theories.theory import Theory

_ALL: tuple[type[Theory[Any]], ...] = (
    Bayesian,
    StateDependent,
    Maxmin,
    Maxmax,
    Choquet,
    DempsterShafer,
)
THEORIES = {theory.name: theory for theory in _ALL}


def theory_names(names: str | Iterable[str]) -> tuple[str, ...]:
    """The theories that "all", a list, or names with commas between them stand for, in order.

    >>> theory_names("choquet, maxmin")
    ('maxmin', 'choquet')
    """
    texts = [names] if isinstance(names, str) else map(str, names)
    asked = [part.strip().lower().replace("_", "-") for text in texts for part in text.split(",")]
    for name in asked:
        if name != "all" and name not in THEORIES:
            raise unknown("theory", name, [*THEORIES, "all"])
    return tuple(name for name in THEORIES if name in asked or "all" in asked)
