import ast
from pathlib import Path

import numpy as np
import z3
from hypothesis import given, reject, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from axioms.support.relation import STRICT, TIE, WEAK
from representations import bilinear
from representations.bilinear.cone import weights_on
from representations.bilinear.problem import STRUCTURAL, DenseProblem
from representations.bilinear.proof import Core, Refutation
from representations.bilinear.search import solve
from representations.diagnostics.conflict import deletion_filter
from representations.exact.budget import Budget

SIMPLEX = weights_on(np.eye(2, dtype=bool))


def holds_in_z3(problem):
    p, q, b = z3.Reals("p q b")
    solver = z3.SolverFor("QF_NRA")
    solver.add(*(z3.And(x >= 0, x <= 1) for x in (p, q, b)))
    for matrix, relation, block in zip(
        problem.matrices.tolist(), problem.relation, problem.block_of, strict=True
    ):
        a = (p, q)[block]
        gap = sum(
            x * matrix[i][j] * y for i, x in enumerate((a, 1 - a)) for j, y in enumerate((b, 1 - b))
        )
        solver.add({STRICT: gap > 0, WEAK: gap >= 0, TIE: gap == 0}[relation])
    status = solver.check()
    return reject() if status == z3.unknown else status == z3.sat


@given(
    arrays(np.int64, (5, 2, 2), elements=st.integers(-3, 3), fill=st.nothing()),
    arrays(np.int64, 5, elements=st.sampled_from([STRICT, STRICT, WEAK, TIE]), fill=st.nothing()),
    arrays(np.int64, 5, elements=st.integers(0, 1), fill=st.nothing()),
)
@settings(max_examples=60)
def test_blocks_that_share_a_side_match_real_arithmetic(matrices, relations, blocks):
    problem = DenseProblem(matrices, relations, {0: SIMPLEX, 1: SIMPLEX}, SIMPLEX, blocks)
    outcome = solve(problem, Budget())
    assert isinstance(outcome, Refutation) != holds_in_z3(problem)
    if not isinstance(outcome, Refutation):
        assert not problem.fails(outcome, problem.rows).any()


def test_a_conflict_needs_only_tags():
    first_likelier, first_better = np.array([[1, 1], [-1, -1]]), np.array([[1, -1], [1, -1]])
    matrices = np.array([first_likelier, first_better, first_better, -first_likelier])
    tags = np.array([STRUCTURAL, 0, 1, 2])
    problem = DenseProblem(matrices, np.full(4, STRICT), {0: SIMPLEX}, SIMPLEX, tags=tags)

    def oracle(comparisons, budget):
        outcome = solve(problem.keeping(comparisons), budget)
        if isinstance(outcome, Refutation):
            return Core(problem.comparisons(outcome.proof), outcome.proof)
        return tags[problem.fails(outcome, problem.rows)]

    conflict = deletion_filter(oracle, Core([0, 1, 2], None), Budget())
    assert (conflict.comparisons, conflict.minimal) == ([3], True)


def test_the_engine_knows_no_family():
    trees = [ast.parse(path.read_text()) for path in Path(bilinear.__file__).parent.glob("*.py")]
    nodes = (node for tree in trees for node in ast.walk(tree))
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert not [m for m in imported if any(w in m for w in ("theories", "diagn", "preferences"))]
