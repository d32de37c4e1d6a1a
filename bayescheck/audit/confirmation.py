"""Establish comparisons on fresh answers, so that noise is not taken for a preference.

The null: a coin sets the sides, and then a Bayesian picks the act that it values more at least as
often as the other, and calls unequal acts a tie at most half the time. That covers trembles, logit
noise, a lean to one side, and coin flips between equals.

A breach is a few comparisons that no Bayesian holds together, so at least one is false of a
Bayesian, and is established with chance at most the attempt's α. They need no correction among
themselves. The α of successive attempts adds up to one minus the confidence.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from axioms.support.errors import InputError, located
from axioms.support.numbers import chance
from bayescheck.audit.queries import Response
from bayescheck.audit.respondent import Respondent
from representations.inference.sequential import SignTest, share_of_level

CONFIDENCE = 0.99
# Only power rests on these three: giving up never accuses anyone.
_MOST_ANSWERS = 240  # to one comparison, enough for a preference that shows two times in three
_HOPELESS = Fraction(1, 8)  # evidence that three losses in a row fall below
_BATCH = 4  # answers to one comparison that are asked for together
_FUTILE = 16  # answers after which a comparison that has met only ties and blanks is given up


@dataclass(frozen=True)
class Confirmation:
    """Each comparison's fresh answers, and a p-value that allows for all attempts."""

    tests: dict[Response, SignTest]
    p: float


class Referee:
    """`p` is the least of all attempts' p-values."""

    def __init__(self, respondent: Respondent, alpha: Fraction) -> None:
        self.respondent, self.alpha = respondent, alpha
        self.attempts, self.p = 0, 1.0

    def cost(self, comparisons: int) -> int:
        """The queries that the next attempt takes if the agent never slips."""
        return comparisons * SignTest().wins_needed(self.alpha * share_of_level(self.attempts + 1))

    def repeats(self, answers: Iterable[Response], *, swapped: bool = True) -> bool:
        """Whether the agent gives each answer once more. It proves nothing."""
        again = [
            Response(query.swapped(), -sign) if swapped else Response(query, sign)
            for query, sign in answers
        ]
        signs = self.respondent.ask([answer.query for answer in again], "retest")
        return signs == [answer.sign for answer in again]

    def confirm(self, claims: Iterable[Response]) -> Confirmation | None:
        """One attempt to establish all the claims."""
        self.attempts += 1
        share = share_of_level(self.attempts)
        tests = dict.fromkeys(claims, SignTest())
        for _ in self._trials(tests, self.alpha * share, together=True):
            weakest = min(test.evidence for test in tests.values())
            self.p = min(self.p, p := float(1 / max(weakest * share, Fraction(1))))
        is_confirmed = all(test.rejects(self.alpha * share) for test in tests.values())
        return Confirmation(tests, p) if is_confirmed else None

    def establish(self, claims: Iterable[Response], alpha: Fraction) -> list[Response]:
        """The claims that are established, each by itself, at an α that the caller allots."""
        tests = dict.fromkeys(claims, SignTest())
        for _ in self._trials(tests, alpha, together=False):
            pass
        return [claim for claim, test in tests.items() if test.rejects(alpha)]

    def _trials(
        self, tests: dict[Response, SignTest], alpha: Fraction, together: bool
    ) -> Iterator[None]:
        """Ask in rounds until each test is settled or, if they stand `together`, one fails."""
        asked = dict.fromkeys(tests, 0)
        while True:
            unsettled = [claim for claim, test in tests.items() if not test.rejects(alpha)]
            hopeful = [
                claim
                for claim in unsettled
                if tests[claim].evidence > _HOPELESS
                and asked[claim] < (_MOST_ANSWERS if tests[claim].wins else _FUTILE)
            ]
            if not hopeful or (together and hopeful != unsettled):
                return
            batch = [c for c in hopeful for _ in range(tests[c].wins_needed(alpha, _BATCH))]
            for claim, result in zip(batch, trial(self.respondent, batch, "confirm"), strict=True):
                tests[claim] = tests[claim].after(result > 0, result < 0)
                asked[claim] += 1
            yield


def trial(respondent: Respondent, claims: Sequence[Response], stage: str) -> list[int]:
    """For each claim, whether a fresh answer is for it (1), against it (-1), or neither (0)."""
    signs = respondent.ask_fairly([claim.query for claim in claims], stage)
    return [
        0 if sign is None else claim.sign * sign if claim.sign else -1 if sign else 1
        for claim, sign in zip(claims, signs, strict=True)
    ]


def read_alpha(confidence: object) -> Fraction:
    """The chance of a false accusation that a confidence allows."""
    with located("confidence"):
        if not Fraction(1, 2) <= (number := chance(confidence)) < 1:
            raise InputError("it should be at least 0.5 and less than 1, like 0.99.")
        return 1 - number
