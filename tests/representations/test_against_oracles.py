from fractions import Fraction
from itertools import combinations

import numpy as np
import pytest
import z3
from hypothesis import given, reject, settings

import bayescheck
from representations.bilinear.search import solve
from representations.exact.budget import Budget
from representations.theories.bayes.findings import AXIOMS, findings
from representations.theories.bayes.problem import Problem, Solution
from tests import oracles
from tests.generated import families


def decided(question, *arguments):
    try:
        return question(*arguments)
    except TimeoutError:
        reject()


@given(families(most=9, least=3, settings=3))
@settings(max_examples=300)
def test_violations_and_witnesses_match_the_definitions(family):
    found = findings(family, Budget())
    literal = oracles.Axioms(family.design, oracles.rows_of(family))
    assert found["dynamic_consistency"].narrow == literal.dynamic_consistency(narrow=True)
    for axiom, finding in found.items():
        assert (finding.status == "violated") == getattr(literal, axiom)(), axiom
        if finding.status == "violated":
            cited = family.subset(finding.witness.comparisons)
            assert getattr(oracles.Axioms(family.design, oracles.rows_of(cited)), axiom)()


def statuses(family, suspects=None):
    found = findings(family, Budget(), suspects)
    narrow = {"narrow_dynamic_consistency": found["dynamic_consistency"].narrow_status}
    return {axiom: finding.status for axiom, finding in found.items()} | narrow


@pytest.mark.parametrize("axiom", [*AXIOMS, "narrow_dynamic_consistency"])
@given(family=families(most=3, least=2, settings=2))
@settings(max_examples=40)
def test_untested_means_that_no_answers_could_violate(axiom, family):
    found, literal = statuses(family), oracles.status(family, axiom)
    if found[axiom] != "unclear":
        assert found[axiom] == literal
    else:
        assert literal == "holds" or axiom == "ordering"
        assert findings(family, Budget())["ordering"].witness


@given(families(most=7, least=3, settings=2))
@settings(max_examples=60)
def test_more_evidence_never_clears_an_axiom(family):
    level = {"untested": 0, "holds": 1, "unclear": 2, "violated": 2}
    numbers, whole = range(1, len(family) + 1), statuses(family)
    for some in [*combinations(numbers, len(family) - 1), *combinations(numbers[::2], 2)]:
        for axiom, status in statuses(family.subset(some)).items():
            assert level[status] <= level[whole[axiom]], (axiom, some)


@given(families(most=9, least=3))
@settings(max_examples=150)
def test_searching_from_suspects_finds_the_same_violations(family):
    rows = np.arange(len(family))
    for step in (2, 3, len(family), None):
        some = Problem(family, rows[::step] if step else rows[:0], possible=tuple(family.events))
        if isinstance(solution := solve(some, Budget()), Solution):
            break
    else:
        reject()
    suspects = solution.fails(family, rows)
    assert statuses(family, suspects) == statuses(family)


@given(families(settings=2))
@settings(max_examples=200)
def test_verdict_and_rung_match_real_arithmetic(family):
    result = bayescheck.check(family)
    assert (result.verdict, result.fails_at) == decided(oracles.verdict_and_rung, family)
    assert bool(bayescheck.verify_proof(family, result.proof)) == result.proof_is_independent
    assert all(check.holds for check in result.bayes_rule or ())
    assert (result.updating is not None) == (result.fails_at == "dynamic_consistency")
    if any(finding.witness for finding in findings(family, Budget()).values()):
        assert result.verdict == "violated"


@given(families(least=3))
@settings(max_examples=60)
def test_a_minimal_conflict_is_violated_and_needs_all_of_itself(family):
    result = bayescheck.check(family)
    if result.verdict != "violated":
        reject()
    conflict = result.minimal_conflict()
    assert result.conflict_minimal
    assert bayescheck.check(family.subset(conflict)).verdict == "violated"
    for fewer in combinations(conflict, len(conflict) - 1) if len(conflict) > 1 else ():
        assert bayescheck.check(family.subset(fewer)).verdict != "violated"


@given(families(least=3))
@settings(max_examples=80)
def test_distance_is_the_fewest_comparisons_to_drop(family):
    numbers = range(1, len(family) + 1)

    def is_bayesian(kept):
        return not kept or bayescheck.check(family.subset(kept)).verdict == "bayesian"

    most = next(
        n for n in range(len(family), -1, -1) if any(map(is_bayesian, combinations(numbers, n)))
    )
    distance = bayescheck.check(family).distance()
    assert distance.lower == distance.upper == len(distance.drop) == len(family) - most
    assert is_bayesian([number for number in numbers if number not in distance.drop])
    backwards = family.subset(reversed(numbers))
    dropped = [str(backwards[n - 1]) for n in bayescheck.check(backwards).distance().drop]
    assert sorted(dropped) == sorted(str(family[n - 1]) for n in distance.drop)


@given(families(most=4))
@settings(max_examples=50)
def test_ranges_hold_all_values_and_reach_their_inner_ends(family):
    result = bayescheck.check(family)
    if result.verdict == "violated":
        reject()
    unknowns = oracles.Unknowns(family)
    demands = unknowns.rung(5 if result.verdict == "bayesian" else 4)
    middle, gap = family.outcomes[1], Fraction(1, 10)
    cases = [
        (result.identified.probability("a", gap=gap, seconds=8), unknowns.prior["a"]),
        (result.identified.utility(middle, gap=gap, seconds=8), unknowns.u[middle]),
    ]
    for found, value in cases:

        def reached(condition):
            return decided(oracles.satisfiable, [*demands, condition])

        assert found.gap <= 0.1 + 1e-9
        low, high = z3.RealVal(found.outer.low), z3.RealVal(found.outer.high)
        assert not reached(value < low if found.outer.low_closed else value <= low)
        assert not reached(value > high if found.outer.high_closed else value >= high)
        if isinstance(found.inner.low, Fraction) and isinstance(found.inner.high, Fraction):
            low, high, hair = (
                z3.RealVal(found.inner.low),
                z3.RealVal(found.inner.high),
                z3.Q(1, 10**4),
            )
            assert reached(value == low if found.inner.low_closed else value < low + hair)
            assert reached(value == high if found.inner.high_closed else value > high - hair)
        if len(family.outcomes) == 2:
            assert found.exact
