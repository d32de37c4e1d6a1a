"""Check "violated beyond noise": recount the votes, redo the sign tests, and check the refutation.

The evidence lists some comparisons and refutes them. Each must be one that the subject's answers
establish at the stated confidence. For several people's votes, there must be only one.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import Any

from axioms.preferences.family import Family, Link, read_comparisons
from axioms.support.relation import TIE, WEAK
from bayescheck.verify.premises import Premises, number, require
from bayescheck.verify.theories import check_refutation

# A voter, the kind of question, its acts, the belief if one was stated, the comparisons made, and
# what is the same for answers that agree.
Answer = tuple[int, str, Sequence[int], Fraction | None, Sequence[Link], Hashable]


def check_noise(subject: Any, evidence: Mapping[str, Any]) -> None:
    """`subject` is a study's, or `Subject.of(family)`. Raises Rejected unless it is proved."""
    level = 1 - number(evidence["confidence"])
    require(0 < level < 1, "its confidence is no chance")
    design, is_pooled = subject.design.copy(), len(set(_voters(subject))) > 1
    claimed = read_comparisons(design, evidence["comparisons"])
    require(len(claimed) == 1 or not is_pooled, "a majority may contradict itself")

    questions = list(_questions(subject, is_pooled).values())
    sizes = Counter(len({answer[0] for answer in answers}) for answers in questions)
    unproved = {_meaning(design, link) for link in claimed}
    for answers in questions:
        for link, ahead, behind in _tallies(answers, is_pooled):
            if _meaning(design, link) in unproved:
                p = _sign_test(ahead, behind)
                if p * sum(n for size, n in sizes.items() if _sign_test(size, 0) <= p) <= level:
                    unproved.remove(_meaning(design, link))
    require(not unproved, "the answers do not establish its comparisons beyond noise")
    check_refutation(Premises(Family(design, claimed)), evidence["steps"], nulls_allowed=True)


def _voters(subject: Any) -> list[int]:
    return [] if subject.voters is None else subject.voters.tolist()


def _questions(subject: Any, is_pooled: bool) -> dict[Hashable, list[Answer]]:
    design, voters = subject.design, _voters(subject)
    replies = subject.replies if subject.given is None else subject.given
    questions: dict[Hashable, list[Answer]] = {}
    for place, reply in enumerate(replies):
        asked, voter = reply.question, voters[place] if is_pooled else place
        questions.setdefault(asked.meaning, []).append(
            (voter, asked.kind, asked.acts, reply.stated, reply.links, reply.meaning)
        )
    for place, (f, relation, g, given) in enumerate([] if is_pooled else subject.preset):
        link = int(f), int(relation), int(g), int(given)
        *said, event = _meaning(design, link)
        questions.setdefault(("choice", event, *sorted(said[1:])), []).append(
            (-1 - place, "choice", (), None, [link], frozenset([tuple(said)]))
        )
    return questions


def _meaning(design: Any, link: Link) -> tuple[int, ...]:
    better, relation, worse, given = link
    acts = design.acts.meaning_of[better], design.acts.meaning_of[worse]
    return relation, *(sorted(acts) if relation == TIE else acts), design.events.meaning_of[given]


def _tallies(answers: list[Answer], is_pooled: bool) -> Iterator[tuple[Link, int, int]]:
    """Each comparison that an answer makes, with the votes for it and against."""
    ballots: dict[int, list[Answer]] = {}
    for answer in answers:
        ballots.setdefault(answer[0], []).append(answer)
    distinct = {answer[5]: answer for answer in answers}.values()
    if answers[0][1] == "choice":
        votes: Counter[Hashable] = Counter()
        for ballot in ballots.values():
            counts = Counter(answer[5] for answer in ballot)
            commonest = [key for key, count in counts.items() if count == max(counts.values())]
            votes.update(commonest if len(commonest) == 1 else [])
        for links, key in {(tuple(answer[4]), answer[5]) for answer in answers}:
            others = [0, *(count for other, count in votes.items() if other != key)]
            for link in links:
                yield link, votes[key], sum(others) if is_pooled else max(others)
        return
    heights = [[_height(answer) for answer in ballot] for ballot in ballots.values()]
    for answer in distinct:
        height = _height(answer)
        above = sum(2 * sum(h >= height for h in each) > len(each) for each in heights)
        below = sum(2 * sum(h <= height for h in each) > len(each) for each in heights)
        for f, relation, g, given in answer[4]:
            is_exact_belief = answer[3] is not None and relation == TIE
            sides = [(f, WEAK, g), (g, WEAK, f)] if is_exact_belief else [(f, relation, g)]
            for side in sides:
                ahead = above if side[0] == answer[2][0] else below
                yield (*side, given), ahead, len(heights) - ahead


def _height(answer: Answer) -> Fraction:
    _, _, acts, stated, links, _ = answer
    return Fraction(sum(link[0] == acts[0] for link in links)) if stated is None else stated


def _sign_test(ahead: int, behind: int) -> Fraction:
    trials, ways, tail = ahead + behind, 1, 0
    for count in range(behind + 1):
        tail, ways = tail + ways, ways * (trials - count) // (count + 1)
    return Fraction(2 * tail, 2**trials)
