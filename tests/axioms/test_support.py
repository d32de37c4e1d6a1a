from fractions import Fraction

import numpy as np
import pytest

from axioms.preferences.design import Design
from axioms.preferences.dominance import dominates
from axioms.support.errors import InputError
from axioms.support.numbers import whole_number
from axioms.support.seeds import generator, seed_number


def test_a_seed_is_a_number_or_a_generator():
    assert generator(np.int64(3)).random() == generator(np.random.default_rng(3)).random()
    assert seed_number(3) == 3
    assert seed_number(np.random.default_rng(3)) == seed_number(np.random.default_rng(3))
    assert seed_number(np.random.default_rng(3)) != seed_number(np.random.default_rng(4))


@pytest.mark.parametrize("bad", [-1, 0.5, True, "many", float("nan"), [1]])
def test_what_is_no_whole_number_is_refused(bad):
    for read in (generator, seed_number, lambda value: whole_number("seed", value)):
        with pytest.raises(InputError, match="seed should be a whole number, 0 or more"):
            read(bad)


def test_dominance_needs_every_state_and_every_threshold():
    spread = {0: Fraction(1, 2), 10: Fraction(1, 2)}
    acts = {"high": [10, 5], "low": [spread, 5], "crossing": [0, 10]}
    design = Design(["a", "b"], [10, 0, 5], lotteries={"spread": spread}, acts=acts)

    def better(first, second):
        return dominates(design, design.find_act(first), design.find_act(second), design.order)

    assert better("high", "low")
    assert not any(better(*pair) for pair in [("low", "high"), ("high", "high")])
    assert not any(better(*pair) for pair in [("high", "crossing"), (5, "spread"), ("spread", 5)])
