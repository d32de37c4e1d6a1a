"""Noise in a whole study: each family's verdict counted, and one vote for each subject."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from bayescheck.analysis.noise import beyond_noise, with_slips
from bayescheck.records.noise import NOT_REFUTED, UNTESTED, Noise, RepeatsTest, StudyNoise
from bayescheck.subjects.arms import person_column
from bayescheck.subjects.study import Study
from bayescheck.subjects.subject import Subject
from representations.exact.budget import WORK_PER_SECOND, Budget
from representations.theories.bayes.verdict import UNDECIDED, VIOLATED

_WORK = 10 * WORK_PER_SECOND  # for the pooled votes, which take a few small linear programmes


def study_noise(study: Study, found: Sequence[Noise]) -> StudyNoise:
    """`found` has each family's test. Votes are pooled if all share one design with known odds."""
    first, pooled = found[0], _pooled(study)
    everyone = (
        Noise(UNTESTED, None, first.confidence, RepeatsTest())
        if pooled is None
        else beyond_noise(pooled, Budget(work=_WORK), first.confidence)
    )
    if all(each.slips is not None for each in found):
        slips = sum(each.slips or 0 for each in found)
        answers = sum(each.answers or 0 for each in found)
        everyone = with_slips(
            everyone, slips, answers, first.rate.error_rate if first.rate else None
        )
    verdicts = dict.fromkeys((VIOLATED, NOT_REFUTED, UNTESTED, UNDECIDED), 0)
    return StudyNoise(
        verdicts | Counter(each.verdict for each in found),
        sum(each.repeats.repeated > 0 for each in found),
        max(each.repeats.votes_needed for each in found),
        everyone,
    )


def _pooled(study: Study) -> Subject | None:
    design, column = study[0].design, person_column(study.by)
    is_shared = all(subject.design is design for subject in study)
    if column is None or len(study) < 2 or not (is_shared and design.assumptions.prior):
        return None
    people: dict[str, int] = {}
    answers, voters = [], []
    for subject in study:
        answers.append(subject.replies if subject.given is None else subject.given)
        person = people.setdefault(subject.group[column], len(people))
        voters.append(
            np.full(len(answers[-1]), person) if subject.voters is None else subject.voters
        )
    everyone = Subject(design, []).answering(np.concatenate(answers).tolist())
    everyone.voters = np.concatenate(voters)
    return everyone if np.ptp(everyone.voters) else None
