"""Models of choice under uncertainty, each with a rule for news. Every one is an agent."""

from representations.models.choquet import choquet
from representations.models.expected_utility import bayesian, conservative, state_dependent
from representations.models.grether import grether
from representations.models.maxmin import alpha_maxmin, maxmin, rectangular_maxmin
from representations.models.model import Agent, Model, by_value, ignores_news
from representations.models.smooth import smooth_ambiguity

__all__ = [
    "Agent",
    "Model",
    "alpha_maxmin",
    "bayesian",
    "by_value",
    "choquet",
    "conservative",
    "grether",
    "ignores_news",
    "maxmin",
    "rectangular_maxmin",
    "smooth_ambiguity",
    "state_dependent",
]
