"""Maxmax expected utility: the greatest conditional expected utility over a set of priors.

The greatest expectation of u(f) is minus the least of −u(f). So this is maxmin with every row's
sign turned, in which it is the chosen act that needs a prior of its own.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from representations import models
from representations.theories.maxmin import Maxmin


class Maxmax(Maxmin):
    name = "maxmax"
    sense = -1

    @classmethod
    def agent(cls, states: tuple[Any, ...], named: Mapping[str, Any]) -> models.Model:
        model = models.alpha_maxmin(named["priors"], named["utility"], alpha=0)
        return replace(model, name="maxmax, prior_by_prior")
