"""The table and the families in docs/models.md are the search's own."""

from pathlib import Path

import pytest

import bayescheck
from examples import audit_models

PAGE = (Path(__file__).parents[3] / "docs" / "models.md").read_text(encoding="utf-8")
DYNAMIC = {"dynamic_consistency", "narrow_dynamic_consistency"}
AMBIGUITY = {"independence", *DYNAMIC}
STICKY = {"consequentialism", "dynamic_consistency"}
BY_THEORY = {
    "Bayesian": set(),
    "Maxmin, prior by prior": AMBIGUITY,
    "Maxmin, maximum likelihood": AMBIGUITY,
    "Rectangular maxmin, told a cell": {"independence"},
    "Rectangular maxmin, told any event": AMBIGUITY,
    "α-maxmin": AMBIGUITY,
    "Choquet, naive Bayes": AMBIGUITY,
    "Choquet, Dempster-Shafer": AMBIGUITY,
    "Smooth ambiguity": AMBIGUITY,
    "State-dependent utility": {"monotonicity", "constant_act_consistency"},
    "Grether": DYNAMIC,
    "Conservative": STICKY,
    "Bayesian who ignores news": STICKY,
    "Maxmin who ignores news": {"independence", *STICKY},
}


@pytest.mark.parametrize("row", audit_models.ROWS)
def test_row(row):
    found = {
        axiom: audit_models.counterexample(row, axiom, 2000 if axiom in BY_THEORY[row] else 250)
        for axiom in audit_models.COLUMNS
    }
    failures = {axiom: family for axiom, family in found.items() if family is not None}
    assert set(failures) == BY_THEORY[row]
    assert audit_models.table_line(row, found) in PAGE
    assert audit_models.section(row, found) in PAGE
    for axiom, family in failures.items():
        result = bayescheck.check(family)
        finding = result.axioms[axiom.removeprefix("narrow_")]
        assert (result.verdict, finding.status) == ("violated", "violated")
        assert finding.narrow or not axiom.startswith("narrow")
        assert len(family) == (1 if axiom == "consequentialism" else 2)
