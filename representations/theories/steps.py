"""A theory's proof, in the user's names: the steps of a proof file, nested.

An unknown is named by a list, such as ["u", outcome] or ["p", state], and a form is a list of
[unknown, coefficient]. The engine's coordinates differ from call to call and names do not, so
proofs from several calls can be joined. docs/theories.md lists each theory's unknowns.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from axioms.support.arrays import Array
from axioms.support.numbers import fraction_text
from representations.bilinear.proof import Core, Leaf, Multiples, Proof, Split, Trusted
from representations.exact.algebraic import Number

Step = dict[str, Any]
Unknown = list[str]
NamedForm = list[list[Any]]


def named_form(name: Callable[[int], Unknown], form: Array) -> NamedForm:
    return [[name(i), fraction_text(n)] for i, n in enumerate(form.tolist()) if n]


def mixture(terms: list[Step], products: Iterable[tuple[NamedForm, NamedForm, int]]) -> Step:
    listed = [{"beliefs": a, "utility": b, "weight": fraction_text(w)} for a, b, w in products]
    return {"kind": "mixture", "terms": terms, "products": listed}


def by_cases(step: Step, cases: Mapping[str, Core]) -> Core:
    """The core that a step makes of the cores of its cases."""
    return Core(
        sorted({row for case in cases.values() for row in case.comparisons}),
        step | {"cases": {name: case.proof for name, case in cases.items()}},
        all(case.independent for case in cases.values()),
    )


def flattened(proof: Step) -> list[Step]:
    """The tree as a list, in which a case names its step by position."""
    steps = [proof]
    for place, step in enumerate(steps):
        if "cases" in step:
            places = {name: len(steps) + i for i, name in enumerate(step["cases"])}
            steps += step["cases"].values()
            steps[place] = step | {"cases": places}
    return steps


def with_numbers_as(text: Callable[[Number], Any], named: Any, under: Any = None) -> Any:
    """Named parameters as plain data, with each label as text and each number as `text` has it."""
    if isinstance(named, Mapping):
        return {str(k): with_numbers_as(text, value, k) for k, value in named.items()}
    if isinstance(named, list):
        return [str(each) if under == "event" else with_numbers_as(text, each) for each in named]
    return text(named)


def key(form: Array) -> tuple[int, ...]:
    return tuple(form.tolist())


@dataclass
class Naming:
    """What one compiled problem's rows and entries stand for.

    `term(row, weight)` is a row's term in a mixture, and `comparison[row]` its comparison, or a
    negative number. Some facts hold only because of a comparison, as an event's mass does:
    `belief_grounds` and `utility_grounds` say which, so that a core is violated by itself. A block
    whose scale is an event's mass rests on that too, and has such a comparison in `block_grounds`.
    """

    belief: Callable[[int, int], Unknown]  # of a block and an entry
    utility: Callable[[int], Unknown]
    term: Callable[[int, int], Step]
    comparison: Sequence[int]
    event_of: Array  # for each of the family's comparisons
    belief_grounds: Mapping[tuple[int, ...], int]
    utility_grounds: Mapping[tuple[int, ...], int] = field(default_factory=dict)
    block_grounds: Mapping[int, int] = field(default_factory=dict)

    def core(self, proof: Proof) -> Core:
        used, masses, blocks, trusted = set[int](), set[int](), set[int](), []

        def on_beliefs(form: Mapping[int, Array]) -> NamedForm:
            blocks.update(block for block, part in form.items() if part.any())
            return [
                [self.belief(block, i), fraction_text(n)]
                for block, part in form.items()
                for i, n in enumerate(part.tolist())
                if n
            ]

        def on_a_side(form: dict[int, Array] | Array) -> Step:
            if isinstance(form, dict):
                return {"beliefs": on_beliefs(form)}
            return {"utility": named_form(self.utility, form)}

        def relies_on(fact: dict[int, Array] | Array) -> None:
            if isinstance(fact, dict):
                masses.update(self.belief_grounds.get(key(part), -1) for part in fact.values())
            else:
                used.add(self.utility_grounds.get(key(fact), -1))

        def named(node: Proof) -> Step:
            if isinstance(node, Trusted):
                trusted.append(node)
                used.update(self.comparison[row] for row in node.comparisons)
                used.update(self.utility_grounds.values())
                masses.update(self.belief_grounds.values())
                return {"kind": "solver"}
            if isinstance(node, Leaf):
                used.update(self.comparison[row] for row, _, _ in node.comparisons)
                blocks.update(block for _, block, _ in node.comparisons)
                for each in node.products:
                    relies_on(each.utility)
                    relies_on(each.belief)
                products = [
                    (on_beliefs(p.belief), named_form(self.utility, p.utility), p.weight)
                    for p in node.products
                ]
                return mixture([self.term(row, w) for row, _, w in node.comparisons], products)
            if isinstance(node, Multiples):
                for form, _ in node.parts:
                    relies_on(form)
                parts = [named(part) | on_a_side(form) for form, part in node.parts]
                return {"kind": "multiples", "parts": parts}
            if not isinstance(node, Split):
                cases = {self.utility(x)[1]: named(case) for x, case in node.cases.items()}
                return {"kind": "worst", "cases": cases}
            side = on_a_side(node.form)
            return {"kind": "split", **side, "cases": {r: named(c) for r, c in node.cases.items()}}

        step = named(proof)
        masses.update(self.block_grounds.get(block, -1) for block in blocks)
        rows = [row for row in used if row >= 0]
        events = set(self.event_of[rows].tolist())
        rows += [row for row in masses if row >= 0 and self.event_of[row] not in events]
        return Core(sorted(rows), step, not trusted)
