import json

import numpy as np
import pytest

import bayescheck
from bayescheck import InputError
from tests.bayescheck.analysis.test_noise import KNOWN, PAIR
from tests.helpers import run


def rows_of(arm, people, wrong, **more):
    return [
        PAIR | {"subject": who, "arm": arm, "choice": "right" if who in wrong else "left"} | more
        for who in people
    ]


def compared(rows, **reading):
    study = bayescheck.load_study(KNOWN, rows, compare="arm", **reading)
    return bayescheck.check_study(study).compare("arm")


def test_shares_have_exact_intervals():
    stats = pytest.importorskip("scipy.stats")
    found = compared(rows_of("a", range(10), range(2)) + rows_of("b", range(10, 22), range(10, 20)))
    share = found.arms["a"].measures["bayesian"]
    assert share == pytest.approx((0.8, *stats.binomtest(8, 10).proportion_ci()))
    gap = next(each for each in found.differences if each.measure == "distance")
    assert (gap.estimate, gap.paired) == (pytest.approx(10 / 12 - 0.2), 0)
    assert gap.low > 0 and gap.p < 0.01


def test_subjects_in_both_arms_are_paired():
    found = compared(rows_of("a", range(40), range(15)) + rows_of("b", range(40), range(22)))
    gap = found.differences[0]
    assert (gap.measure, gap.paired) == ("bayesian", 40)
    assert gap.p == pytest.approx(2 / 2**7, abs=0.003)  # McNemar's exact test


def test_a_subjects_many_families_count_once():
    rows = [
        row
        for problem in range(20)
        for row in rows_of("a", [1, 2], [], problem=problem)
        + rows_of("b", [3, 4], [3, 4], problem=problem)
    ]
    found = compared(rows, by="subject,problem")
    assert (found.arms["a"].subjects, found.arms["a"].families) == (2, 40)
    assert found.differences[0].p == pytest.approx(1 / 3, abs=0.02)


def test_one_arm_or_an_ungrouped_column_is_refused():
    with pytest.raises(InputError, match="from 2 to"):
        compared(rows_of("a", range(3), []))
    with pytest.raises(InputError, match="compare="):
        bayescheck.check_study(bayescheck.load_study(KNOWN, rows_of("a", range(3), []))).compare(
            "arm"
        )


def test_the_command_compares_several_arms(tmp_path):
    design, table = tmp_path / "design.json", tmp_path / "table.csv"
    design.write_text(json.dumps(KNOWN))
    rows = (
        rows_of("a", range(8), []) + rows_of("b", range(4, 12), range(12)) + rows_of("c", [20], [])
    )
    table.write_text("\n".join(",".join(map(str, r)) for r in [rows[0], *map(dict.values, rows)]))
    printed = run("check", design, table, "--compare", "arm").output
    assert "Holm" in printed and "c - b" in printed
    last = json.loads(
        run("check", design, table, "--compare", "arm", "--json").output.splitlines()[-1]
    )
    assert last["compare"]["arms"]["c"]["distance"] == {"estimate": 0, "low": None, "high": None}
    assert np.isfinite([each["p"] for each in last["compare"]["differences"]]).all()
