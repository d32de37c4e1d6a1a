"""Bayes' rule, μ_A = μ(· ∩ A)/μ(A), verified in SymPy in ways that can fail."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from axioms.support.errors import InputError, located, quoted, require_known
from axioms.support.numbers import distribution, exact, is_number
from representations.exact.algebraic import Algebraic
from representations.theories.bayes.representation import Representation


@dataclass(frozen=True)
class BayesResiduals:
    """`residuals[event][state]` is μ_A(state) less what Bayes' rule gives, simplified.

    For an event in `null_events` the rule is silent, and only mass off the event is a residual.
    `holds` is None when SymPy can show neither that all vanish nor that one does not.
    """

    holds: bool | None
    residuals: Mapping[Any, Mapping[Any, sympy.Expr]]
    null_events: tuple[Any, ...]

    def __bool__(self) -> bool:
        return self.holds is True


def verify_bayes(
    prior: Any,
    posteriors: Mapping[Any, Mapping[Any, Any]] | None = None,
    events: Mapping[Any, Iterable[Hashable]] | None = None,
) -> BayesResiduals:
    """Compare conditional priors, numeric or symbolic, with Bayes' rule.

    Args:
        prior: Each state's chance. Alone, it may be a `Representation`, or a table of beliefs by
            event with the prior under None or Ω.
        posteriors: A belief for each event: a collection of states, one state, or a name.
        events: The states of each event that is given by name.

    >>> p = sympy.Symbol("p")
    >>> check = verify_bayes({"a": p, "b": p, "c": 1 - 2 * p}, {("a", "b"): {"a": 0.6, "b": 0.4}})
    >>> check.holds, check.residuals["a", "b"]
    (False, {'a': 1/10, 'b': -1/10, 'c': 0})
    """
    if isinstance(prior, Representation):
        prior, posteriors, events = prior.prior, prior.posteriors, prior.posteriors
    if not all(isinstance(each, Mapping) for each in (prior, posteriors or {})):
        raise InputError('beliefs map states to chances, like {"rain": 0.3, "sun": 0.7}.')
    if posteriors is None:
        prior, posteriors = _prior_among(prior, events or {})
    with located("prior"):
        before = _belief(prior, None)
    residuals, nulls = {}, []
    for key, posterior in posteriors.items():
        with located(f"posterior given {quoted(key)}"):
            event, after = _states(key, events or {}, before), _belief(posterior, before)
        mass = sympy.simplify(sum(before[state] for state in event))
        if mass == 0:
            nulls.append(key)
        bayes = {state: after[state] if mass == 0 else before[state] / mass for state in event}
        residuals[key] = {s: sympy.simplify(after[s] - bayes.get(s, 0)) for s in before}
    vanish = [r == 0 or r.equals(0) for by_state in residuals.values() for r in by_state.values()]
    holds = False if False in vanish else (None if None in vanish else True)
    return BayesResiduals(holds, residuals, tuple(nulls))


def _prior_among(collection: Mapping[Any, Any], events: Mapping[Any, Any]) -> tuple[Any, Any]:
    if not all(isinstance(belief, Mapping) for belief in collection.values()):
        raise InputError("give a prior and posteriors, or one mapping from events to beliefs.")
    states = dict.fromkeys(state for belief in collection.values() for state in belief)
    for key in collection:
        if isinstance(key, tuple | frozenset) and key not in states and key not in events:
            states.update(dict.fromkeys(key))
    for key, prior in collection.items():
        if key in (None, "Ω") or _states(key, events, states) == set(states):
            rest = {other: belief for other, belief in collection.items() if other != key}
            return dict.fromkeys(states, 0) | dict(prior), rest
    raise InputError("no belief is given for the whole state space. Put the prior under None.")


def _states(key: Any, events: Mapping[Any, Any], known: Mapping[Any, Any]) -> set[Any]:
    if key not in events and key not in known and not isinstance(key, tuple | frozenset):
        raise InputError("the event's states are not known. List them, or name them in `events`.")
    states = set(events.get(key, [key] if key in known else key))
    require_known("state", states, known)
    if not states:
        raise InputError("the event is empty.")
    return states


def _belief(chances: Mapping[Any, Any], states: Mapping[Any, Any] | None) -> dict[Any, sympy.Expr]:
    if states is not None:
        require_known("state", chances, states)
    if all(map(is_number, chances.values())):
        numerators, denominator = distribution(list(chances.values()))
        values = [sympy.Rational(numerator, denominator) for numerator in numerators]
    else:
        values = [expression(value) for value in chances.values()]
    return dict.fromkeys(states or {}, sympy.S.Zero) | dict(zip(chances, values, strict=True))


def expression(value: Any) -> sympy.Expr:
    """A number or a SymPy expression, with floats made exact. Text is only ever a number."""
    if isinstance(value, Algebraic):
        return value._sympy_()
    if isinstance(value, sympy.Expr):
        return value.xreplace({f: expression(float(f)) for f in value.atoms(sympy.Float)})
    return sympy.Rational(*exact(value).as_integer_ratio())
