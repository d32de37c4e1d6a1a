"""The comparisons that repeated answers establish, with one two-sided sign test a question.

A choice. The commonest answer is tested against the runner-up, which tests that it is the
likeliest of all (Hung and Fithian, "Rank verification for exponential families"). Then its
comparisons are established. Two lesser acts on a menu are never ranked: slips may favour either.

A stated belief, or the switch on a price list. The answers are ordered, so "at least x" is tested
by the answers from x up against the rest, and "at most x" likewise. The false claims on one side
are nested, so all of them together cost one side of one test.

Several people. Each casts one vote, for their own commonest or median answer. An answer must then
beat all the others together, since Bayesians who differ can split their votes.
"""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from statistics import median_high, median_low
from typing import Any, NamedTuple

import numpy as np

from axioms.preferences.family import Link
from axioms.support.relation import STRICT, TIE, WEAK
from bayescheck.records.noise import Established
from bayescheck.subjects.question import Question
from bayescheck.subjects.subject import Reply, Subject
from representations.inference.binomial import Tarone, sign_test


class Claim(NamedTuple):
    """Of claims with one `slot`, the least firm says the most and makes the others needless."""

    established: Established
    slot: Hashable


@dataclass(eq=False)
class Poll:
    """The answers to one question by voter, and those kept with their first comparison's number."""

    question: Question
    is_pooled: bool
    ballots: dict[int, list[Reply]] = field(default_factory=dict)
    kept: dict[Reply, int] = field(default_factory=dict)

    def claims(self, correction: Tarone) -> Iterator[Claim]:
        counts = self._modal() if self.question.kind == "choice" else self._median()
        for reply, place, link, ahead, behind, slot in counts:
            if (p := correction.adjusted(sign_test(ahead, behind))) < 1:
                found = Established(link, self._number(reply, place), ahead, len(self.ballots), p)
                yield Claim(found, (self, slot))

    @cached_property
    def _replies(self) -> list[Reply]:
        return list(dict.fromkeys(reply for ballot in self.ballots.values() for reply in ballot))

    def _modal(self) -> Iterator[tuple[Reply, int, Link, int, int, Hashable]]:
        votes = Counter(map(_commonest, self.ballots.values()))
        votes.pop(None, None)
        if not votes:
            return
        (winner, ahead), *others = votes.most_common()
        behind = (sum if self.is_pooled else max)([0, *(count for _, count in others)])
        reply = next(reply for reply in self._replies if reply.meaning == winner)
        for place, link in enumerate(reply.links):
            yield reply, place, link, ahead, behind, place

    def _median(self) -> Iterator[tuple[Reply, int, Link, int, int, Hashable]]:
        position = {reply: _position(reply) for reply in self._replies}
        replies = {position[reply]: reply for reply in reversed(self._replies)}
        for is_floor, middle in ((True, median_low), (False, median_high)):
            votes = Counter(middle([position[r] for r in each]) for each in self.ballots.values())
            ahead, made = len(self.ballots), set[Link]()
            for value in sorted(votes, reverse=not is_floor):
                reply = replies[value]
                for place, link in _bounds(reply, is_floor):
                    if link not in made:
                        made.add(link)
                        slot = is_floor, place
                        yield reply, place, link, ahead, len(self.ballots) - ahead, slot
                ahead -= votes[value]

    def _number(self, reply: Reply, place: int) -> int | None:
        for kept, first in self.kept.items():
            if kept.links[place : place + 1] == reply.links[place : place + 1]:
                return first + place
        # The median that was kept in place of a subject's beliefs says at least as much.
        is_merged_belief = reply.stated is not None and self.kept and not self.is_pooled
        return next(iter(self.kept.values())) + place if is_merged_belief else None


def voters_of(subject: Subject) -> int:
    """How many people's answers are in the family."""
    return 1 if subject.voters is None else len(np.unique(subject.voters))


def polls(subject: Subject, least: int) -> tuple[list[Poll], int]:
    """The questions with at least so many votes, and how many have more than one."""
    is_pooled = voters_of(subject) > 1
    written, repeated = ([], 0) if is_pooled else _written(subject, least)
    given = subject.replies if subject.given is None else subject.given
    meanings = {question: question.meaning for question in {reply.question for reply in given}}
    asked = Counter(meanings[reply.question] for reply in given)
    if not written and max(asked.values(), default=0) < least and not is_pooled:
        return [], repeated + sum(count > 1 for count in asked.values())

    meanings |= {reply.question: reply.question.meaning for reply, _ in written}
    answers = [*given, *(reply for reply, _ in written)]
    found: dict[Hashable, Poll] = {}
    voters: Any = subject.voters if is_pooled else np.arange(len(answers))
    for reply, voter in zip(answers, voters.tolist(), strict=True):
        meaning = meanings[reply.question]
        if meaning not in found:
            found[meaning] = Poll(reply.question, is_pooled)
        found[meaning].ballots.setdefault(voter, []).append(reply)
    first = len(subject.preset) + 1
    for reply, number in written:
        found[meanings[reply.question]].kept.setdefault(reply, number)
    for reply in subject.replies:
        found[meanings[reply.question]].kept.setdefault(reply, first)
        first += len(reply.links)
    repeated += sum(len(found[meaning].ballots) > 1 for meaning in asked)
    return [poll for poll in found.values() if len(poll.ballots) >= least], repeated


def _written(subject: Subject, least: int) -> tuple[list[tuple[Reply, int]], int]:
    """The design's own comparisons of pairs that recur so often, as replies with their numbers."""
    count = len(subject.preset)
    if count < 2:
        return [], 0
    family = subject.family
    # A table's family without its table: beliefs as comparisons no longer say what was asked.
    if family.rows[:count].any() and np.any(family.relation[:count] != STRICT):
        return [], 0
    left, right, event = (
        c[:count].astype(np.int64) for c in (family.left, family.right, family.event)
    )
    pairs = (event * len(family.acts) + np.minimum(left, right)) * len(family.acts)
    pairs += np.maximum(left, right)
    distinct, counts = np.unique(pairs, return_counts=True)
    places = np.flatnonzero(np.isin(pairs, distinct[counts >= least]))
    links = list(map(tuple, family.links[places].tolist()))
    replies = {
        (f, relation, g, e): Question(family.design, "choice", e, (f, g)).reply([(f, relation, g)])
        for f, relation, g, e in dict.fromkeys(links)
    }
    numbered = zip(links, (places + 1).tolist(), strict=True)
    return [(replies[link], number) for link, number in numbered], int(np.sum(counts > 1))


def _commonest(ballot: list[Reply]) -> Hashable:
    """One voter's commonest answer, or None on a draw."""
    if len(ballot) == 1:
        return ballot[0].meaning
    (winner, count), *others = Counter(reply.meaning for reply in ballot).most_common(2)
    return None if others and others[0][1] == count else winner


def _position(reply: Reply) -> Any:
    """The belief stated, or how many items of the list the act was kept over."""
    if reply.stated is not None:
        return reply.stated
    return sum(better == reply.question.acts[0] for better, *_ in reply.links)


def _bounds(reply: Reply, is_floor: bool) -> list[tuple[int, Link]]:
    """The links, with their places, that put the act's worth at least or at most this high."""
    links = list(enumerate(reply.links))
    if reply.stated is None:
        return links[: _position(reply)] if is_floor else links[_position(reply) :]
    bet, relation, chance, given = reply.links[0]
    if relation == TIE:
        return [(0, (bet, WEAK, chance, given) if is_floor else (chance, WEAK, bet, given))]
    return links[:1] if is_floor else links[1:]
