"""A fixed table of questions that tests every axiom, for subjects who answer offline."""

import json
import os
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import cycle, islice
from typing import Any

from axioms.preferences.acts import Act, Lottery
from axioms.preferences.design import Design
from axioms.support.errors import InputError, located
from axioms.support.numbers import fraction_text
from bayescheck.audit import instances
from bayescheck.audit.draws import Draws
from bayescheck.audit.instances import Instance
from bayescheck.audit.interview import whole_number
from bayescheck.audit.plain_words import in_words
from bayescheck.audit.transcript import Event, Question, in_order
from bayescheck.files.disk import FilePath
from bayescheck.files.families import design_from, read_design_file

MAX_STATES = 200
MAX_ROUNDS = 1000


def questions(design: Design | FilePath, seed: int = 0, rounds: int = 4) -> list[dict[str, str]]:
    """Shuffled rows whose `choice` is blank. Each round has an instance of every axiom.

    Acts and events are written out, so the filled-in rows need nothing but the design.

    >>> list(questions(Design(["rain", "sun"], [0, 10]))[0])
    ['number', 'question', 'choice', 'given', 'left', 'right']
    """
    if not isinstance(design, Design):
        with located(os.fspath(design)):
            design = design_from(read_design_file(design))
    if not 2 <= len(design.states) <= MAX_STATES:
        raise InputError(
            f"questions take from 2 to {MAX_STATES} states, not {len(design.states):,}."
        )
    if whole_number("rounds", rounds, 1) > MAX_ROUNDS:
        raise InputError(f"there can be at most {MAX_ROUNDS:,} rounds.")
    draws = Draws(design, whole_number("seed", seed, 0))
    distinct: dict[Any, Question] = {}
    for number, event in zip(range(rounds), _news(draws), strict=False):
        for instance in _round(draws, event, number):
            for question in instance.questions():
                distinct.setdefault((frozenset(question[:2]), question.event), question)
    rows = []
    for number, question in enumerate(draws.random.sample([*distinct.values()], len(distinct)), 1):
        left, right = draws.random.sample(question[:2], 2)
        rows.append(_row(design, number, Question(left, right, question.event)))
    return rows


def _news(draws: Draws) -> Iterator[Event]:
    """The design's own events, in turn with random ones that leave something to believe."""
    design, random = draws.design, draws.random
    everything = frozenset(design.states)
    names = design.events.names[len(design.states) + 1 :]
    own = [event for event in map(design.event, names) if event != everything]
    turns = cycle(random.sample(own, len(own)))
    while True:
        yield from islice(turns, 1)
        size = random.randint(min(2, len(everything) - 1), len(everything) - 1)
        yield frozenset(random.sample(design.states, size))


def _round(draws: Draws, event: Event, number: int) -> Iterator[Instance]:
    """Bets within the event, against each other and against chances near an even-handed price."""
    design, random = draws.design, draws.random
    everything = frozenset(design.states)
    ranked = [design.outcomes[x] for x in design.order or range(len(design.outcomes))]
    worst, best = (Act.constant(design.states, ranked[end]) for end in (0, -1))

    def near(share: Fraction) -> Act:
        twentieths = round(20 * share) + random.choice([-4, -2, -1, -1, 1, 1, 2, 4])
        return best.mix(worst, Fraction(min(19, max(1, twentieths)), 20))

    part = draws.part(event)
    bet, rival = best.splice(part, worst), best.splice(event - part, worst)
    price = near(Fraction(len(part), len(event)))
    on_news = Instance(instances.PLAN_ON_G, event, bet, price, rival, part)
    yield on_news
    yield from (replace(on_news, form=instances.PLAN, g=rival, h=h) for h in (worst, best))
    yield replace(on_news, form=instances.TWINS, h=best)

    if number % 2 == 0:
        opposite = worst.splice(part, best)
        price = near(Fraction(len(part), len(everything)))
        on_news = replace(on_news, event=everything, g=price, h=opposite)
    yield from (replace(on_news, form=form) for form in (instances.MIXTURES, instances.TRIPLE))

    rank = random.randrange(1, max(2, len(ranked) - 1))
    sure, risky = Act.constant(design.states, ranked[rank]), near(Fraction(rank, len(ranked) - 1))
    tastes = Instance(instances.TASTES, event, sure, risky, random.choice([worst, best]), part)
    yield tastes
    yield replace(tastes, form=instances.DOMINANCE, event=on_news.event)


def _row(design: Design, number: int, question: Question) -> dict[str, str]:
    def prize(lottery: Lottery) -> Any:
        chances = {str(x): fraction_text(lottery[x]) for x in design.outcomes if x in lottery}
        return chances if len(chances) > 1 else next(iter(chances))

    left, right = ([prize(act[state]) for state in design.states] for act in question[:2])
    given = [str(state) for state in in_order(design, question.event)]
    return {
        "number": str(number),
        "question": in_words(design, question),
        "choice": "",
        "given": "" if len(given) == len(design.states) else json.dumps(given, ensure_ascii=False),
        "left": json.dumps(left, ensure_ascii=False),
        "right": json.dumps(right, ensure_ascii=False),
    }
