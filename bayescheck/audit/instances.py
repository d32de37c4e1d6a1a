"""Instances of the axioms, each written as a loop of questions.

A loop is broken when no answer goes against the others and one is strict: all are ≥, or all ≤.
Its first question sets f against g, so sliding g along the ruler brings it near indifference.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from axioms.preferences.acts import Act
from axioms.registry import AXIOMS
from axioms.support.errors import unknown
from bayescheck.audit.transcript import Event, Question

DYNAMIC = "dynamic_consistency"
NARROW = "narrow_dynamic_consistency"
TARGETS = (*AXIOMS, NARROW)


@dataclass(frozen=True)
class Form:
    """`uses` names the parts of an instance that matter, besides its event."""

    axiom: str
    loop: Callable[["Instance"], list[Question]]
    uses: tuple[str, ...]
    needs_news: bool = False
    on_constants: bool = False


@dataclass(frozen=True)
class Instance:
    form: Form
    event: Event
    f: Act
    g: Act
    h: Act
    part: Event
    weight: Fraction = Fraction(1, 2)

    @property
    def everything(self) -> Event:
        return frozenset(self.f)

    def questions(self) -> list[Question]:
        return self.form.loop(self)


def _swap(i: Instance) -> list[Question]:
    return [Question(i.f, i.g, i.event), Question(i.g, i.f, i.event)]


def _triple(i: Instance) -> list[Question]:
    return [Question(*pair, i.event) for pair in ((i.f, i.g), (i.g, i.h), (i.h, i.f))]


def _tastes(i: Instance) -> list[Question]:
    return [Question(i.f, i.g, i.everything), Question(i.g, i.f, i.event)]


def _twins(i: Instance) -> list[Question]:
    return [Question(i.f, i.f.splice(i.event, i.h), i.event)]


def _twin_pairs(i: Instance) -> list[Question]:
    return [Question(i.f, i.g, i.event), Question(*_spliced(i, i.event), i.event)]


def _plan(i: Instance) -> list[Question]:
    g, f = _spliced(i, i.event)
    return [Question(f, g, i.event), Question(g, f, i.everything)]


def _plan_on_g(i: Instance) -> list[Question]:
    return [Question(i.f, i.g, i.event), Question(i.g, i.f.splice(i.event, i.g), i.everything)]


def _plan_on_f(i: Instance) -> list[Question]:
    return [Question(i.f, i.g, i.event), Question(i.g.splice(i.event, i.f), i.f, i.everything)]


def _dominance(i: Instance) -> list[Question]:
    return [Question(i.f, i.g, i.event), Question(*_spliced(i, i.part), i.event)]


def _mixtures(i: Instance) -> list[Question]:
    mixed = (act.mix(i.h, i.weight) for act in (i.g, i.f))
    return [Question(i.f, i.g, i.event), Question(next(mixed), next(mixed), i.event)]


def _spliced(i: Instance, event: Event) -> tuple[Act, Act]:
    return i.g.splice(event, i.h), i.f.splice(event, i.h)


SWAP = Form("ordering", _swap, ("f", "g"))
TRIPLE = Form("ordering", _triple, ("f", "g", "h"))
TASTES = Form("constant_act_consistency", _tastes, ("f", "g"), needs_news=True, on_constants=True)
TWINS = Form("consequentialism", _twins, ("f", "h"), needs_news=True)
TWIN_PAIRS = Form("consequentialism", _twin_pairs, ("f", "g", "h"), needs_news=True)
PLAN = Form(DYNAMIC, _plan, ("f", "g", "h"), needs_news=True)
PLAN_ON_G = Form(DYNAMIC, _plan_on_g, ("f", "g"), needs_news=True)
PLAN_ON_F = Form(DYNAMIC, _plan_on_f, ("f", "g"), needs_news=True)
DOMINANCE = Form("monotonicity", _dominance, ("f", "g", "h", "part"), on_constants=True)
MIXTURES = Form("independence", _mixtures, ("f", "g", "h", "weight"))
FORMS = (SWAP, TRIPLE, TASTES, TWINS, TWIN_PAIRS, PLAN, PLAN_ON_G, PLAN_ON_F, DOMINANCE, MIXTURES)


def forms_of(axiom: str | None) -> tuple[Form, ...]:
    """The forms that test an axiom, or all of them."""
    if axiom is not None and axiom not in TARGETS:
        raise unknown("axiom", axiom, TARGETS)
    return (PLAN,) if axiom == NARROW else tuple(f for f in FORMS if axiom in (None, f.axiom))
