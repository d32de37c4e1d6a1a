from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bayescheck
from axioms.support.numbers import exact
from axioms.support.relation import read_chain
from bayescheck import Act, InputError, Lottery
from tests.generated import families
from tests.helpers import urn, written
from tests.oracles import rows_of


@given(st.fractions(0, 1, max_denominator=100_000))
def test_a_float_means_the_simple_fraction_that_it_rounds(number):
    assert exact(float(number)) == number
    assert exact(1 - float(1 - number)) == number or number < Fraction(1, 1000)


@pytest.mark.parametrize(
    ("value", "meant"),
    [
        (0.1 + 0.2, Fraction(3, 10)),
        (np.float32(0.1), Fraction(1, 10)),
        (np.float32(1 / 3), Fraction(1, 3)),
        (0.333, Fraction(333, 1000)),
        (1e-20, Fraction(1, 10**20)),
        (0.123456789, Fraction(123456789, 10**9)),
        (" 33.3 % ", Fraction(333, 1000)),
        (np.int64(3), 3),
    ],
)
def test_numbers(value, meant):
    assert exact(value) == meant


@pytest.mark.parametrize(
    "value", [True, "1/0", "nan", float("inf"), "1e999999999", "9" * 5000, None, "2**8"]
)
def test_what_is_not_a_number(value):
    with pytest.raises(InputError):
        exact(value)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_dirichlet_rows_add_up_to_one(dtype):
    for row in np.random.default_rng(0).dirichlet([0.3] * 7, 200).astype(dtype):
        lottery = Lottery(dict(enumerate(row)))
        assert sum(lottery.values()) == 1
        assert np.allclose(
            [float(lottery[x]) for x in range(7)], row, atol=10 * np.finfo(dtype).eps, rtol=0
        )


def test_floats_that_miss_one_by_more_than_rounding_are_refused():
    with pytest.raises(InputError, match=r'add up to 0\.999, not 1.*write "1/3"'):
        Lottery({"a": 0.333, "b": 0.333, "c": 0.333})


def test_acts_mix_splice_and_compare_by_value():
    f, g = Act({"a": "win", "b": "lose"}), Act({"b": {"win": 1}, "a": {"lose": "100%", "win": 0}})
    assert f.mix(g, 0.5) == Act.constant("ab", {"win": "1/2", "lose": 0.5})
    assert f.splice({"a"}, g) == Act.constant("ab", "win")
    assert len({f, f.mix(g, 1), f.splice([], f)}) == 1
    with pytest.raises(InputError, match='unknown state "c"'):
        f.splice({"c"}, g)


def test_chains_count_each_link_and_turn_the_better_act_to_the_left():
    family = urn("lose < half ≼ on_red ∼ win | not_yellow", ("win", "<=", "win", {"red"}))
    assert written(family) == [
        "half > lose | not_yellow",
        "on_red >= half | not_yellow",
        "on_red ~ win | not_yellow",
        "win >= win | red",
    ]


@given(st.text(st.sampled_from("ab <>=~|≽\n\x00"), max_size=12))
def test_any_text_is_a_chain_or_an_input_error(text):
    try:
        links = read_chain(text)
    except InputError as error:
        assert "is not a comparison" in str(error)
    else:
        spelled = links[0][0] + "".join(symbol + right for _, symbol, right, _ in links)
        assert "".join(spelled.split()) == "".join(text.partition("|")[0].split())


def test_floats_tie_only_acts_that_are_the_same_on_the_event():
    prior = {"a": 0.1, "b": 0.2, "c": 0.3, "d": 0.4}
    acts = {"ab": [1, 1, 0, 0], "c": [0, 0, 1, 0], "d": [0, 0, 0, 1]}

    def score(act, event):
        return sum(prior[state] * float(act[state][1]) for state in sorted(event))

    family = bayescheck.from_scores(list(prior), [0, 1], score, acts, [{"a", "c"}])
    assert written(family) == ["d > ab", "d > c", "c > ab | {a, c}", "ab > d | {a, c}"]
    family = bayescheck.from_scores(list(prior), [0, 1], score, acts, ["d"])
    assert written(family)[2:] == ["ab ~ c | d", "d > ab | d"]


def test_scores_that_rounding_may_have_parted_are_left_unranked():
    def ranking(scores):
        return written(
            bayescheck.from_scores(
                ["s"], list(scores), lambda act, _: scores[next(iter(act["s"]))], list(scores)
            )
        )

    assert ranking({x: -(float(x) ** -5) for x in (1, 500, 1000)}) == ["1000 > 1", "500 > 1"]
    assert ranking({"a": 1.0, "b": 0.1 + 0.2 - 0.3, "c": 0.0}) == ["a > b", "a > c"]


def test_arrays_of_chances_and_of_outcomes_agree():
    picks = np.array([[0, 1, 2], [2, 2, 0]])
    rest = {
        "left": [0, 1],
        "right": [1, 0],
        "relation": [">", "<="],
        "given": [-1, 0],
        "events": [[1, 1, 0]],
    }
    by_outcome, by_chance = (
        bayescheck.from_arrays(acts, **rest) for acts in (picks, np.eye(3)[picks])
    )
    assert rows_of(by_outcome) == rows_of(by_chance)
    assert written(by_chance) == ["f0 > f1", "f0 >= f1 | E0"]
    for wrong in (
        {"left": [0, 2]},
        {"right": [-1, 0]},
        {"given": [1, 0]},
        {"left": [0, 1, 1]},
        {"events": None},
    ):
        with pytest.raises(InputError):
            bayescheck.from_arrays(picks, **rest | wrong)


@given(families())
def test_graphs_go_both_ways(family):
    graphs = bayescheck.to_graphs(family)
    back = bayescheck.from_graphs(family.states, family.outcomes, graphs)
    assert sorted(map(hash, rows_of(back))) == sorted(map(hash, rows_of(family)))


def test_a_plain_digraph_is_strict():
    family = bayescheck.from_graphs(
        ["s"], ["x", "y", "z"], {None: nx.cycle_graph("xyz", nx.DiGraph)}
    )
    assert bayescheck.check(family).axioms["ordering"].status == "violated"
