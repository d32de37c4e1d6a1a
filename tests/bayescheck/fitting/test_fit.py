from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, logit

import bayescheck
from bayescheck import InputError
from tests.updaters import DESIGN, PRIORS, SIGNALS, beliefs, choices, questions

close = pytest.approx
NAMES = ("bias", "prior_weight", "signal_weight")
RUNGS = range(10, 100, 10)
LOTTERIES = {"lotteries": {f"p{n}": {"win": n / 100, "lose": 1 - n / 100} for n in RUNGS}}


def fitted(table, design=DESIGN, types=0, compare=None, **options):
    study = bayescheck.load_study(design, table, compare=compare)
    return bayescheck.fit(study, types=types, compare=compare, **options)


def numbers(weights, part="estimate"):
    return [getattr(getattr(weights, name), part, None) for name in NAMES]


def regressors(table):
    return sm.add_constant(table[["prior_odds", "ratio"]]).to_numpy()


def test_unrounded_beliefs_get_least_squares_pooled_and_alone():
    table = beliefs([(0.4, 0.8)] * 6, places=9)
    found = fitted(table, DESIGN | {"assume": {"rounding": 0}})
    model = sm.OLS(logit(table.probability), regressors(table))
    assert numbers(found.pooled) == close(model.fit().params.tolist())
    own = table[table.subject == 3]
    theirs = sm.OLS(logit(own.probability), regressors(own)).fit()
    assert numbers(found.subjects[3].weights, "se") == close(theirs.bse.tolist(), rel=1e-4)
    assert numbers(found.subjects[3].weights, "low") == close(
        theirs.conf_int()[0].tolist(), rel=1e-4
    )
    bayes = expit(own.prior_odds + own.ratio)
    assert found.subjects[3].mean_error == close(100 * (own.probability - bayes).abs().mean())


def test_choices_get_a_logit_and_only_the_ratio_is_tested():
    table = choices([(0.5, 1.5)] * 30, repeats=3)
    found = fitted(table)
    model = sm.Logit(table.choice == "bet_A", regressors(table))
    theirs = model.fit(disp=0, cov_type="cluster", cov_kwds={"groups": table.subject})
    assert numbers(found.pooled) == close(theirs.params.tolist())
    assert numbers(found.pooled, "se") == close(theirs.bse.tolist(), rel=2e-3)
    assert found.pooled.prior_weight.p is None and found.pooled.weight_ratio.p < 0.001
    assert "too little weight on the prior, relative to the signal" in str(found)
    own = table[table.subject == 1]
    theirs = sm.Logit(own.choice == "bet_A", regressors(own)).fit(disp=0)
    assert numbers(found.subjects[1].weights, "se") == close(theirs.bse.tolist(), rel=1e-3)


def test_extreme_reports_need_no_clipping_and_both_usual_ways_are_shown():
    table = beliefs([(2.5, 2.5)] * 40, sigma=1)
    found, is_inner = fitted(table), table.probability.between(0.01, 0.99)
    extremes = found.overall.extremes
    assert extremes.count == (~is_inner).sum() > 50
    assert found.pooled.signal_weight.low < 2.5 < found.pooled.signal_weight.high
    for weights, rows in (extremes.clipped, table), (extremes.dropped, table[is_inner]):
        theirs = sm.OLS(logit(rows.probability.clip(0.01, 0.99)), regressors(rows)).fit()
        assert numbers(weights) == close(theirs.params.tolist())
        assert weights.signal_weight.high < 2.5
    unrounded = fitted(table, DESIGN | {"assume": {"rounding": 0}})
    assert unrounded.set_apart == {"certain": extremes.count}
    assert numbers(unrounded.pooled) == close(numbers(extremes.dropped))


def test_price_lists_and_their_single_rungs_recover_the_weights():
    table = beliefs([(0.5, 1)] * 30, places=9).drop(columns="event").assign(left="bet_A")
    belief = table.pop("probability")
    switch = [f"p{n}" if n < 100 else "never" for n in np.ceil(10 * belief).astype(int) * 10]
    rung = np.random.default_rng(0).choice(RUNGS, len(table))
    for rows in (
        table.assign(list="|".join(LOTTERIES["lotteries"]), switch=switch),
        table.assign(
            right=[f"p{n}" for n in rung], choice=np.where(100 * belief > rung, "left", "right")
        ),
    ):
        found = fitted(rows, DESIGN | LOTTERIES, types=1)
        for name, truth in ("prior_weight", 0.5), ("signal_weight", 1), ("sigma", 0.5):
            estimate = getattr(found.pooled, name)
            assert abs(estimate.estimate - truth) < 3 * estimate.se < 0.4
        assert found.kind == "beliefs" and str(found)


