"""The interface that every prior in discrete time shares."""

from abc import ABC, abstractmethod
from typing import Any, Self

from representations.learning.exact import Number


class Prior(ABC):
    """A belief about a parameter, with the law of independent observations given it.

    `observations` is one observation or a list or array of them. Updating returns a new prior.
    """

    @abstractmethod
    def update(self, observations: Any) -> Self:
        """The posterior."""

    @abstractmethod
    def marginal_likelihood(self, observations: Any) -> Number:
        """The chance, or density, of these observations in this order.

        It is exact for exact input, unless that would take a product of over 10,000 factors.
        """

    @abstractmethod
    def log_marginal_likelihood(self, observations: Any) -> Number:
        """Its logarithm as a float, quick and free of underflow for any number of observations."""

    def predictive(self, observation: Any) -> Number:
        """The chance, or density, that the next observation is this one."""
        return self.marginal_likelihood([observation])

    @abstractmethod
    def distribution(self) -> Any:
        """The belief about the parameter, as a frozen SciPy distribution."""
