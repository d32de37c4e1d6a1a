"""What was found for a whole study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bayescheck.records.noise import StudyNoise
from bayescheck.records.power import Power
from bayescheck.records.subject import Record
from bayescheck.records.treatments import Treatments
from bayescheck.subjects.study import Study
from bayescheck.subjects.subject import Retest


@dataclass(frozen=True)
class Summary:
    """Families by verdict, by `fails_at`, by each axiom's status and by the narrow form's.

    `if_tied` counts the violated who would pass if their forced choices could be ties. `retest`
    pools all subjects' repeated questions. `toothless` says that at least 90 of 100 seeded random
    responders were Bayesian.
    """

    verdicts: Mapping[str, int]
    fails_at: Mapping[str, int]
    axioms: Mapping[str, Mapping[str, int]]
    narrow: Mapping[str, int]
    if_tied: int
    missing: int
    unanswered: int
    retest: Retest | None
    toothless: bool
    time_limit_reached: int
    noise: StudyNoise


@dataclass(frozen=True, eq=False)
class StudyRecord:
    study: Study
    subjects: Sequence[Record]
    summary: Summary
    power: Power | None = None
    treatments: Treatments | None = None
