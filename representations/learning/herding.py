"""Herding: agents guess a binary state in turn, each from a private signal and the earlier guesses.

The public belief moves by Bayes' rule on each guess. Once a guess no longer depends on the
signal it reveals nothing, the belief stops, and everyone after copies it: a cascade.
"""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import sympy

from axioms.support.errors import InputError
from axioms.support.numbers import whole_number
from axioms.support.seeds import Seed, generator
from representations.learning import exact, floats
from representations.learning.exact import Number
from representations.learning.floats import Flags, Floats

TIE_RULES = {"coin": Fraction(1, 2), "own": Fraction(1), "crowd": Fraction(0)}
MOST_AGENTS = 2_000  # for exact chances, whose fractions grow with each agent


@dataclass(frozen=True)
class Cascades:
    """The chances of being in a cascade on the right guess, on the wrong one, and in none."""

    right: Fraction
    wrong: Fraction
    none: Fraction


@dataclass(frozen=True, eq=False)
class Queue:
    """One simulated line of agents. True means high, and `belief` is public, before each guess."""

    high: bool
    signals: Flags
    guesses: Flags
    belief: Floats


@dataclass(frozen=True)
class Herding:
    """Each signal is right with chance `accuracy`; `prior` is the chance of the high state.

    `ties` is the chance that an indifferent agent follows her own signal, or a name for it:
    "own" (1), "coin" (1/2) or "crowd" (0). Decimals are read exactly, since ties decide the result.

    >>> Herding(Fraction(2, 3), ties="own").cascades().right
    Fraction(4, 5)
    """

    accuracy: Number
    ties: Number = "coin"
    prior: Number = Fraction(1, 2)

    def __post_init__(self) -> None:
        if isinstance(self.ties, str):
            if self.ties not in TIE_RULES:
                raise InputError(
                    f"ties must be a chance or in {list(TIE_RULES)}, not {self.ties!r}."
                )
            object.__setattr__(self, "ties", TIE_RULES[self.ties])
        for name in ("accuracy", "ties", "prior"):
            value = exact.decimal(name, exact.chance(name, getattr(self, name)))
            object.__setattr__(self, name, value)
        informative = Fraction(1, 2) < self.accuracy < 1
        floats.require("accuracy", self.accuracy, informative, "strictly between 1/2 and 1")

    def cascades(self, agents: int | None = None, high: bool | None = None) -> Cascades:
        """Exact chances after so many agents or in the end, with the state given or drawn."""
        chance_high = self._chance_high(high)
        right = wrong = Fraction(0)
        for state, weight in ((True, chance_high), (False, 1 - chance_high)):
            beliefs = self._in_the_end(state) if agents is None else self._after(agents, state)
            for belief, chance in beliefs.items():
                if not self._moves(belief, state):
                    is_right = self._guesses_high(belief, state) == state
                    right += weight * chance * is_right
                    wrong += weight * chance * (not is_right)
        return Cascades(right, wrong, 1 - right - wrong)

    def simulate(self, agents: int, high: bool | None = None, seed: Seed = None) -> Queue:
        rng = generator(seed)
        state = bool(rng.random() < self._chance_high(high))
        signals = (rng.random(whole_number("agents", agents)) < float(self.accuracy)) == state
        belief, beliefs, guesses = self.prior, [], []
        for signal in signals.tolist():
            beliefs.append(float(belief))
            guesses.append(rng.random() < self._guesses_high(belief, signal))
            belief = self._posterior(belief, guesses[-1])
        return Queue(state, signals, np.array(guesses, dtype=bool), np.array(beliefs))

    def _chance_high(self, high: bool | None) -> Fraction:
        return self.prior if high is None else Fraction(bool(floats.flags("high", high)))

    def _guesses_high(self, belief: Fraction, signal: bool) -> Fraction:
        tipping_point = 1 - self.accuracy if signal else self.accuracy
        if belief == tipping_point:
            return self.ties if signal else 1 - self.ties
        return Fraction(belief > tipping_point)

    def _chance_of(self, guess: bool, belief: Fraction, state: bool) -> Fraction:
        high = self.accuracy * self._guesses_high(belief, state)
        high += (1 - self.accuracy) * self._guesses_high(belief, not state)
        return high if guess else 1 - high

    def _posterior(self, belief: Fraction, guess: bool) -> Fraction:
        high = belief * self._chance_of(guess, belief, True)
        return high / (high + (1 - belief) * self._chance_of(guess, belief, False))

    def _moves(self, belief: Fraction, state: bool) -> dict[Fraction, Fraction]:
        """The next public beliefs with their chances; empty in a cascade."""
        if self._guesses_high(belief, True) == self._guesses_high(belief, False):
            return {}
        return {
            self._posterior(belief, g): self._chance_of(g, belief, state) for g in (True, False)
        }

    def _after(self, agents: int, state: bool) -> dict[Fraction, Fraction]:
        within = whole_number("agents", agents) <= MOST_AGENTS
        floats.require(
            "agents", agents, within, f"at most {MOST_AGENTS:,} (or None, for the limit)"
        )
        beliefs = {self.prior: Fraction(1)}
        for _ in range(agents):
            later: dict[Fraction, Fraction] = defaultdict(Fraction)
            for belief, chance in beliefs.items():
                for target, step in (self._moves(belief, state) or {belief: Fraction(1)}).items():
                    later[target] += chance * step
            beliefs = later
        return beliefs

    def _in_the_end(self, state: bool) -> dict[Fraction, Fraction]:
        """Expected visits to each belief. A cascade counts once, so that is its chance."""
        beliefs = [self.prior]
        for belief in beliefs:
            beliefs += [target for target in self._moves(belief, state) if target not in beliefs]
        steps = sympy.Matrix([[self._moves(a, state).get(b, 0) for b in beliefs] for a in beliefs])
        visits = (sympy.eye(len(beliefs)) - steps).inv().row(0)
        return {belief: Fraction(count) for belief, count in zip(beliefs, visits, strict=True)}
