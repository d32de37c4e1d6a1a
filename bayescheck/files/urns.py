"""The states, events and known odds of an experiment with urns and independent draws.

A state is a setting, a hypothesis, the count of each signal in each round of draws and, if asked
for, the next draw. Settings are variants of the numbers. They get equal known chances, which only
keeps them from being null, since every answer is given within one.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate, combinations_with_replacement, product

from axioms.preferences.design import MAX_STATES
from axioms.support.errors import InputError

Odds = dict[tuple[str, str], Fraction]  # by (event, given), where "" is Ω


@dataclass(frozen=True)
class Setting:
    prior: dict[str, Fraction] | None
    likelihoods: dict[str, dict[str, Fraction]]
    rounds: tuple[int, ...]


@dataclass(frozen=True)
class Urns:
    """`prior` has the odds of hypotheses, and `sampling` all the others."""

    states: list[str] = field(default_factory=list)
    events: dict[str, list[str]] = field(default_factory=dict)
    prior: Odds = field(default_factory=dict)
    sampling: Odds = field(default_factory=dict)


def lay_out(
    settings: Mapping[str, Setting], signals: list[str], with_next: bool, share_prior: bool
) -> Urns:
    """With `share_prior`, the hypotheses have one unknown prior in all settings."""
    nexts, kinds = signals if with_next else [""], len(signals) - 1
    size = len(nexts) * sum(
        len(setting.likelihoods) * math.prod(math.comb(n + kinds, kinds) for n in setting.rounds)
        for setting in settings.values()
    )
    if size > MAX_STATES:
        raise InputError(
            f"that makes more states than the limit of {MAX_STATES:,}. "
            "If numbers come from columns, group by those too."
        )
    urns = Urns()
    for name, setting in settings.items():
        for given in (
            (list(setting.likelihoods) if share_prior else [""]) if len(settings) > 1 else ()
        ):
            urns.sampling[name, given] = Fraction(1, len(settings))
        rounds = [
            list(map(Counter, combinations_with_replacement(signals[::-1], n)))
            for n in setting.rounds
        ]
        for hypothesis, history, upcoming in product(setting.likelihoods, product(*rounds), nexts):
            seen, ahead = history_names(history, signals), upcoming and f"next_{upcoming}"
            state, chances = (
                _joined(name, hypothesis, *seen[-1:], ahead),
                setting.likelihoods[hypothesis],
            )
            urns.states.append(state)
            parts = ("", hypothesis, *seen, ahead)
            for event in dict.fromkeys(filter(None, (*parts, *(_joined(name, p) for p in parts)))):
                urns.events.setdefault(event, []).append(state)
            likelihood = math.prod(_multinomial(counts, chances) for counts in history)
            urns.sampling[state, _joined(name, hypothesis)] = likelihood * chances.get(
                upcoming, Fraction(1)
            )
        urns.prior.update({(h, name): chance for h, chance in (setting.prior or {}).items()})
    return urns


def history_names(history: Iterable[Counter[str]], signals: list[str]) -> list[str]:
    """The name of what has been seen after each round."""

    def name(counts: Counter[str]) -> str:
        if counts.total() == 1:
            return next(iter(counts))
        return "_".join(f"{s}{counts[s]}" for s in signals[: 1 if len(signals) == 2 else None])

    return list(accumulate(map(name, history), lambda before, now: f"{before}_then_{now}"))


def _joined(*parts: str) -> str:
    return "_".join(filter(None, parts))


def _multinomial(counts: Counter[str], chances: Mapping[str, Fraction]) -> Fraction:
    orders = math.factorial(counts.total()) // math.prod(map(math.factorial, counts.values()))
    return math.prod((chances[signal] ** n for signal, n in counts.items()), start=Fraction(orders))
