from collections import Counter
from fractions import Fraction as F

import pytest

from representations.inference.sequential import SignTest, fair_coin_p, share_of_level


def chance_of_ever(rejects, win, trials):
    """Exactly, by following every path of wins and losses until it is rejected."""
    paths, stopped = {0: F(1)}, F(0)
    for trial in range(1, trials + 1):
        later = Counter()
        for wins, chance in paths.items():
            later[wins + 1] += chance * win
            later[wins] += chance * (1 - win)
        paths = {wins: p for wins, p in later.items() if not rejects(wins, trial - wins)}
        stopped += sum(later.values()) - sum(paths.values())
    return stopped


@pytest.mark.parametrize("level", [F(1, 5), F(1, 200)])
def test_watching_it_all_the_time_keeps_the_level(level):
    def rejects(wins, losses):
        return SignTest(wins, losses).rejects(level)

    fair = chance_of_ever(rejects, F(1, 2), 50)
    assert chance_of_ever(rejects, F(2, 5), 50) < fair <= level < 3 * fair
    assert chance_of_ever(rejects, F(9, 10), 50) > 0.99


def test_the_two_sided_test_too():
    def rejects(heads, tails):
        return fair_coin_p(heads, tails) <= 0.05

    assert 0.01 < chance_of_ever(rejects, F(1, 2), 60) <= 0.05
    assert chance_of_ever(rejects, F(1, 10), 60) > 0.99


def test_the_shares_never_pass_the_whole():
    assert sum(map(share_of_level, range(1, 100))) == F(99, 100)
