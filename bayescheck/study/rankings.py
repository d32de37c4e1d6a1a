"""Verdicts for a whole study from one graph, when only sure outcomes are compared."""

import numpy as np

from axioms.support.arrays import ranges
from bayescheck.subjects.subject import Subject
from representations.theories.bayes.rankings import as_outcomes, have_rankings
from representations.theories.bayes.verdict import BAYESIAN, VIOLATED


def verdicts_by_ranking(subjects: list[Subject]) -> list[str]:
    """The verdicts of subjects who share a design and a book, or none if beliefs matter."""
    first, count = subjects[0], len(subjects)
    book, preset = first.book, np.reshape(first.preset, (-1, 4)).astype(np.int32)
    links = np.concatenate([book.links, preset])
    outcomes = as_outcomes(first.design, links[:, [0, 2]])
    if outcomes is None:
        return []
    codes = np.concatenate([subject.codes for subject in subjects])
    owners = np.repeat(np.arange(count), [len(subject.codes) for subject in subjects])
    used = book.starts[codes]
    if book.sizes.max() > 1:
        owners, used = np.repeat(owners, book.sizes[codes]), ranges(used, book.sizes[codes])
    if len(preset):
        everyone, own = np.indices((count, len(preset))).reshape(2, -1)
        owners, used = np.append(owners, everyone), np.append(used, len(book.links) + own)
    better, worse = outcomes.astype(np.int32).T
    passes = have_rankings(first.design, owners, better[used], links[:, 1][used], worse[used])
    return [BAYESIAN if each else VIOLATED for each in passes.tolist()]
