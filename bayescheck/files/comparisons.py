"""A file's comparisons. Those written plainly, as they are saved, are read many at a time."""

from collections import defaultdict
from itertools import count
from typing import Any

import numpy as np

from axioms.preferences.design import Design
from axioms.preferences.family import read_comparisons
from axioms.support.arrays import Array
from axioms.support.errors import InputError
from axioms.support.relation import fits_in_chain, read_relation

_BATCH = 5_000  # one odd entry sends only this many to the general reader
_RELATIONS = (">", ">=", "~", "<", "<=")
_END, _BAR = 0, 1  # the codes of the marks that come before the relations


def read_links(design: Design, comparisons: Any) -> Any:
    """As `read_comparisons`, but a long list comes back as an array."""
    if not isinstance(comparisons, list) or len(comparisons) < _BATCH:
        return read_comparisons(design, comparisons)
    words = _Words(design)
    try:
        batches = [comparisons[at : at + _BATCH] for at in range(0, len(comparisons), _BATCH)]
        return np.concatenate(list(map(words.links, batches)))
    except InputError:
        return read_comparisons(design, comparisons)  # which numbers the one at fault


class _Words:
    """Codes for the marks and names in chains like "f > g ~ h | A", and what each code names."""

    def __init__(self, design: Design) -> None:
        self.design = design
        marks = ("\n", "|", *_RELATIONS)
        self.codes = defaultdict(count(len(marks)).__next__, {m: i for i, m in enumerate(marks)})
        self.relations = np.array([(-1, 0), (-1, 0), *map(read_relation, _RELATIONS)])
        self.named = np.full((len(marks), 2), -1)  # as an act, and as an event

    def links(self, entries: list[Any]) -> Array:
        links = self._links_in_bulk(entries) if set(map(type, entries)) == {str} else None
        return np.array(read_comparisons(self.design, entries)) if links is None else links

    def _links_in_bulk(self, entries: list[str]) -> Array | None:
        text = "\0\n\0".join(entries) + "\0\n"
        if text.count("\0") != 2 * len(entries) - 1:
            return None
        for mark in ("|", *_RELATIONS):
            text = text.replace(f" {mark} ", f"\0{mark}\0")
        codes = np.fromiter(map(self.codes.__getitem__, text.split("\0")), np.int64)
        if len(codes) % 2 or (marks := codes[1::2]).max() >= len(self.relations):
            return None
        acts, events = self._names()[codes[::2]].T
        is_link, after = marks > _BAR, np.append(_END, marks[:-1])
        is_event, is_end = after == _BAR, marks == _END
        if not (
            np.all(np.where(is_event, events, acts) >= 0)
            and is_end[is_event].all()
            and is_link[after == _END].all()
        ):
            return None
        at = np.flatnonzero(is_link)
        given = np.where(is_event, events, 0)[is_end][np.cumsum(is_end)[at]]
        relation, reverse = self.relations[marks[at]].T
        return np.column_stack([acts[at + reverse], relation, acts[at + 1 - reverse], given])

    def _names(self) -> Array:
        if len(self.codes) > len(self.named):
            acts, events = self.design.acts.number_of, self.design.events.number_of
            new = [
                (acts.get(word, -1) if fits_in_chain(word) else -1, events.get(word, -1))
                for word in list(self.codes)[len(self.named) :]
            ]
            self.named = np.vstack([self.named, new])
        return self.named
