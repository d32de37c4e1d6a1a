import copy
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bayescheck
from bayescheck.verify import fingerprint
from representations.theories.registry import THEORIES
from tests.bayescheck.verify.test_proofs import JUNK, places
from tests.helpers import EXAMPLES, ROOT, run, urn

ORDERED = {"utility": "increasing"}
FAMILIES = [
    bayescheck.load(EXAMPLES / "ellsberg-dynamic.toml"),
    bayescheck.load(EXAMPLES / "machina-reflection.toml"),
    urn("on_black > on_red", "red_or_yellow > black_or_yellow", prior={"red": "1/3"}, **ORDERED),
    urn("on_red > on_black", "on_black > on_red | not_yellow", "on_red > half | not_yellow"),
    urn("on_red > on_black", "on_red > half | not_yellow"),
]
FOUND = [{n: bayescheck.check(family).theory(n) for n in THEORIES} for family in FAMILIES]


def offered(family, proof):
    return bayescheck.verify_proof(family, proof | {"family": fingerprint(family)})


def test_no_evidence_proves_another_theorys_or_familys_false_verdict():
    proofs = [each.proof for found in FOUND for each in found.values()]
    for family, found in zip(FAMILIES, FOUND, strict=True):
        for name, truth in found.items():
            assert offered(family, truth.proof)
            for proof in proofs:
                (part,) = proof["theories"].values()
                if part["verdict"] != truth.verdict:
                    assert not offered(family, proof | {"theories": {name: part}})


@given(st.data())
@settings(max_examples=250)
def test_no_edit_crashes_or_proves_a_false_verdict(data):
    name = data.draw(st.sampled_from(list(THEORIES)))
    proof = copy.deepcopy(data.draw(st.sampled_from(FOUND))[name].proof)
    number = data.draw(st.integers(0, len(FAMILIES) - 1))
    for _ in range(data.draw(st.integers(1, 2))):
        node, key = data.draw(st.sampled_from(list(places(proof["theories"][name]))))
        node[key] = copy.deepcopy(data.draw(JUNK))
    checked = offered(FAMILIES[number], proof)
    assert not checked or checked.theories == {name: FOUND[number][name].verdict}


def test_a_ranking_of_prizes_must_be_known():
    proof = copy.deepcopy(FOUND[1]["choquet"].proof)
    proof["theories"]["choquet"]["steps"][0]["terms"][0]["rankings"][0].reverse()
    assert "a ranking is not known to hold" in offered(FAMILIES[1], proof).reason


def test_a_model_must_keep_to_the_bounds():
    proof = copy.deepcopy(FOUND[0]["maxmin"].proof)
    priors = proof["theories"]["maxmin"]["model"]["priors"]
    priors.append({"red": "1/3", "black": "1/12", "yellow": "7/12"})
    assert offered(FAMILIES[0], proof).reason == "under maxmin, an assumption is not met"


def test_a_proof_is_of_version_1_until_it_names_a_theory():
    result = bayescheck.check(FAMILIES[0])
    str(result)
    assert result.proof["version"] == 1 and "theories" not in result.proof
    result.theory("maxmin")
    assert (result.proof["version"], list(result.proof["theories"])) == (2, ["maxmin"])


@pytest.mark.parametrize("name", ["theories-urn", "theories-unordered"])
def test_saved_proofs_of_version_2_keep_opening(name):
    family, proof = (ROOT / "tests" / "saved" / f"{name}.{end}" for end in ("toml", "proof.json"))
    assert json.loads(proof.read_text(encoding="utf-8"))["version"] == 2
    checked = run("verify", family, proof)
    assert checked.exit_code == 0 and "maxmin" in checked.output


@pytest.mark.parametrize("name", ["maxmin", "maxmax"])
def test_a_proof_may_not_suppose_mass_on_an_event_that_was_never_learned(name):
    family = urn("on_red > on_black", prior={"yellow": 0}, **ORDERED)
    found = bayescheck.check(family).theory(name)
    assert found.verdict == "fits"
    # Scaled to give yellow a mass of 1, which it cannot have, a prior would refute anything.
    masses = (
        [[["p", state], "1"] for state in family.states],
        [[["p", "yellow", "win", "yellow"], "1"]],
    )
    gain = [[["u", "win"], "1"], [["u", "lose"], "-1"]]
    products = [{"beliefs": mass, "utility": gain, "weight": "1"} for mass in masses]
    forged = {
        "verdict": "violated",
        "steps": [{"kind": "mixture", "terms": [], "products": products}],
    }
    checked = offered(family, found.proof | {"theories": {name: forged}})
    assert "no comparison is made at a value's event" in checked.reason
