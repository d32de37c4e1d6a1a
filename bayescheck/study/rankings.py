"""Verdicts and distances for a whole study from one graph, when only sure outcomes are compared."""

from collections.abc import Sequence

import numpy as np

from axioms.support.arrays import ranges
from bayescheck.analysis.analysis import Analysis
from representations.diagnostics.distance import Distance, ranking_distances
from representations.exact.budget import WORK_PER_SECOND, Budget
from representations.theories.bayes.rankings import as_outcomes, have_rankings
from representations.theories.bayes.verdict import BAYESIAN, VIOLATED

_QUICK = WORK_PER_SECOND / 200  # a distance that takes more is left to the subject's own turn
_NO_DISTANCE = Distance(0, 0, [])


def settle_by_ranking(analyses: Sequence[Analysis], with_distances: bool) -> list[Analysis]:
    """Fill in what needs no beliefs, for subjects who share a design and a book.

    Returns the analyses that now have their verdict and, if it is wanted, their distance.
    """
    first, count = analyses[0].subject, len(analyses)
    design, book, preset = first.design, first.book, np.reshape(first.preset, (-1, 4))
    # The design's own comparisons are pages after the book's, which everyone starts with.
    links = np.concatenate([book.links, preset.astype(np.int32)])
    outcomes = as_outcomes(design, links[:, [0, 2]])
    if outcomes is None:
        return []
    own = len(book) + np.arange(len(preset))
    pages = [analysis.subject.codes for analysis in analyses]
    pages = [np.append(own, each) for each in pages] if len(own) else pages
    codes, owners = np.concatenate(pages), np.repeat(np.arange(count), list(map(len, pages)))
    sizes = np.append(book.sizes, np.ones_like(own))
    used, answers = (np.cumsum(sizes) - sizes)[codes], np.arange(len(codes))
    if sizes.max() > 1:
        answers = np.repeat(answers, sizes[codes])
        owners, used = owners[answers], ranges(used, sizes[codes])
    better, worse = outcomes.astype(np.int32).T
    passes = have_rankings(design, owners, better[used], links[:, 1][used], worse[used])
    for analysis, is_bayesian in zip(analyses, passes.tolist(), strict=True):
        analysis.verdict = BAYESIAN if is_bayesian else VIOLATED
        if is_bayesian:
            analysis.distance = _NO_DISTANCE
    if with_distances and not passes.all():
        violated, kept = [analyses[i] for i in np.flatnonzero(~passes).tolist()], ~passes[owners]
        places = (np.cumsum(~passes) - 1)[owners[kept]]
        budgets = (Budget(work=min(_QUICK, each.clock.work / 2)) for each in violated)
        found = ranking_distances(design, links[used[kept]], places, answers[kept], budgets)
        for analysis, distance in zip(violated, found, strict=True):
            if distance.exact:
                analysis.distance = distance
    return [each for each in analyses if not with_distances or "distance" in vars(each)]
