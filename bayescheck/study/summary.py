"""A study in counts."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from axioms.registry import AXIOMS
from bayescheck.analysis.result import Result
from bayescheck.study.power import is_toothless
from bayescheck.subjects.study import Study
from bayescheck.subjects.subject import Retest
from representations.theories.bayes.ladder import RUNGS
from representations.theories.bayes.verdict import BAYESIAN, IF_NULL, UNDECIDED, VIOLATED


@dataclass(frozen=True)
class Summary:
    """Families by verdict, by `fails_at`, and by each axiom's status.

    `retest` pools all subjects' repeated questions. `toothless` says that at least 90 of 100
    seeded random responders were Bayesian.
    """

    verdicts: Mapping[str, int]
    fails_at: Mapping[str, int]
    axioms: Mapping[str, Mapping[str, int]]
    missing: int
    unanswered: int
    retest: Retest | None
    toothless: bool


def summarise(study: Study, results: Sequence[Result]) -> Summary:
    def tally(keys: Sequence[str], values: list[str | None]) -> dict[str, int]:
        return dict.fromkeys(keys, 0) | Counter(filter(None, values))

    retests = [result.subject.retest for result in results if result.subject.retest]
    statuses = ("violated", "holds", "untested")
    return Summary(
        tally((BAYESIAN, IF_NULL, VIOLATED, UNDECIDED), [result.verdict for result in results]),
        tally(RUNGS, [result.fails_at for result in results]),
        {name: tally(statuses, [r.axioms[name].status for r in results]) for name in AXIOMS},
        sum(subject.missing for subject in (*study.subjects, *study.unanswered)),
        len(study.unanswered),
        Retest(sum(r.pairs for r in retests), sum(r.agreeing for r in retests))
        if retests
        else None,
        is_toothless(study),
    )
