"""Whose family it is, and the answers that its comparisons came from."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from axioms.design import Design
from axioms.family import Family, Link


@dataclass(frozen=True, eq=False)
class Reply:
    """One way to answer a question, and the comparisons that it amounts to.

    `meaning` is the same for replies that agree, however they were worded. `stated` is the chance,
    if the reply is a stated belief.
    """

    question: Any
    links: tuple[Link, ...]
    meaning: Hashable
    stated: Fraction | None = None


@dataclass(frozen=True)
class Retest:
    """Of the pairs of answers to one and the same question, how many agree."""

    pairs: int
    agreeing: int

    @property
    def rate(self) -> Fraction:
        return Fraction(self.agreeing, self.pairs)


@dataclass(frozen=True, eq=False)
class Subject:
    """A design's own comparisons, then a reply for each of some table rows.

    `columns` names each reply's column in a wide table. `given` has the replies as they were
    given, before any repeats were merged.
    """

    design: Design
    preset: Any
    group: Mapping[str, str] = field(default_factory=dict)
    replies: Any = ()
    rows: Any = ()
    columns: Sequence[str] | None = None
    missing: int = 0
    given: Any = None

    @classmethod
    def of(cls, family: Family) -> "Subject":
        subject = cls(family.design, family.links)
        vars(subject)["family"] = family
        return subject

    @cached_property
    def family(self) -> Family:
        links = [*self.preset, *(link for reply in self.replies for link in reply.links)]
        rows = np.append(np.zeros(len(self.preset), int), np.asarray(self.rows, int))
        return Family(self.design, links, rows[self.answer_of])

    @cached_property
    def answer_of(self) -> np.ndarray:
        """For each comparison, the answer it came from: the design's own first, then the replies."""
        sizes = np.append(np.ones(len(self.preset), int), [len(r.links) for r in self.replies])
        return np.repeat(np.arange(len(sizes)), sizes.astype(int))

    @cached_property
    def retest(self) -> Retest | None:
        given = self.replies if self.given is None else self.given
        asked = Counter(reply.question.meaning for reply in given)
        alike = Counter((reply.question.meaning, reply.meaning) for reply in given)
        pairs, agreeing = (sum(n * (n - 1) // 2 for n in each.values()) for each in (asked, alike))
        return Retest(pairs, agreeing) if pairs else None

    def column(self, number: int) -> str | None:
        """The column of a wide table that a comparison came from."""
        if self.columns is None or number <= len(self.preset):
            return None
        return self.columns[self.answer_of[number - 1] - len(self.preset)]

    def place(self, number: int) -> str:
        """Where a reader finds a comparison."""
        place, column = self.family[number - 1].place, self.column(number)
        return place if column is None else f"{place}, {column}"

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.__dataclass_fields__}
