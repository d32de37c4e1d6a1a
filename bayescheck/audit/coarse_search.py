"""Search an agent that may slip, with questions in whole percentages.

As g slides up the ruler, each question of an instance has a level at which the answer switches, and
for a Bayesian these levels are the same. Where two staircases put them apart, every level between
is a suspected breach. The one in the middle is tried again, and then goes to the referee.

An agent may break a true tie the same way each time. So a breach must also hold one point further
from the switch, and where it rests on an event, that event must be shown to matter.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count, islice

from axioms.preferences.acts import Act
from axioms.registry import UPDATING_AXIOMS
from bayescheck.audit import instances
from bayescheck.audit.confirmation import Referee
from bayescheck.audit.draws import Draws, cycle_news
from bayescheck.audit.instances import DYNAMIC, Instance, Schema
from bayescheck.audit.progress import STATED_ODDS, STATED_ORDER, Confirmed, Progress
from bayescheck.audit.queries import Query, Response
from bayescheck.audit.ruler import POINT, Ruler, find_ruler, majority
from bayescheck.audit.scenario import Start
from bayescheck.audit.staircase import Staircase, climb, step
from representations.models.beliefs import Event

# Only power rests on these.
_EVENTS = 4  # in a round
_STEPS = 12  # of a staircase on each visit, which is what an agent that seldom slips needs
_FLAT_STEPS = 3  # of a single question
_VISITS = 4  # after which a staircase has little more to say
_SUSPECT, _LIKELY = 0.4, 0.9  # weights on a breach that earn it more steps, and a rehearsal
_REHEARSALS = 4  # fresh answers to each question, all but one of which must agree
_IDLE_ROUNDS = 5

_FIRST = (instances.PLAN, instances.TWIN_PAIRS, instances.TASTES)
# A swap can show only a lean to one side, and twins only how a tie is broken.
_UNCONFIRMABLE = (instances.SWAP, instances.TWINS)
_REASONS = {
    "constant_act_consistency": "These prizes do not depend on the state, so no news should change "
    "their order.",
    "consequentialism": "Given the news, the two questions offer the same. They differ only in "
    "states that have been ruled out.",
    DYNAMIC: "The choice made before the news matters only if that news comes, and is then the "
    "same choice as the one made after it. So the two should agree.",
    "ordering": "These preferences go round in a circle.",
    "monotonicity": "One prize is preferred to another, yet an act is made better by putting the "
    "worse one in its place.",
    "independence": "Mixing both acts, half and half, with the same third act should not change "
    "their order.",
    STATED_ODDS: "By the stated odds and Bayes' rule, the other act is likelier to give the best "
    "prize.",
    STATED_ORDER: "The design ranks these prizes the other way round.",
}
_NO_RULER = "It showed no steady preference between the prizes, so nothing else could be measured."
_INATTENTIVE = "It did not reliably choose an act that is better in every state."
Step = tuple[Staircase, int, int]  # a level on a staircase, and the sign of the answer there


@dataclass(frozen=True)
class _Probe:
    """A loop of staircases; or one staircase, and the `stated` per cent at which it should switch.

    `support` must be established with any breach.
    """

    target: str
    stairs: tuple[Staircase, ...]
    support: tuple[Response, ...] = ()
    stated: Fraction | None = None

    def suspicion(self) -> list[Step]:
        """The answers that would be a breach, if the switches leave room for one."""
        first, *others = self.stairs
        if self.stated is not None:
            rival, step = float(self.stated), 1
        else:
            rival, step = others[0].switch - 0.5, max(stairs.step for stairs in self.stairs)
        own = first.switch - 0.5
        sign, level = 1 if own > rival else -1, step * round((own + rival) / 2 / step)
        if first.is_flat:
            sign = sign if self.stated is None else 1 if self.stated < 50 else -1
            return [(first, 0, sign), *((stairs, 0, -sign) for stairs in others)]
        if self.stated is not None:
            is_clear = sign * (level - self.stated) >= 1 and 0 < level < 100
            return [(first, level, sign)] if is_clear else []
        if not 1 < level < 99:
            return []
        loop = [(first, level, sign), *((stairs, level, -sign) for stairs in others)]
        return [*loop, (first, level + sign, sign)]

    def weight(self) -> float:
        steps = self.suspicion()
        return math.prod(stairs.chance(level, sign) for stairs, level, sign in steps) * bool(steps)


class CoarseSearch:
    """With `thorough`, it goes on after a breach to the other targets."""

    def __init__(
        self,
        referee: Referee,
        progress: Progress,
        schemas: tuple[Schema, ...],
        seed: int,
        *,
        stated_odds: bool,
        thorough: bool,
    ) -> None:
        self.referee, self.progress, self.respondent = referee, progress, referee.respondent
        self.scenario = self.respondent.scenario
        self.draws = Draws(self.scenario.design, seed)
        self.schemas = [schema for schema in schemas if schema not in _UNCONFIRMABLE]
        self.stated_odds, self.thorough = stated_odds, thorough
        self._stairs: dict[tuple[Query, Query], Staircase] = {}
        self._tested: set[_Probe] = set()
        self.ruler: Ruler

    def run(self) -> None:
        progress, start = self.progress, self.scenario.starts[0].event
        progress.margin = POINT
        has_news = self.scenario.has_news
        axioms = [schema.axiom for schema in self.schemas if has_news or not schema.needs_news]
        has_odds = self.stated_odds and bool(self.scenario.design.assumptions.prior)
        progress.tests.update(dict.fromkeys(axioms + [STATED_ODDS] * has_odds, 0))
        progress.required = [axiom for axiom in axioms if axiom in UPDATING_AXIOMS] or axioms[:1]
        if (ruler := find_ruler(self.respondent, start)) is None:
            progress.doubt = _NO_RULER
            return
        self.ruler = ruler
        if self.scenario.design.order and ruler.ends[0] != self.scenario.ranked[0]:
            progress.doubt = _NO_RULER
            self._confirm(STATED_ORDER, [Response(Query(ruler.best, ruler.worst, start), 1)], [])
            return
        news, idle = cycle_news(self.scenario, self.draws), 0
        if majority(self.respondent, self._dominance(news)) <= 0:
            progress.doubt = _INATTENTIVE
        for number in count():
            asked = self.respondent.queries
            told = list(dict.fromkeys(islice(news, 1 if number == 1 else _EVENTS)))
            probes = (
                probe for each in told for probe in self._probes(*each, number, each is told[0])
            )
            self._round([p for p in dict.fromkeys(probes) if p.target not in progress.confirmed])
            progress.visited.update(e for start, event in told for e in (start.event, event))
            idle = idle + 1 if self.respondent.queries == asked else 0
            if self._is_done or idle == _IDLE_ROUNDS:
                return

    @property
    def _is_done(self) -> bool:
        """Wrong odds say nothing of the axioms, so they end no search."""
        return not self.thorough and bool(self.progress.confirmed.keys() - {STATED_ODDS})

    def _dominance(self, news: Iterator[tuple[Start, Event]]) -> Iterator[Response]:
        """Easy questions that look like the real ones: one act is better in every state."""
        ruler = self.ruler
        for number, (start, event) in enumerate(news):
            part = self.draws.bet(start.parts(event), event)
            if number % 2:
                yield Response(Query(ruler.best.splice(part, ruler.at(70)), ruler.at(10), event), 1)
            else:
                yield Response(
                    Query(ruler.at(90), ruler.at(30).splice(part, ruler.worst), event), 1
                )

    def _probes(self, start: Start, event: Event, number: int, is_first: bool) -> Iterator[_Probe]:
        """Round 0 has the textbook tests of updating, round 1 all tests, and later ones a mix."""
        ruler, random = self.ruler, self.draws.random
        parts = start.parts(event)
        part = parts[0] if parts and not number else self.draws.bet(parts, event)
        h = random.choice([ruler.worst, ruler.best]) if number else ruler.worst
        base = Instance(instances.PLAN, event, ruler.bet(part), h, h, part, setting=start.event)
        has_first = self.scenario.has_news and any(schema in _FIRST for schema in self.schemas)
        for schema in self.schemas:
            if schema.needs_news and event == start.event:
                continue
            is_extra = is_first and number > 0 and (number == 1 or random.random() < 0.5)
            if schema in _FIRST or not has_first or is_extra:
                at = event if schema.needs_news else random.choice([event, start.event])
                yield from self._loops(replace(base, schema=schema, event=at))
        if start.bets:
            for at in (start.event, event):
                yield from self._odds(part, at, start.event)

    def _loops(self, instance: Instance) -> Iterator[_Probe]:
        ruler, schema, random = self.ruler, instance.schema, self.draws.random
        opposite = ruler.worst.splice(instance.part, ruler.best)
        if schema is instances.TASTES:
            flat = replace(instance, f=ruler.best, g=ruler.worst)
            yield self._loop(flat, flat)
        if schema.on_constants:
            design = self.scenario.design
            middle = [x for x in design.outcomes if x not in ruler.ends]
            f = Act.constant(design.states, random.choice(middle)) if middle else ruler.at(50)
            instance = replace(instance, f=f)
        elif schema is instances.TRIPLE:
            prize = ruler.at(random.choice([100, 70, 40]))
            instance = replace(instance, h=ruler.worst.splice(instance.part, prize))
        elif schema is instances.MIXTURES and random.random() < 0.5:
            instance = replace(instance, h=opposite)
        elif schema is instances.TWIN_PAIRS and instance.h == ruler.best:
            instance = replace(instance, f=instance.f.splice(instance.event, ruler.best))
        probe = self._loop(replace(instance, g=ruler.worst), replace(instance, g=ruler.best))
        if schema.axiom == DYNAMIC:
            probe = replace(probe, support=self._matters(instance.event, instance.start))
        elif schema is instances.DOMINANCE:
            probe = replace(probe, support=self._matters(instance.part, instance.event))
        yield probe

    def _loop(self, low: Instance, high: Instance) -> _Probe:
        """After the first question g is on the left, so the others are turned round."""
        first, *others = zip(low.questions(), high.questions(), strict=True)
        ends = [first, *((a.swapped(), b.swapped()) for a, b in others)]
        return _Probe(low.schema.axiom, tuple(self._staircase(*each) for each in ends))

    def _matters(self, part: Event, event: Event) -> tuple[Response, ...]:
        if self.stated_odds and self.scenario.stated_chance(part, event):
            return ()
        return (Response(Query(self.ruler.bet(part), self.ruler.at(1), event), 1),)

    def _odds(self, part: Event, event: Event, start: Event) -> Iterator[_Probe]:
        ruler, stated = self.ruler, self.scenario.stated_chance(part, event)
        bet, opposite = ruler.bet(part), ruler.worst.splice(part, ruler.best)
        stairs = self._staircase(Query(bet, ruler.worst, event), Query(bet, ruler.best, event))
        self.progress.prices[part, event] = stairs
        # After news that may be null, a Bayesian is free to believe anything.
        if stated is not None and self.stated_odds and self.scenario.is_possible(event, start):
            if abs(100 * stated - 50) >= 1:
                either = Query(bet, opposite, event)
                yield _Probe(STATED_ODDS, (self._staircase(either, either),), stated=100 * stated)
            yield _Probe(STATED_ODDS, (stairs,), stated=100 * stated)

    def _staircase(self, low: Query, high: Query) -> Staircase:
        if (low, high) not in self._stairs:
            self._stairs[low, high] = Staircase(low, high)
        return self._stairs[low, high]

    def _round(self, probes: list[_Probe]) -> None:
        self._climb(probes, 1)
        # An audit that ends while a target is under suspicion must not pass it.
        suspected = {probe.target for probe in probes if probe.weight() > _SUSPECT}
        self._count([probe for probe in probes if probe.target not in suspected])
        if STATED_ODDS in suspected - {*self.progress.required}:
            self.progress.required.append(STATED_ODDS)
        for _ in range(2):
            self._climb([probe for probe in probes if _SUSPECT < probe.weight() < _LIKELY], 0.5)
        # The updating axioms go first, in case the budget ends; among them, the clearest breach.
        for probe in sorted(probes, key=lambda p: (p.target not in UPDATING_AXIOMS, -_gap(p))):
            is_open = not self._is_done and probe.target not in self.progress.confirmed
            if is_open and probe.weight() >= _LIKELY:
                self._try(probe)
        self._count(probes)

    def _count(self, probes: list[_Probe]) -> None:
        for probe in probes:
            if probe not in self._tested and all(2 * s.answered > s.asked for s in probe.stairs):
                self._tested.add(probe)
                self.progress.tests[probe.target] += 1

    def _climb(self, probes: list[_Probe], visits: float) -> None:
        goals = {}
        for stairs in (stairs for probe in probes for stairs in probe.stairs):
            steps = _FLAT_STEPS if stairs.is_flat else _STEPS
            goals[stairs] = min(stairs.asked + math.ceil(visits * steps), _VISITS * steps)
        climb(self.respondent, goals)

    def _try(self, probe: _Probe) -> None:
        steps = probe.suspicion()
        loop = steps[: len(probe.stairs)]
        signs = step(self.respondent, [each[:2] for each in loop] * _REHEARSALS)
        for place, (_, _, sign) in enumerate(loop):
            if signs[place :: len(loop)].count(sign) < _REHEARSALS - 1:
                return
        answers = [Response(stairs.query(level), sign) for stairs, level, sign in steps]
        self._confirm(probe.target, answers[: len(loop)], [*answers[len(loop) :], *probe.support])

    def _confirm(self, target: str, answers: list[Response], support: list[Response]) -> None:
        if confirmation := self.referee.confirm([*answers, *support]):
            self.progress.add(Confirmed(target, tuple(answers), _REASONS[target], confirmation))


def _gap(probe: _Probe) -> float:
    """How far apart the switches are. A reversal between two sure things is as far as can be."""
    first, *others = probe.stairs
    if first.is_flat:
        return 100
    return abs(first.switch - (others[0].switch if others else float(probe.stated or 0)))
