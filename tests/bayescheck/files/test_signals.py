"""Urns, the draws seen, and news that a design forgot to read."""

import random
from fractions import Fraction

import pytest

import bayescheck
from bayescheck import InputError, load_study

LIKELIHOODS = {"A": {"red": "2/3", "blue": "1/3"}, "B": {"red": "1/3", "blue": "2/3"}}
URNS = {"prior": {"A": "1/2"}, "likelihoods": LIKELIHOODS}
DRAWS = ["d1", "d2", "d3"]


def belief(probability="1/2", **cells):
    return {"event": "A", "probability": str(probability), **cells}


def posterior(draws, prior=Fraction(1, 2)):
    odds = prior / (1 - prior) * Fraction(2) ** (draws.count("red") - draws.count("blue"))
    return odds / (1 + odds)


def news(block, table, **more):
    return [
        each.given for each in load_study({"signals": URNS | block, **more}, table)[0].family[::2]
    ]


@pytest.mark.parametrize(
    ("column", "cell"),
    [("shown", "red"), ("x", "B"), ("Ball colour", 2), ("x", "rrb"), ("x", "img/red.png")],
)
def test_news_that_is_not_read_stops_the_run(column, cell):
    table = [belief(**{column: cell}, trial=1)]
    with pytest.raises(InputError, match=f'no answer follows any news.* seen = "{column}"'):
        news({}, table)
    assert news({}, table, columns={"given": {"value": ""}}) == [None]


def test_news_in_a_design_of_states():
    design = {"states": ["a", "b", "c"], "outcomes": [0, 1], "events": {"not_c": ["a", "b"]}}
    cells = {"event": "a", "probability": 0.5}
    for column, cell in (("x", "not_c"), ("told", "a")):
        with pytest.raises(InputError, match=f'given = "{column}"'):
            load_study(design, [cells, cells | {column: cell}])
    assert len(load_study(design, [cells | {"paid_on": "a"}])) == 1
    assert news({}, [belief(urn="A", trial=1)]) == [None]


def test_a_setting_is_not_news():
    with pytest.raises(InputError, match='seen = "ball"'):
        news({"settings": ["low", "high"]}, [belief(setting="low", ball="red")])


def test_draws_in_several_columns():
    table = [belief(d1=1), belief(d1=1, d2=0, d3=True), belief()]
    seen = {"columns": DRAWS, "codes": {1: "red", 0: "blue"}}
    for draws in ({}, {"draws": 3}, {"draws": [1, 2]}):
        assert news({"seen": seen} | draws, table) == ["red", "red_then_red1", None]
    with pytest.raises(InputError, match='row 2, column "d1": unknown signal "1"'):
        news({"seen": DRAWS}, table)
    with pytest.raises(InputError, match="row 3: 3 draws were seen, but the design has 1 or 2"):
        news({"seen": seen, "draws": 2}, table)


def test_each_question_has_its_own_draws():
    questions = {f"Q{n}": {"event": "A", "seen": DRAWS[:n]} for n in range(3)}
    table = [{"Q0": 0.5, "Q1": 0.5, "Q2": 0.5, "d1": "blue", "d2": "R"}]
    assert news({}, table, questions=questions) == [None, "blue", "blue_then_red"]
    coded = [table[0] | {"d1": 1, "d2": 0}]
    shared = {"seen": {"codes": {1: "red", 0: "blue"}}}
    assert news(shared, coded, questions=questions) == [None, "red", "red_then_blue"]


def test_a_sequence_of_which_part_was_seen():
    seen = {"column": "all", "count": "n", "codes": {1: "red", 0: "blue"}}
    table = [belief(all="1101", n=n) for n in (0, 2, 4)]
    assert news({"seen": seen}, table) == [None, "red2", "red2_then_red1"]
    for count, message in ((5, "lists only 4"), ("", "not a count")):
        with pytest.raises(InputError, match=message):
            news({"seen": seen}, [belief(all="1101", n=count)])


