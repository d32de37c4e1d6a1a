import json

import pytest

import bayescheck
from tests import noisy
from tests.bayescheck.analysis.test_noise import KNOWN, PAIR, REVERSAL, result_of, times
from tests.helpers import ORDERED_URN, run, urn

EXACT = KNOWN | {"assume": KNOWN["assume"] | {"rounding": 0}}
BELIEFS = [{"event": "red", "probability": f"{n}%", "subject": n // 2} for n in range(58, 80)]
LIST = {"left": "on_black", "list": "chances"}
MENU = {"menu": "on_red|on_black|lose"}
CASES = {
    "a reversal": (
        times(8, PAIR, choice="left") + times(8, REVERSAL, choice="right"),
        ORDERED_URN,
        {},
    ),
    "a tie": (times(9, PAIR, choice="indifferent") + times(1, PAIR, choice="left"), KNOWN, {}),
    "a menu": (times(14, MENU, choice="on_black") + times(3, MENU, choice="lose"), KNOWN, {}),
    "a list": (
        times(5, LIST, switch="win") + times(5, LIST, switch="never"),
        KNOWN,
        {"repeats": "majority"},
    ),
    "beliefs": ([row | {"subject": 1} for row in BELIEFS], KNOWN, {"repeats": "majority"}),
    "exact beliefs": ([row | {"subject": 1} for row in BELIEFS], EXACT, {}),
    "pooled beliefs": (BELIEFS, KNOWN, {"by": ""}),
    "a pooled menu": (
        [MENU | {"subject": n // 3, "choice": "lose"} for n in range(24)],
        KNOWN,
        {"by": ""},
    ),
}


@pytest.mark.parametrize(("rows", "design", "reading"), CASES.values(), ids=CASES)
def test_a_proof_holds_at_its_p_and_no_lower(rows, design, reading):
    if reading.get("repeats"):  # so that some answer is left when the repeats are drawn
        rows = [
            *rows,
            rows[0] | dict.fromkeys(rows[0].keys() - {"subject"}) | PAIR | {"choice": "left"},
        ]
    result = result_of(rows, design, reading)
    proof = json.loads(json.dumps(result.proof))
    assert float(bayescheck.verify_proof(result.subject, proof).beyond_noise) == 0.95
    part, whole = result.noise.p.as_integer_ratio()
    for level, is_valid in ((2 * part, True), (2 * part - 1, False)):
        proof["noise"]["confidence"] = f"{2 * whole - level}/{2 * whole}"
        assert bayescheck.verify_proof(result.subject, proof).valid == is_valid


def test_a_slip_cannot_be_passed_off_as_established():
    rows = times(9, PAIR, choice="left") + times(1, PAIR, choice="right")
    result, other = result_of(rows, KNOWN), result_of(times(9, PAIR, choice="right"), KNOWN)
    assert "noise" not in result.proof
    forged = result.proof | {"noise": other.proof["noise"]}
    assert "do not establish" in bayescheck.verify_proof(result.subject, forged).reason


def test_a_majority_that_only_contradicts_itself_proves_nothing():
    rows = CASES["a reversal"][0]
    pooled = result_of([row | {"subject": n % 8} for n, row in enumerate(rows)], reading={"by": ""})
    forged = pooled.proof | {"noise": result_of(rows).proof["noise"]}
    assert not bayescheck.verify_proof(pooled.subject, forged)


def test_a_family_file_has_one_too():
    family = urn(*["on_red > on_black"] * 8, *["on_black > on_red | not_yellow"] * 8)
    assert bayescheck.verify_proof(family, bayescheck.check(family).proof).beyond_noise


def test_another_theory_may_explain_what_noise_cannot():
    wider = {"left": "red_or_yellow", "right": "black_or_yellow"}
    rows = (
        times(9, PAIR, choice="left")
        + times(9, wider, choice="right")
        + times(1, wider, choice="left")
    )
    noise = result_of(rows, theories="maxmin,state-dependent").noise
    verdicts = {name: test.verdict for name, test in noise.theories.items()}
    assert (noise.verdict, verdicts["state-dependent"]) == ("violated", "violated")
    assert verdicts["maxmin"] == "untested"  # it allows any answers to these two


def test_the_command_verifies_a_study(tmp_path):
    design, table = noisy.bets(0, 2, 12, weights=(0, 1))
    paths = [tmp_path / name for name in ("design.json", "table.csv", "proof.json")]
    paths[0].write_text(json.dumps(design))
    paths[1].write_text(
        "\n".join(",".join(map(str, row)) for row in [table, *zip(*table.values(), strict=True)])
    )
    run("check", *paths[:2], "--proof", paths[2])
    printed = run("verify", paths[0], paths[2], "--table", paths[1])
    assert (printed.exit_code, printed.output.count("beyond noise")) == (0, 2)
