"""Build instances of the axioms on purpose, and put them where a small fault would show.

At each event an act is priced on the ruler by bisection. Just below and just above that price a
Bayesian has no freedom left, so every loop that starts from the act is tried at both.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import count, islice

from axioms.preferences.acts import Act
from bayescheck.audit.breaches import Breach, broken_loop, find_breach, first_can_count
from bayescheck.audit.draws import Draws
from bayescheck.audit.instances import TASTES, TRIPLE, Instance, Schema
from bayescheck.audit.interview import Interview
from representations.models.beliefs import Event

_FINEST_STEP = Fraction(1, 10**18)  # of the bisection, when the margin is 0
_CLEARANCE = 3  # steps from a price, which leave the first answer firm
_SWEEP = 15  # events that share their constant acts
_LISTABLE = 4096  # events
Bracket = tuple[Fraction, Fraction]


class Prober:
    def __init__(
        self, interview: Interview, schemas: tuple[Schema, ...], seed: int, visited: set[Event]
    ) -> None:
        self.interview, self.schemas = interview, schemas
        self.draws = Draws(interview.design, seed)
        self.visited = visited
        self._prices: dict[Act, Bracket] = {}

    def breaches(self) -> Iterator[Breach]:
        """Ends when the budget does, or when sweeps stop yielding new questions."""
        interview = self.interview
        can_list = interview.events is not None or interview.event_count() <= _LISTABLE
        events = self.draws.events(interview.all_events() if can_list else None)
        extremes = interview.extremes(interview.everything)
        middle = [x for x in interview.design.outcomes if x not in extremes]
        self.draws.random.shuffle(middle)
        idle = 0
        for sweep in count():
            asked = interview.queries
            prizes = [middle[sweep % len(middle)]] if middle else []
            constants = [*map(interview.constant, [*prizes, self.draws.lottery()])]
            for event in islice(events, _SWEEP):
                is_first = event not in self.visited
                found = self._at(event, constants, is_first)
                yield from (breach for breach in found if breach)
                self.visited.add(event)
            idle = idle + 1 if interview.queries == asked else 0
            if idle == 5:
                return

    def _at(self, event: Event, constants: list[Act], is_first: bool) -> Iterator[Breach | None]:
        interview, draws, random = self.interview, self.draws, self.draws.random
        schemas = [f for f in self.schemas if event != interview.everything or not f.needs_news]
        if not schemas:
            return
        worst, best = interview.ruler(0, event), interview.ruler(1, event)
        if is_first:
            f = draws.graded(event, *interview.extremes(event))
        else:
            f = random.choice([best.splice(draws.part(event), worst), draws.any_act()])
        for schema in schemas:
            h = random.choice([worst, best, draws.any_act(), draws.any_act()])
            part = draws.part(random.choice([event, interview.everything]))
            weight = Fraction(1, random.choice([2, 2, 3, 10]))
            instance = Instance(schema, event, f, draws.any_act(), h, part, weight)
            # Dear or blunt tries are made now and then, unless they are all there is to do.
            is_extra = random.random() < 2 / len(schemas)
            if schema.on_constants:
                if schema is TASTES or is_extra:
                    yield find_breach(interview, replace(instance, f=best, g=worst))
                for constant in constants if schema is TASTES else [random.choice(constants)]:
                    yield from self._near_price(replace(instance, f=constant))
                continue
            if is_extra or "g" not in schema.uses:
                yield find_breach(interview, instance)
            if schema is TRIPLE:
                for third in self._equals(f, draws.any_act(), event) if is_extra else ():
                    yield from self._near_price(replace(instance, h=third))
            elif "g" in schema.uses:
                yield from self._near_price(instance)

    def _near_price(self, instance: Instance) -> Iterator[Breach | None]:
        interview = self.interview

        def first_answer(level: Fraction) -> int:
            return interview.ask(*slid(interview, instance, level).questions()[0])

        # Most agents price an act alike in every loop, so its last price is tried first.
        known = self._prices.get(instance.f)
        if known is None or not _still_brackets(first_answer, known):
            known = self._prices[instance.f] = self._bisect(first_answer)
        for level, away in zip(known, (-1, 1), strict=True):
            # If the rest of the loop only ties, the first answer needs more room to be firm.
            for distance in (0, 30 * self._step, Fraction(1, 10)):
                moved = slid(interview, instance, _on_ruler(level + away * distance))
                if not broken_loop(interview, moved):
                    break
                yield find_breach(interview, moved)
                if not first_can_count(interview, instance):
                    break

    def _equals(self, f: Act, other: Act, event: Event) -> list[Act]:
        """The other act, mixed with an end of the ruler to lie just below f, and just above."""
        interview = self.interview
        rises = interview.ask(f, other, event) > 0
        end = interview.ruler(int(rises), event)
        low, high = (other, end) if rises else (end, other)
        levels = self._bisect(lambda level: interview.ask(f, high.mix(low, level), event))
        return [high.mix(low, level) for level in levels]

    @property
    def _step(self) -> Fraction:
        return self.interview.margin or _FINEST_STEP

    def _bisect(self, answer: Callable[[Fraction], int]) -> Bracket:
        """Levels a little below and above the one at which the answer stops being positive."""
        step = self._step
        low, high = 0, int(1 / step)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if answer(middle * step) > 0 else (low, middle)
        return _on_ruler((low - _CLEARANCE) * step), _on_ruler((high + _CLEARANCE) * step)


def slid(interview: Interview, instance: Instance, level: Fraction) -> Instance:
    """The instance with g at this level on the ruler of its first question."""
    at = interview.everything if instance.schema is TASTES else instance.event
    return replace(instance, g=interview.ruler(level, at))


def _still_brackets(answer: Callable[[Fraction], int], bracket: Bracket) -> bool:
    low, high = bracket
    return (low == 0 or answer(low) > 0) and (high == 1 or answer(high) <= 0)


def _on_ruler(level: Fraction) -> Fraction:
    return min(Fraction(1), max(Fraction(0), level))
