import ast
import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bayescheck
from bayescheck.verify import fingerprint
from tests.helpers import EXAMPLES, ROOT, run, square_root_of_a_half, urn

ONE_STEP = urn("on_red > on_black", "black_or_yellow > red_or_yellow")
BY_CASES = urn("on_red ~ half", "on_black ~ third", "on_red ~ half | not_yellow")
PASSING = urn("win > lose", "on_red ~ half", "on_black ~ third", "on_red > half | not_yellow")
IF_NULL = urn("on_red ~ on_black", "on_red > on_black | not_yellow")
FAMILIES = [ONE_STEP, BY_CASES, PASSING, IF_NULL, square_root_of_a_half()]


def proof_of(family):
    return json.loads(json.dumps(bayescheck.check(family).proof))


def reason(family, proof):
    return bayescheck.verify_proof(family, proof | {"family": fingerprint(family)}).reason


@pytest.mark.parametrize("family", FAMILIES)
def test_a_saved_proof_is_verified(tmp_path, family):
    path, proof = tmp_path / "f.toml", tmp_path / "proof.json"
    bayescheck.save(family, path)
    verdict = json.loads(run("check", path, "--proof", proof, "--json").output)["verdict"]
    checked = run("verify", path, proof)
    assert (checked.exit_code, checked.output) == (0, f"Verified: {verdict}.\n")
    other = run("verify", EXAMPLES / "umbrella.toml", proof)
    assert (other.exit_code, other.output) == (1, "Rejected: it was made for another family.\n")


def test_a_changed_weight():
    proof = proof_of(ONE_STEP)
    proof["steps"][0]["comparisons"][0]["weight"] = "7"
    assert "do not add up to zero" in reason(ONE_STEP, proof)


def test_a_missing_branch():
    proof = proof_of(BY_CASES)
    proof["steps"][0]["cases"].popitem()
    assert "a case is missing" in reason(BY_CASES, proof)


def test_another_family_even_with_its_fingerprint():
    assert "do not add up" in reason(
        urn("on_red > on_black", "red_or_yellow > black_or_yellow"), proof_of(ONE_STEP)
    )
    assert "known to be positive" in reason(
        urn("on_red ~ on_black", "black_or_yellow >= red_or_yellow"), proof_of(ONE_STEP)
    )
    assert "comparison 4 is not reproduced" in reason(
        PASSING.subset([1, 2, 3]).extended(["half > on_red | not_yellow"]), proof_of(PASSING)
    )


def test_an_assumption_that_the_family_does_not_make():
    proof = proof_of(urn("lose > win", utility="increasing"))
    assert "no known sign" in reason(urn("lose > win"), proof)


def test_a_claim_that_is_too_strong():
    proof = proof_of(IF_NULL)
    assert "not_yellow is null" in reason(IF_NULL, proof | {"verdict": "bayesian"})
    assert "known to be positive" in reason(IF_NULL, proof | {"verdict": "violated"})


def test_a_posterior_that_is_not_the_prior_conditioned():
    proof = proof_of(PASSING)
    proof["representation"]["posteriors"]["not_yellow"] = {"red": "2/3", "black": "1/3"}
    assert "does not follow Bayes' rule" in reason(PASSING, proof)


def test_the_other_root():
    family = square_root_of_a_half()
    proof = proof_of(family)
    low, high = proof["representation"]["root"]["interval"]
    proof["representation"]["root"]["interval"] = ["-100", low]
    assert reason(family, proof) is not None
    proof["representation"]["root"]["interval"] = [high, "100"]
    assert reason(family, proof) is not None


def test_a_step_that_leads_back_to_itself():
    proof = proof_of(PASSING) | {
        "verdict": "violated",
        "steps": [{"kind": "worst", "cases": {"win": 0, "lose": 0}}],
    }
    assert "not a tree" in reason(PASSING, proof)


def places(node):
    keys = node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ()
    for key in keys:
        yield node, key
        yield from places(node[key])


JUNK = st.sampled_from(
    [
        None,
        0,
        -1,
        1,
        2,
        10**30,
        1.5,
        True,
        "",
        "0",
        "-1",
        "1/0",
        "1e999999999",
        "Ω",
        "red",
        [],
        {},
        [[]],
        {"red": "1"},
        {"Ω": {}},
    ]
)
PROOFS = [proof_of(family) for family in FAMILIES]


@given(st.data())
@settings(max_examples=400)
def test_no_edit_to_a_proof_crashes_or_proves_a_false_verdict(data):
    proof = copy.deepcopy(data.draw(st.sampled_from(PROOFS)))
    number = data.draw(st.integers(0, len(FAMILIES) - 1))
    proof["family"] = fingerprint(FAMILIES[number])
    for _ in range(data.draw(st.integers(0, 3))):
        node, key = data.draw(
            st.sampled_from(
                [p for p in places(proof) if p[1] not in ("format", "version", "family")]
            )
        )
        if data.draw(st.booleans()):
            node[key] = copy.deepcopy(data.draw(JUNK))
        else:
            del node[key]
    checked = bayescheck.verify_proof(FAMILIES[number], proof)
    assert not checked or checked.verdict == PROOFS[number]["verdict"]


@pytest.mark.parametrize(
    "text", ["[]", "{}", "3", "not json", '{"format": "bayescheck-proof", "version": 3}']
)
def test_what_is_not_a_proof_is_bad_input(tmp_path, text):
    (tmp_path / "p.json").write_text(text)
    assert run("verify", EXAMPLES / "umbrella.toml", tmp_path / "p.json").exit_code == 2


def test_the_verifier_shares_no_code_with_the_search():
    for path in (ROOT / "bayescheck" / "verify").glob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", None) or alias.name for alias in node.names]
                assert not {name.split(".")[0] for name in names} & {
                    "representations",
                    "numpy",
                    "flint",
                    "sympy",
                    "z3",
                }


def test_a_one_step_proof_is_told_in_words():
    same = bayescheck.check(ONE_STEP).to_dict()["proof"]["text"]
    assert "(1/2 × on_red + 1/2 × black_or_yellow) better than (1/2 × on_black" in same
    assert "yet they pay the same" in same
    worse = bayescheck.check(urn("on_red > red_or_yellow", utility="increasing")).to_dict()[
        "proof"
    ]["text"]
    assert "on_red better than red_or_yellow, yet under the assumptions the first is no" in worse


def test_a_study_is_not_verified_while_a_proof_is_missing(tmp_path):
    design, table, proofs = (tmp_path / name for name in ("d.toml", "t.csv", "p.json"))
    design.write_text('states = ["a"]\noutcomes = [1, 2]\n')
    table.write_text("subject,left,right,choice\n1,1,2,left\n2,1,2,right\n")
    run("check", design, table, "--proof", proofs)
    assert run("verify", design, proofs, "--table", table).exit_code == 0
    proofs.write_text(json.dumps(json.loads(proofs.read_text())[:1]))
    checked = run("verify", design, proofs, "--table", table)
    assert checked.exit_code == 1
    assert "Rejected: the file has no proof for 1 of the table's 2 families." in checked.output
