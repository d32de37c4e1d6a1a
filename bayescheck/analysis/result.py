"""A verdict, and all that can be said about it on demand."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from axioms.finding import Finding
from axioms.preferences.family import Family
from axioms.support.errors import InputError
from bayescheck.analysis.sensitivity import OtherPrior, Slack, least_slack, other_prior
from bayescheck.subjects.subject import Subject
from representations.bilinear.proof import Proof, is_independent
from representations.diagnostics.conflict import Conflict, near_miss, shrink
from representations.diagnostics.distance import Distance, distance
from representations.diagnostics.simplest import simplest
from representations.diagnostics.updating import Updating, updating
from representations.exact.budget import Budget, Exhausted
from representations.theories.bayes import ladder
from representations.theories.bayes.findings import findings
from representations.theories.bayes.problem import Problem, Solution
from representations.theories.bayes.representation import Representation
from representations.theories.bayes.verdict import BAYESIAN, UNDECIDED, VIOLATED, Decision, decide

if TYPE_CHECKING:
    from bayescheck.analysis.identified import Identified, Ranges
    from bayescheck.report.sections import Section
    from representations.symbolic.events import EventCheck

Value = TypeVar("Value")
_LARGE = 5_000  # comparisons, from which it pays to find a representation of most of them
_MOMENT = 2.0  # seconds for work that only makes an answer nicer


def _remembered(compute: Callable[["Result"], Value]) -> Callable[["Result"], Value]:
    @wraps(compute)
    def recall(result: "Result") -> Value:
        if compute.__name__ not in result.known:
            result.known[compute.__name__] = compute(result)
        return result.known[compute.__name__]

    return recall


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """`verdict` is "bayesian", "bayesian-if-null", "violated" or "undecided".

    `known` holds what has been worked out, and the seconds that are left. Subjects who gave the
    same answers share it.
    """

    verdict: str
    subject: Subject
    known: dict[str, Any]

    @classmethod
    def of(cls, subject: Subject, known: dict[str, Any]) -> "Result":
        if "verdict" not in known:
            known["verdict"] = cls(UNDECIDED, subject, known).decision.verdict
        return cls(known["verdict"], subject, known)

    def work_out(self, names: Iterable[str]) -> None:
        """Read these attributes, and call these methods, so that their values are known."""
        for name in names:
            if callable(value := getattr(self, name)):
                value()

    @property
    def family(self) -> Family:
        return self.subject.family

    @property
    def group(self) -> Mapping[str, str]:
        """In a study, the values of the columns that rows were grouped by."""
        return self.subject.group

    @contextmanager
    def clock(self, at_most: float = np.inf, at_least: float = 0) -> Iterator[Budget]:
        """A budget for a piece of work, whose time comes off the limit."""
        started = time.monotonic()
        try:
            yield Budget(max(at_least, min(at_most, self.known["seconds"])))
        finally:
            self.known["seconds"] -= time.monotonic() - started

    @property
    @_remembered
    def decision(self) -> Decision:
        with self.clock() as budget:
            return decide(Problem.of(self.family), budget)

    @property
    @_remembered
    def axioms(self) -> dict[str, Finding]:
        """Each axiom's status, with a witness if it is violated."""
        family, suspects = self.family, None
        if self.verdict not in (VIOLATED, UNDECIDED):
            suspects = np.zeros(len(family), dtype=bool)
        elif self._near_miss is not None:
            suspects = self._near_miss.fails(family, np.arange(len(family)))
        with self.clock(at_least=0.2) as budget:
            return findings(family, budget, suspects)

    @property
    @_remembered
    def representation(self) -> Representation | None:
        """One example of a utility and beliefs that fit. For all of them, see `identified`."""
        if self.decision.solution is None:
            return None
        with self.clock(_MOMENT) as budget:
            solution = simplest(Problem.of(self.family), self.decision.solution, budget)
        return Representation.of(self.family, solution)

    @property
    @_remembered
    def bayes_rule(self) -> "list[EventCheck] | None":
        """Bayes' rule, verified in SymPy event by event, for as many as a few seconds allow."""
        if self.representation is None:
            return None
        checks: list[EventCheck] = []
        if len(self.family.events) > 1:
            from representations.symbolic.events import check_events

            with suppress(Exhausted), self.clock(2 * _MOMENT) as budget:
                checks.extend(check_events(self.family, self.representation, budget))
        return checks

    @property
    def identified(self) -> "Identified":
        """Ranges and implications over all representations."""
        from bayescheck.analysis.identified import Identified

        if self.decision.solution is None:
            raise InputError(f"the verdict is {self.verdict}, so no representation is known.")
        return Identified(self)

    @_remembered
    def ranges(self) -> "Ranges | None":
        """The ranges that reports show: what `identified` finds within a second."""
        if self.decision.solution is None:
            return None
        with self.clock(_MOMENT / 2) as budget:
            return self.identified.ranges(seconds=budget.seconds_left)

    @property
    def known_ranges(self) -> "Ranges | None":
        """Those ranges, if they have been asked for."""
        return self.known.get("ranges")

    def distance(self) -> Distance:
        """The Houtman-Maks count: the fewest answers to drop for the verdict to be "bayesian"."""
        if self.verdict == BAYESIAN:
            self.known["distance"] = Distance(0, 0, [])
        if "distance" not in self.known:
            # Half the time is kept for whatever is asked next.
            with self.clock(self.known["seconds"] / 2) as budget:
                found = distance(self.family, self.subject.answer_of, budget)
            self.known["distance"] = replace(
                found, lower=max(found.lower, int(self.verdict != UNDECIDED))
            )
        return self.known["distance"]

    @property
    def known_distance(self) -> Distance | None:
        """The distance, if it has been asked for."""
        return self.known.get("distance")

    @property
    @_remembered
    def other_prior(self) -> OtherPrior | None:
        """If violated under assumed odds: whether some other prior would fit."""
        if self.verdict != VIOLATED or not self.subject.design.assumptions.prior:
            return None
        with self.clock(self.known["seconds"] / 2) as budget:
            return other_prior(self.family, budget)

    @property
    @_remembered
    def slack(self) -> Slack | None:
        """If stated beliefs are violated: how far off they must be allowed to be."""
        if self.verdict != VIOLATED or all(reply.stated is None for reply in self.subject.replies):
            return None
        with self.clock(self.known["seconds"] / 2) as budget:
            return least_slack(self.subject, budget)

    @property
    def fails_at(self) -> str | None:
        """The first demand that a violated family cannot meet, or "undecided" if time ran out."""
        return self._ladder[0]

    @property
    @_remembered
    def updating(self) -> Updating | None:
        """If only dynamic consistency fails: beliefs that fit each event, beside Bayes' rule's."""
        if self._ladder[1] is None:
            return None
        with self.clock(_MOMENT) as budget:
            return updating(self.family, self._ladder[1], budget)

    @property
    def conflict(self) -> list[int] | None:
        """The numbers of some comparisons that are violated by themselves."""
        return None if self._conflict is None else self._conflict.comparisons

    @property
    def conflict_minimal(self) -> bool | None:
        """Whether each comparison of the conflict is known to be needed."""
        return None if self._conflict is None else self._conflict.minimal

    def minimal_conflict(self) -> list[int] | None:
        """Shrink the conflict until each comparison is needed, or time runs out."""
        if self._conflict is not None and not self._conflict.minimal:
            with self.clock() as budget:
                self.known["_conflict"] = shrink(self.family, self._conflict.proof, [], budget)
        return self.conflict

    @property
    def refutation(self) -> Proof | None:
        """The proof that the conflict is violated."""
        return None if self._conflict is None else self._conflict.proof

    @property
    def proof_is_independent(self) -> bool:
        """Whether `verify` can check the verdict. If not, it rests on Z3's word or is undecided."""
        proof = self.refutation or self.decision.proof
        return self.verdict != UNDECIDED and (proof is None or is_independent(proof))

    @property
    def proof(self) -> dict[str, Any]:
        """The evidence for the verdict, as `--proof` saves it."""
        from bayescheck.files.proofs import evidence

        return evidence(
            self.family,
            self.group,
            self.verdict,
            self.representation,
            self.refutation or self.decision.proof,
        )

    def to_dict(self) -> dict[str, Any]:
        """The result as plain data, as `--json` prints it."""
        from bayescheck.report.data import result_data

        return result_data(self)

    def to_html(self, title: str | None = "Result") -> str:
        """The report as one web page, or with no title as a fragment of one."""
        from bayescheck.report.page import page

        return page(title, self._outline(worked=True), [self])

    def to_latex(self) -> str:
        """The report as LaTeX that needs no package."""
        from bayescheck.report.latex import outline_latex

        return outline_latex(self._outline(worked=True))

    def _repr_html_(self) -> str:
        return self.to_html(None)

    def __str__(self) -> str:
        from bayescheck.report.text import outline_text

        return outline_text(self._outline(worked=False))

    def _outline(self, worked: bool) -> "list[Section]":
        from bayescheck.report.outline import result_outline

        self.work_out(["fails_at", "bayes_rule", "ranges"])
        return result_outline(self, worked)

    def __repr__(self) -> str:
        group = "".join(f"{name}={value} " for name, value in self.group.items())
        return f"<Result {group}{self.verdict}>"

    @property
    @_remembered
    def _near_miss(self) -> Solution | None:
        if len(self.family) <= _LARGE or self.decision.proof is None:
            return None
        with self.clock(5 * _MOMENT) as budget:
            return near_miss(self.family, self.decision.proof, budget)

    @property
    @_remembered
    def _ladder(self) -> tuple[str | None, Solution | None]:
        if self.verdict != VIOLATED:
            return None, None
        suspects, hint = [number - 1 for number in self.conflict or ()], self._near_miss
        try:
            with self.clock(self.known["seconds"] / 3) as budget:
                return ladder.climb(self.family, suspects, hint, budget)
        except Exhausted:
            return UNDECIDED, None

    @property
    @_remembered
    def _conflict(self) -> Conflict | None:
        if self.verdict != VIOLATED or self.decision.proof is None:
            return None
        witnesses = (finding.witness for finding in self.axioms.values() if finding.witness)
        leads = [[number - 1 for number in witness.comparisons] for witness in witnesses]
        with self.clock(_MOMENT / 4) as budget:
            return shrink(self.family, self.decision.proof, leads, budget, tries=24)
