from itertools import combinations, product

import numpy as np
import pytest
from scipy import stats

from representations.inference.binomial import sign_test
from representations.inference.two_samples import difference, permutation_test

NONE = np.nan


@pytest.mark.parametrize(("ahead", "behind"), [(7, 1), (520, 470), (620, 480)])
def test_the_sign_test_is_scipys(ahead, behind):
    assert sign_test(ahead, behind) == pytest.approx(stats.binomtest(ahead, ahead + behind).pvalue)


def studentised(first, second):
    parts = [np.nan_to_num(x - np.nanmean(x)) / np.sum(~np.isnan(x)) for x in (first, second)]
    return abs(np.nanmean(second) - np.nanmean(first)) / np.linalg.norm(parts[1] - parts[0])


def test_a_partly_paired_test_is_that_of_trying_every_assignment():
    first = np.array([1, 0, 2, 3, 0, 1, NONE, NONE, NONE])
    second = np.array([4, 1, 2, 2, NONE, NONE, 5, 1, 3])
    singles, found = np.fmax(first, second)[4:], []
    for swaps, chosen in product(product([0, 1], repeat=4), combinations(range(5), 2)):
        is_first = np.isin(range(5), chosen)
        a = np.append(np.where(swaps, second[:4], first[:4]), np.where(is_first, singles, NONE))
        b = np.append(np.where(swaps, first[:4], second[:4]), np.where(is_first, NONE, singles))
        found.append(studentised(a, b))
    exact = np.mean(np.array(found) >= studentised(first, second) - 1e-9)
    assert permutation_test(first, second, np.random.default_rng(0)) == pytest.approx(
        exact, abs=0.01
    )


def test_a_paired_interval_is_students():
    first, second = np.random.default_rng(0).poisson(5, (2, 12)).astype(float)
    expected = stats.ttest_rel(second, first).confidence_interval()
    assert difference(first, second, 0.05, is_share=False)[1:] == pytest.approx(expected)


def test_arms_that_do_not_differ_are_seldom_said_to():
    random, alarms, misses = np.random.default_rng(1), 0, 0
    for _ in range(300):
        first, second = 1.0 * (random.random((2, 30)) < random.beta(1, 3, 30))
        first[20:] = second[:10] = NONE
        alarms += permutation_test(first, second, random, draws=99) <= 0.05
        gap = difference(first, second, 0.05, is_share=True)
        misses += not gap.low <= 0 <= gap.high
    assert max(alarms, misses) <= 22


def test_people_who_are_all_alike_give_a_distance_no_interval():
    first, second = np.r_[0, 0, 0, [np.nan] * 3], np.r_[[np.nan] * 3, 2, 2, 2]
    assert difference(first, second, 0.05, False) == (2, None, None)
    assert difference(first, second + np.arange(6), 0.05, False).low > 0
