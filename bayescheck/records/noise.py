"""Whether a subject's departures from Bayes are more than noise."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from axioms.finding import Witness
from axioms.preferences.family import Family, Link
from bayescheck.records.identified import Ranges
from representations.bilinear.proof import Proof

NOT_REFUTED, UNTESTED = "not-refuted", "untested"


@dataclass(frozen=True)
class Established:
    """A comparison that `agreeing` of a question's `votes` bear out, with its corrected `p`.

    `number` is that of the subject's own comparison that says as much. It is None only if
    `repeats="majority"` dropped every one that does.
    """

    link: Link
    number: int | None
    agreeing: int
    votes: int
    p: float


@dataclass(frozen=True)
class RateTest:
    """The test that a Bayesian slips on no more than `error_rate` of answers."""

    error_rate: float
    verdict: str
    p: float | None


@dataclass(frozen=True, eq=False)
class RepeatsTest:
    """The test on the comparisons that repeated answers establish.

    Of the `repeated` questions, `tested` have enough votes to reach the level; all would with
    `votes_needed`. `established` are the comparisons that reach it, and `family` holds them.
    If they are violated, so are the `firmest`, whose p is at most the test's. `refutation` is
    about those, and `conflict` and each witness's comparisons are positions from 1, in `firmest`
    and in `established`.
    """

    verdict: str = UNTESTED
    p: float | None = None
    repeated: int = 0
    tested: int = 0
    votes_needed: int = 0
    voters: int = 1
    established: tuple[Established, ...] = ()
    family: Family | None = None
    firmest: tuple[Established, ...] = ()
    conflict: tuple[int, ...] = ()
    refutation: Proof | None = None
    witnesses: Mapping[str, Witness] = field(default_factory=dict)

    @property
    def in_conflict(self) -> list[Established]:
        return [self.firmest[place - 1] for place in self.conflict]

    def against(self, axiom: str) -> list[Established]:
        return [self.established[place - 1] for place in self.witnesses[axiom].comparisons]


@dataclass(frozen=True, eq=False)
class Noise:
    """`verdict` is "violated", "not-refuted", "untested", or "undecided" if time ran out.

    It and `p` are those of the test on `repeats`, joined with the test of a stated error `rate` if
    there is one. `least_error_rate` is a lower confidence bound, from at least `slips` in
    `answers`, and is known once the distance is. `ranges` are confidence sets for the utility
    and beliefs. `theories` has the test on repeats for each theory that was asked about.
    """

    verdict: str
    p: float | None
    confidence: float
    repeats: RepeatsTest
    least_error_rate: float | None = None
    slips: int | None = None
    answers: int | None = None
    rate: RateTest | None = None
    ranges: Ranges | None = None
    theories: Mapping[str, RepeatsTest] = field(default_factory=dict)

    @property
    def conflict(self) -> list[int] | None:
        """The subject's own comparisons that are established, and violated by themselves."""
        return numbers_of(self.repeats.in_conflict) if self.repeats.conflict else None

    @property
    def family(self) -> Family | None:
        """The established comparisons. Its ranges are confidence sets, unless it is pooled."""
        return self.repeats.family

    def __repr__(self) -> str:
        return f"<Noise {self.verdict}{'' if self.p is None else f', p = {self.p:.2g}'}>"


def numbers_of(established: list[Established]) -> list[int]:
    return sorted({each.number for each in established if each.number is not None})


@dataclass(frozen=True, eq=False)
class StudyNoise:
    """A study's families by their verdict on noise, and the same tests on `everyone` together.

    `repeating` families had some question asked again, and `votes_needed` is the most any needed.
    """

    verdicts: Mapping[str, int]
    repeating: int
    votes_needed: int
    everyone: Noise