def test_every_layout_of_the_same_answers_gives_the_same_fit():
    table = beliefs([(0.4, 0.8)] * 3)
    expected = numbers(fitted(table).pooled)
    plain = {key: SIGNALS[key] for key in ("draws", "likelihoods", "seen")}
    by_column = {"signals": plain | {"prior": {"A": {"column": "tenths", "out_of": 10}}}}
    long = table.assign(tenths=(10 * table.setting.map(PRIORS)).round()).drop(columns="setting")
    assert numbers(fitted(long, by_column).pooled) == close(expected)

    turned = table.assign(event=np.where(table.reds % 2, "B", "A"))
    turned["probability"] = np.where(
        table.reds % 2, 1 - table.probability, table.probability
    ).round(2)
    assert numbers(fitted(turned.sample(frac=1, random_state=0)).pooled) == close(expected)
    about_b = fitted(table.assign(event="B", probability=(1 - table.probability).round(2)))
    assert about_b.hypothesis == "B"
    assert numbers(about_b.pooled) == close([-expected[0], *expected[1:]])

    table["given"] = table.setting + "_red" + table.reds.astype(str)
    wide = table.pivot(index="subject", columns="given", values="probability").reset_index()
    design = {"signals": {key: value for key, value in SIGNALS.items() if key != "seen"}}
    design["questions"] = {name: {"event": "A", "given": name} for name in table.given.unique()}
    assert numbers(fitted(wide, design).pooled) == close(expected)


def test_a_belief_after_each_draw_weighs_all_the_draws_so_far():
    rows = []
    for setting, balls, shown in product(PRIORS, product("RB", repeat=3), range(4)):
        ratio = sum(np.log(7 / 4 if ball == "R" else 1 / 2) for ball in balls[:shown])
        belief = expit(0.3 + 0.5 * logit(PRIORS[setting]) + 0.8 * ratio).round(2)
        seen = {f"ball{k}": ball if k < shown else "" for k, ball in enumerate(balls)}
        rows.append({"setting": setting, "event": "A", "probability": belief} | seen)
    signals = SIGNALS | {"seen": ["ball0", "ball1", "ball2"]}
    assert numbers(fitted(rows, {"signals": signals}).pooled) == close([0.3, 0.5, 0.8], abs=0.01)


def test_types_and_named_shares_are_recovered_and_a_seed_repeats_them():
    weights = [(1, 1)] * 21 + [(0, 1)] * 9
    for table in beliefs(weights, repeats=2), choices(weights, slips=0.08, repeats=4):
        found = fitted(table, types=None, seed=3)
        assert [each.share.estimate for each in found.mixture.types] == close([0.7, 0.3], abs=0.03)
        assert [each.prior_weight.estimate for each in found.mixture.types] == close(
            [1, 0], abs=0.12
        )
        assert [each.type for each in found.subjects] == [1] * 21 + [2] * 9
        shares = [each.share for each in found.named.types]
        assert all(s.low <= t <= s.high for s, t in zip(shares, [0.7, 0.3, 0, 0], strict=True))
        values = [each.log_likelihood for each in found.mixtures]
        assert len(values) == 5 and (np.diff(values) > -0.01).all()
    assert fitted(table, types=3, seed=3).to_dict() == fitted(table, types=3, seed=3).to_dict()


def test_a_bayesian_without_noise_is_called_one():
    for table in beliefs([(1, 1)] * 4, sigma=0), choices([(1, 1)] * 4, slips=0):
        found = fitted(table, types=None)
        assert "Bayes' rule gives every answer" in str(found).splitlines()[0]
        assert found.named.types[0].share.estimate == 1 and len(found.mixture.types) == 1
    assert numbers(fitted(beliefs([(1, 1)], sigma=0)).pooled) == [0, 1, 1]


def test_noisy_bayesians_are_accused_no_more_often_than_the_level():
    table = beliefs([(1, 1)] * 800)
    study = bayescheck.load_study(DESIGN, table)
    parts = (bayescheck.Study(study.subjects[k : k + 10], [], study.by) for k in range(0, 800, 10))
    accused = sum("no departure" not in str(bayescheck.fit(part, types=0)) for part in parts)
    assert accused <= 9  # of 80; at 5%, more has a chance below 1 in 100


def test_constant_slips_skew_the_logit_but_not_the_finding():
    table = choices([(1, 1)] * 100, slips=0.1, repeats=12)
    found = fitted(table[(table.setting == "low") | (table.reds != 1)])
    ratio, expected = found.pooled.weight_ratio, found.pooled.with_slips["weight_ratio"]
    assert ratio.p < 0.001 and ratio.low < expected.estimate < ratio.high
    assert "no departure" in str(found)