@pytest.mark.parametrize("seen", [DRAWS, {"column": "all", "count": "n"}])
def test_planted_bayesians_pass_and_one_who_ignores_draws_does_not(seen):
    pick, table = random.Random(0).choice, []
    for subject in range(6):
        drawn = [pick(["red", "blue"]) for _ in DRAWS]
        for n in range(4):
            cells = dict(zip(DRAWS, drawn[:n], strict=False), all=" ".join(drawn), n=n)
            table.append(belief(posterior(drawn[: n * bool(subject)]), subject=subject, **cells))
    results = bayescheck.check_study(load_study({"signals": URNS | {"seen": seen}}, table))
    assert [result.verdict for result in results] == ["violated", *["bayesian"] * 5]


@pytest.mark.parametrize(
    ("hypotheses", "signals", "more", "name"),
    [
        (["1", "2"], ["1", "0"], {}, "1"),
        (["A", "B"], ["r", "b"], {"settings": ["A", "low"]}, "A"),
        (["A", "B"], ["r", "b"], {"settings": ["r", "low"]}, "r"),
        (["r2", "B"], ["r", "b"], {"draws": 2}, "r2"),
        (["next_r", "B"], ["r", "b"], {"next": True}, "next_r"),
        (["A", "A_r"], ["r", "b"], {}, "A_r"),
        (["A", "B"], ["r", "b"], {"settings": ["p", "p_A"]}, "p_A"),
        (["A", "B"], ["r", "r1"], {"settings": {"p": {"draws": 2}, "q": {}}}, "r1"),
    ],
)
def test_two_things_of_one_name_are_not_merged(hypotheses, signals, more, name):
    block = {"likelihoods": {h: dict.fromkeys(signals, "1/2") for h in hypotheses}} | more
    with pytest.raises(InputError, match=f'^design, signals: "{name}(_r|_b)?" would name both'):
        load_study({"signals": block}, [belief()])


@pytest.mark.parametrize(
    ("told", "held", "fits"),
    [
        ((50, 50, 50), (2, 2, 2), True),
        ((50, 50, 50), (2, 2, 8), False),
        ((50, 60, 50), (2, 8, 2), True),
        ((50, 60, 50), (2, 2, 8), False),
    ],
)
def test_rows_that_state_one_prior_share_another(told, held, fits):
    block = {"prior": {"A": {"column": "mu", "unit": "%"}}, "draws": {"column": "n"}, "seen": "s"}
    table = [
        belief(posterior(["red"] * n, Fraction(tenths, 10)), mu=mu, n=n, s="r" * n)
        for n, (mu, tenths) in enumerate(zip(told, held, strict=True), 1)
    ]
    (result,) = bayescheck.check_study(load_study({"signals": URNS | block}, table))
    assert (result.verdict, result.other_prior.fits) == ("violated", fits)
    assert result.family.design.hypotheses == ("A", "B")


def test_a_design_with_shared_priors_can_be_saved(tmp_path):
    block = {"prior": {"A": {"column": "mu"}}, "draws": {"column": "n"}, "seen": "s"}
    table = [
        belief(posterior(["red"] * n, mu), mu=str(mu), n=n, s="r" * n)
        for n, mu in ((1, Fraction(1, 2)), (2, Fraction(1, 2)), (2, Fraction(1, 4)))
    ]
    bayescheck.save(load_study({"signals": URNS | block}, table)[0].family, tmp_path / "f.toml")
    assert bayescheck.check(bayescheck.load(tmp_path / "f.toml")).verdict == "bayesian"


def test_numbers_blame_the_file_that_has_them():
    block = URNS | {"prior": {"A": {"column": "mu"}, "B": {"column": "nu"}}}
    with pytest.raises(InputError, match=r"^table, row 3, prior: the chances add up to 1.1"):
        load_study({"signals": block}, [belief(mu=0.5, nu=0.5), belief(mu=0.5, nu=0.6)])
    with pytest.raises(InputError, match=r'^design, act "f"'):
        load_study({"signals": block, "acts": {"f": "g"}}, [belief(mu=0.5, nu=0.5)])
