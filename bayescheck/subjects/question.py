"""Questions, and the comparisons that each answer to one amounts to."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from axioms.preferences.design import Design
from axioms.preferences.family import Link
from axioms.support.errors import InputError
from axioms.support.numbers import decimal_text
from axioms.support.relation import STRICT, TIE, WEAK
from bayescheck.subjects.subject import Reply
from representations.theories.bayes.indifference import Indifference

_indifference = lru_cache(maxsize=8)(Indifference)  # a study reads one design after another


@dataclass(frozen=True, eq=False)
class Question:
    """A choice among `acts`, a belief in the bet `acts[0]`, or a list of `acts[1:]` against it.

    Acts and `given` are numbers of names in `design`. A chosen act is in `relation` to the rest.
    If the choice is `forced`, it ties with those that the design makes equal for every Bayesian.
    """

    design: Design
    kind: str
    given: int
    acts: tuple[int, ...]
    relation: int = STRICT
    forced: bool = False

    @property
    def meaning(self) -> Hashable:
        """The same for one question asked again, in whatever order and under whatever names."""
        acts = [self.design.acts.meaning_of[act] for act in self.acts]
        ordered = sorted(acts) if self.kind == "choice" else acts
        return self.kind, self.design.events.meaning_of[self.given], *ordered

    def options(self, ties: bool) -> list[Reply]:
        """The replies among which a random responder picks."""
        if self.kind == "list":
            return [self.switching(place) for place in range(len(self.acts))]
        if self.kind == "belief":
            steps = min(1000, round(1 / (self.design.assumptions.rounding or Fraction(1, 100))))
            return [self.stating(Fraction(step, steps)) for step in range(steps + 1)]
        chosen = [[act] for act in self.acts] + [list(self.acts)] * ties
        return [self.choosing(each) for each in chosen]

    def choosing(self, chosen: list[int]) -> Reply:
        ties = [(one, TIE, other) for one, other in pairwise(chosen)]
        rest = [(chosen[0], self.relation, act) for act in self.acts if act not in chosen]
        return self._picking(ties + rest)

    def switching(self, place: int) -> Reply:
        """The reply that keeps the act for the first `place` items of the list."""
        act, items = self.acts[0], self.acts[1:]
        kept = [(act, self.relation, item) for item in items[:place]]
        return self._picking(kept + [(item, self.relation, act) for item in items[place:]])

    def stating(self, belief: Fraction, slack: Fraction | None = None) -> Reply:
        """The bet is worth that chance of the best outcome, give or take the slack."""
        slack = self.design.assumptions.rounding / 2 if slack is None else slack
        bet, low, high = self.acts[0], self._chance(belief - slack), self._chance(belief + slack)
        links = [(bet, WEAK, low), (high, WEAK, bet)] if slack else [(bet, TIE, low)]
        return self.reply(links, belief)

    def reply(
        self, triples: Iterable[tuple[int, int, int]], stated: Fraction | None = None
    ) -> Reply:
        links: tuple[Link, ...] = tuple((*triple, self.given) for triple in triples)
        same = self.design.acts.meaning_of
        meaning = frozenset(
            (relation, *sorted((same[f], same[g])))
            if relation == TIE
            else (relation, same[f], same[g])
            for f, relation, g, _ in links
        )
        return Reply(self, links, meaning if stated is None else stated, stated)

    def _picking(self, triples: list[tuple[int, int, int]]) -> Reply:
        reply = self.reply(triples)
        if not self.forced:
            return reply
        are_equal = _indifference(self.design).holds
        links = tuple(
            (f, TIE if are_equal(f, g, given) else relation, g, given)
            for f, relation, g, given in reply.links
        )
        return Reply(self, links, reply.meaning, picked=reply.links)

    def _chance(self, chance: Fraction) -> int:
        chance, (worst, best) = min(max(chance, Fraction(0)), Fraction(1)), extremes(self.design)
        lottery = self.design.lottery_number({best: chance, worst: 1 - chance})
        name = f"{decimal_text(100 * chance)}% chance of {best}"
        return self.design.acts.add_unnamed(name, (lottery,) * len(self.design.states))


def extremes(design: Design) -> tuple[Hashable, Hashable]:
    order = design.order
    if order is None:
        raise InputError(
            'a stated belief needs a best and a worst outcome. Add utility = "increasing" under '
            "[assume]."
        )
    return design.outcomes[order[0]], design.outcomes[order[-1]]