def with_lapses(table, rate):
    random = np.random.default_rng(1)
    at_random = random.integers(101, size=len(table)) / 100
    return table.assign(
        probability=table.probability.mask(random.random(len(table)) < rate, at_random)
    )


@pytest.mark.parametrize("sigma", [0, 0.4])
def test_bayesians_with_lapses_are_not_accused(sigma):
    found = fitted(with_lapses(beliefs([(1, 1)] * 60, sigma), 0.15), types=1)
    lapses = found.overall.lapses
    assert found.pooled.signal_weight.high < 1
    assert [lapses.rate, *numbers(lapses.weights)] == close([0.15, 0, 1, 1], abs=0.05)
    assert "no departure" in str(found) and "not all" not in str(found)
    assert found.to_dict()["lapses"]["rate"] == lapses.rate and "With lapses" in found.to_latex()


def test_one_agents_slips_between_bets_and_lotteries_leave_its_weights():
    table, random = questions([(0, 1)], repeats=40), np.random.default_rng(0)
    rung = random.choice(RUNGS, len(table))
    bets = (100 * expit(table["index"]) > rung) ^ (random.random(len(table)) < 0.1)
    rows = table.assign(
        left="bet_A", right=[f"p{n}" for n in rung], choice=np.where(bets, "left", "right")
    )
    found = fitted(rows, DESIGN | LOTTERIES)
    assert numbers(found.overall.lapses.weights) == close([0, 0, 1], abs=0.3)  # a rung's width
    assert str(found).startswith("Finding: too little weight on the prior\n")


def test_bayesians_who_differ_in_noise_are_of_the_bayesian_type():
    unlike = [beliefs([(1, 1)] * 30, sigma, seed=k) for k, sigma in enumerate((0.1, 0.5, 1.5))]
    unlike = pd.concat(t.assign(subject=t.subject + 30 * k) for k, t in enumerate(unlike))
    for table in unlike, choices([(2, 2)] * 150, repeats=2), beliefs([(1, 1)] * 3, sigma=0):
        found = fitted(table, types=1)
        assert found.named.types[0].share.high > 0.99 and not found.named.is_outdone


def test_careful_bayesians_rounding_is_not_taken_for_other_weights():
    careless = beliefs([(1, 1)] * 20, places=1)
    careful = beliefs([(1, 1)] * 150, 0, places=1)
    table = pd.concat([careful, careless.eval("subject = subject + 150")])
    found = fitted(table, DESIGN | {"assume": {"rounding": "10%"}})
    assert min(numbers(found.pooled, "p")) < 0.001 and "no departure" in str(found)
    assert not fitted(beliefs([(0.9, 1)] * 150)).overall.may_be_noise


def test_bayesians_may_break_a_tie_on_a_price_list_the_same_way_each_time():
    chances = {"A": {"red": 0.7, "blue": 0.3}, "B": {"red": 0.3, "blue": 0.7}}
    design = {"signals": SIGNALS | {"draws": 1, "likelihoods": chances}} | LOTTERIES
    table = questions([(1, 1)] * 100).query("reds < 2")
    noise = (table.subject < 10) * np.random.default_rng(0).normal(0, 0.5, len(table))
    belief = expit(table.prior_odds + (2 * table.reds - 1) * np.log(7 / 3) + noise).round(9)
    switch = [f"p{n}" if n < 100 else "never" for n in np.ceil(10 * belief).astype(int) * 10]
    rows = table.assign(left="bet_A", list="|".join(LOTTERIES["lotteries"]), switch=switch)
    found = fitted(rows, design, types=1)
    assert min(numbers(found.pooled, "p")) < 0.001 and "no departure" in str(found)
    assert not found.named.is_outdone


def test_the_finding_names_a_minority_and_weights_between_the_named_ones():
    assert "but not all" in str(fitted(beliefs([(1, 1)] * 40 + [(0, 1)] * 9, 0.05), types=1))
    for weight in 0.5, 100:  # the latter say only 0% and 100%
        assert fitted(beliefs([(weight, weight)] * 20, 0.3), types=1).named.is_outdone


def test_intervals_are_never_points_nor_hold_impossible_values():
    alike = fitted(beliefs([(1, 1)] * 4).assign(probability=0.5))
    assert alike.overall.mean_error.low is None
    assert fitted(beliefs([(1, 1)])[::3]).pooled.sigma.low == 0


def test_an_arm_without_noise_is_compared_and_dropouts_are_counted():
    exact, noisy = beliefs([(1, 1)] * 6, 0), beliefs([(0.5, 1)] * 6, 0.2)
    gone = exact[:1].assign(subject=9, arm="a", probability=None)
    found = fitted(pd.concat([exact.assign(arm="a"), noisy.assign(arm="b"), gone]), compare="arm")
    gap = found.comparison.contrasts[0].differences["prior_weight"]
    assert gap.low < -0.5 < gap.high < 0 and found.unanswered == 1


