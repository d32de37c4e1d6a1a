"""A study in counts."""

from collections import Counter
from collections.abc import Iterable, Sequence

from axioms.registry import AXIOMS, STATUSES
from bayescheck.records.study import Summary
from bayescheck.records.subject import Record
from bayescheck.study.noise import study_noise
from bayescheck.study.responders import is_toothless
from bayescheck.subjects.study import Study
from bayescheck.subjects.subject import Retest
from representations.theories.bayes.ladder import RUNGS
from representations.theories.bayes.verdict import BAYESIAN, IF_NULL, UNDECIDED, VIOLATED


def summarise(study: Study, records: Sequence[Record]) -> Summary:
    retests = [record.subject.retest for record in records if record.subject.retest]
    retest = Retest(sum(r.pairs for r in retests), sum(r.agreeing for r in retests))
    return Summary(
        verdicts=_tally((BAYESIAN, IF_NULL, VIOLATED, UNDECIDED), (r.verdict for r in records)),
        fails_at=_tally(RUNGS, (r.fails_at for r in records)),
        axioms={
            name: _tally(STATUSES, (r.axioms[name].status for r in records)) for name in AXIOMS
        },
        narrow=_tally(STATUSES, (r.axioms["dynamic_consistency"].narrow_status for r in records)),
        if_tied=sum(bool(r.if_tied) for r in records),
        missing=sum(subject.missing for subject in (*study.subjects, *study.unanswered)),
        unanswered=len(study.unanswered),
        retest=retest if retests else None,
        toothless=is_toothless(study),
        time_limit_reached=sum(r.time_limit_reached for r in records),
        noise=study_noise(study, [record.noise for record in records]),
    )


def _tally(keys: Sequence[str], values: Iterable[str | None]) -> dict[str, int]:
    return dict.fromkeys(keys, 0) | Counter(filter(None, values))
