"""Read a conflict as beliefs about one event, and find the textbook rule that they break."""

from fractions import Fraction
from itertools import permutations

from axioms.preferences.assumptions import States
from axioms.support.relation import STRICT, TIE
from bayescheck.records.reasons import MissesBayes, OutsideHull, Reason, Revealed
from bayescheck.subjects.odds import Odds, belief_of, odds_of
from bayescheck.subjects.question import Question
from bayescheck.subjects.subject import Reply, Subject

_MOST = 24  # comparisons; a longer conflict has no reason that fits in a sentence

_Beliefs = dict[States, tuple[Revealed, Odds]]  # by the news


def reason_for(subject: Subject, conflict: list[int]) -> Reason | None:
    """`conflict` numbers comparisons that are violated by themselves."""
    beliefs = _beliefs(subject, conflict) if len(conflict) <= _MOST else {}
    design = subject.design
    starts = {design.events[0], *(states for _, states in design.assumptions.settings)}
    for news, (belief, odds) in beliefs.items():
        bayes = odds.posterior
        if len(beliefs) == 1 and bayes is not None and not belief.low < bayes < belief.high:
            return MissesBayes(odds.event, belief, bayes, news not in starts)
    for start, news in permutations(beliefs, 2) if len(beliefs) == 2 else ():
        prior, (belief, odds) = beliefs[start][0].said, beliefs[news]
        # News that changes the told prior brings more evidence than the likelihood ratio has.
        is_own_start = start == _start_of(news, starts) and beliefs[start][1].prior == odds.prior
        ratio = odds.likelihood_ratio
        if is_own_start and prior is not None and isinstance(ratio, Fraction) and ratio:
            bayes = prior * ratio / (prior * ratio + 1 - prior)
            if not belief.low <= bayes <= belief.high:
                return MissesBayes(odds.event, belief, bayes, True, prior)
    return _outside_hull(beliefs) if beliefs else None


def _outside_hull(beliefs: _Beliefs) -> OutsideHull | None:
    """The law of total probability: a prior is an average of the posteriors on a partition."""
    whole = frozenset().union(*beliefs)
    parts = {news: belief for news, (belief, _) in beliefs.items() if news != whole}
    is_partition = sum(map(len, parts)) == len(whole) and frozenset().union(*parts) == whole
    if not is_partition or whole not in beliefs:
        return None
    prior, odds = beliefs[whole]
    is_below = all(prior.high < each.low for each in parts.values())
    if is_below or all(prior.low > each.high for each in parts.values()):
        return OutsideHull(odds.event, prior, tuple(parts.values()))
    return None


def _start_of(news: States, starts: set[States]) -> States:
    return min((start for start in starts if news <= start), key=len)


def _beliefs(subject: Subject, conflict: list[int]) -> _Beliefs:
    """One belief after each piece of news, or none unless all are about one and the same event."""
    events, beliefs, about = subject.design.events, _Beliefs(), set()
    for reply in dict.fromkeys(_reply(subject, number) for number in conflict):
        odds, bounds, given = odds_of(reply.question), belief_of(reply), reply.question.given
        if odds is None or bounds is None or bounds.low > bounds.high or events[given] in beliefs:
            return {}
        relations = {relation for _, relation, _, _ in reply.links}
        if bounds.low == bounds.high and STRICT in relations and TIE not in relations:
            return {}  # at that one chance the acts only tie, so no belief gives the answer
        said = bounds.low if reply.stated is None and bounds.low == bounds.high else reply.stated
        beliefs[events[given]] = (
            Revealed(
                events.names[given] if given else None, *bounds, said, reply.stated is not None
            ),
            odds,
        )
        about.add(odds.event)
    return beliefs if len(about) == 1 else {}


def _reply(subject: Subject, number: int) -> Reply:
    """The answer that a comparison came from. One of the design's own is its own answer."""
    if number > len(subject.preset):
        return subject.book[subject.codes[subject.answer_of[number - 1] - len(subject.preset)]]
    better, relation, worse, given = subject.family.links[number - 1].tolist()
    question = Question(subject.design, "choice", given, (better, worse))
    return question.reply([(better, relation, worse)])