def test_undetermined_subjects_are_marked_and_get_no_number():
    table = beliefs([(0.6, 0.6)] * 5)
    table.loc[table.subject == 1, "probability"] = 1
    table.loc[table.subject == 2, "probability"] = 0.5
    table.loc[table.subject == 3, "probability"] = [0, 1, 1, 0, 0.5, 1, 0, 0, 1, 1, 0, 0]
    found = fitted(table[(table.subject < 4) | (table.reds + table.prior_odds == 1)], types=2)
    own = [each.weights for each in found.subjects]
    assert [each.status for each in own] == ["fitted", "unbounded", "exact", "imprecise", "too-few"]
    assert numbers(own[2]) == [0, 0, 0]
    assert [numbers(own[k]) for k in (1, 3, 4)] == [[None] * 3] * 3


@pytest.mark.parametrize(("setting", "known"), [("even", [1, 0, 1]), ("high", [0, 0, 1])])
def test_a_weight_that_the_design_cannot_identify_is_none(setting, known):
    for table in beliefs([(1, 0.7)] * 8, repeats=3), choices([(1, 0.7)] * 8, repeats=3):
        found = fitted(table[table.setting == setting], types=1)
        assert [value is not None for value in numbers(found.pooled)] == known
        assert "do not identify" in str(found)
        if setting == "even":
            assert found.named.types[0].name == "bayesian_or_ignores_prior"
            assert found.mixture.types[0].prior_weight is None


def test_answers_with_no_place_in_the_fit_are_counted():
    signals = SIGNALS | {"settings": SIGNALS["settings"] | {"sure": {"prior": {"A": 1}}}}
    table, bets = beliefs([(1, 1)] * 2), choices([(1, 1)])
    extra = [table[:3].assign(setting="sure"), table[:2].assign(event="red1"), bets]
    mixed = pd.concat([table, *extra])
    found = fitted(mixed, {"signals": signals})
    assert found.set_apart == {"other_question": 2, "infinite_odds": 3, "other_kind": 12}
    assert numbers(found.pooled) == close(numbers(fitted(table).pooled))
    assert fitted(mixed, {"signals": signals}, use="choices").pooled.answers == 12


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"settings": list(PRIORS)}, "does not fix the prior"),
        (
            {
                "likelihoods": SIGNALS["likelihoods"] | {"C": {"red": 0.1, "blue": 0.9}},
                "settings": {name: {"prior": {"A": 0.2, "B": 0.3}} for name in PRIORS},
            },
            "two hypotheses",
        ),
    ],
)
def test_a_design_that_cannot_be_fitted_says_why(change, message):
    with pytest.raises(InputError, match=message):
        fitted(beliefs([(1, 1)]), {"signals": SIGNALS | change})


def test_prices_in_money_need_a_utility():
    table = questions([(1, 1)]).assign(left="bet_A", right=4, choice="left")
    with pytest.raises(InputError, match='utility = "linear"'):
        fitted(table, DESIGN | {"outcomes": [0, 4, 10]})


def test_pairing_finds_a_difference_that_subjects_spread_would_hide():
    weights = np.random.default_rng(0).normal(0.6, 0.4, (20, 2))
    before = beliefs(weights, 0.2).assign(arm="before")
    after = beliefs(weights + np.array([0.12, 0]), 0.2, seed=1).assign(arm="after")
    paired = fitted(pd.concat([before, after]), compare="arm")
    apart = fitted(pd.concat([before, after.assign(subject=after.subject + 20)]), compare="arm")
    (within,), (between,) = paired.comparison.contrasts, apart.comparison.contrasts
    assert (within.paired, between.paired, paired.overall.people) == (20, 0, 20)
    gap = within.differences["prior_weight"]
    assert gap.low < 0.12 < gap.high and gap.p < 0.001
    assert between.differences["prior_weight"].estimate == close(gap.estimate)
    assert between.differences["prior_weight"].p > 0.2
    assert within.differences["signal_weight"].p > 0.05
    assert numbers(paired.comparison.arms["after"].weights) == close(numbers(fitted(after).pooled))


def test_one_subject_can_be_compared_across_three_arms():
    rules = {"a": (1, 1), "b": (1, 1), "c": (0, 1)}
    arms = [beliefs([w], 0.3, 3, seed).assign(arm=n) for seed, (n, w) in enumerate(rules.items())]
    found = fitted(pd.concat(arms), compare="arm", types=1)
    ps = [each.differences["prior_weight"].p for each in found.comparison.contrasts]
    assert [p < 0.05 for p in ps] == [False, True, True]
    assert "Holm" in str(found) and "that subject alone" in " ".join(str(found).split())
