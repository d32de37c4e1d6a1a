from fractions import Fraction as F

from hypothesis import given, settings
from hypothesis import strategies as st

import bayescheck
from tests.helpers import ORDERED_URN

STATED = st.tuples(
    st.sampled_from(["red", "black", "not_yellow"]),
    st.sampled_from(["", "not_yellow", "yellow"]),
    st.integers(0, 20).map(lambda n: F(n, 20)),
)
PRIORS = [
    {},
    {"red": "1/3"},
    {"red": "1/3", "black": "1/7"},
    {"yellow": 0},
    {"red": ["0.2", "0.4"]},
]
CHOICES = [[], ["on_red > on_black"], ["on_black ~ half | not_yellow"], ["lose > win"]]


@given(st.lists(STATED, min_size=1, max_size=4), st.sampled_from(PRIORS), st.sampled_from(CHOICES))
@settings(max_examples=120)
def test_the_slack_is_enough_and_one_step_less_is_not(rows, prior, choices):
    def checked(rounding):
        assume = {"utility": "increasing", "prior": prior, "rounding": rounding}
        design = ORDERED_URN | {"assume": assume, "comparisons": choices}
        table = [{"event": event, "given": given, "probability": p} for event, given, p in rows]
        return bayescheck.check_study(bayescheck.load_study(design, table))[0]

    slack = checked("1%").slack
    if slack is not None:
        assert slack.exact or (slack.upper, slack.lower) == (None, 100)
        # A rounding step of twice the slack allows just as much, but must stay below 100%.
        assert checked(min(slack.lower / 50, F(999, 1000))).verdict != "bayesian"
        if slack.upper is not None and slack.upper < 50:
            assert checked(slack.upper / 50).verdict == "bayesian"
