"""Any prior on a finite set Θ of hypotheses."""

import copy
from abc import abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import prod
from numbers import Real
from typing import Any, Self

import numpy as np
import sympy
from scipy import special, stats

from axioms.support.errors import InputError
from axioms.support.numbers import whole_number
from representations.learning import exact, floats
from representations.learning.exact import Number
from representations.learning.floats import Floats
from representations.learning.prior import Prior


class _OnFiniteSet(Prior):
    """Weights are kept as logs, so a hypothesis that falls far behind can still come back."""

    @property
    @abstractmethod
    def log_weights(self) -> Mapping[Hashable, float]: ...

    @property
    def weights(self) -> Mapping[Hashable, Number]:
        """The chance of each hypothesis."""
        return {theta: float(np.exp(weight)) for theta, weight in self.log_weights.items()}

    def log_marginal_likelihood(self, observations: Any) -> Number:
        return float(special.logsumexp(self._log_joint(observations)))

    def marginal_likelihood(self, observations: Any) -> Number:
        return exact.rounded(sympy.exp(self.log_marginal_likelihood(observations)))

    def distribution(self) -> Any:
        """On the hypotheses if all are numbers, and otherwise on their positions, from 0."""
        thetas: list[Any] = list(self.log_weights)
        numeric = all(isinstance(theta, Real) for theta in thetas)
        points = np.array(thetas, dtype=float) if numeric else np.arange(len(thetas))
        return stats.rv_discrete(values=(points, np.exp(list(self.log_weights.values()))))()

    def _log_joint(self, observations: Any) -> Floats:
        return np.array(list(self.log_weights.values())) + self._log_likelihoods(observations)

    @abstractmethod
    def _log_likelihoods(self, observations: Any) -> Floats: ...


@dataclass(frozen=True)
class Finite(_OnFiniteSet):
    """Finitely many hypotheses and signals: `chances[θ][signal]`, where a missing signal has 0.

    Updating only adds to the counts in `seen`. `weights` is exact for exact input and up to 10,000
    observations; `log_weights` never underflows.

    >>> from fractions import Fraction
    >>> coin = Finite.coins([Fraction(1, 3), Fraction(2, 3)])
    >>> coin.update([1, 1]).weights[Fraction(2, 3)]
    Fraction(4, 5)
    """

    prior: Mapping[Any, Number]
    chances: Mapping[Any, Mapping[Any, Number]]
    seen: Mapping[Any, int] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        prior = exact.distribution("prior", self.prior)
        if not isinstance(self.chances, Mapping) or set(self.chances) != set(prior):
            raise InputError(f"chances must map each of the hypotheses {list(prior)} to its law.")
        rows = {t: exact.distribution(f"chances[{t!r}]", self.chances[t]) for t in prior}
        zeros = {signal: 0 for row in rows.values() for signal in row}
        object.__setattr__(self, "prior", prior)
        object.__setattr__(self, "chances", {theta: zeros | row for theta, row in rows.items()})

    @classmethod
    def coins(cls, biases: Iterable[Number] | Mapping[Number, Number]) -> Self:
        """Each hypothesis is the chance of a 1. Give a list for a uniform prior, or a mapping."""
        if not isinstance(biases, Mapping):
            repeats = Counter(exact.chance("a bias", bias) for bias in biases)
            biases = {bias: exact.divide(count, repeats.total()) for bias, count in repeats.items()}
        return cls(
            biases, {bias: {0: 1 - exact.chance("a bias", bias), 1: bias} for bias in biases}
        )

    @property
    def signals(self) -> tuple[Hashable, ...]:
        return tuple(next(iter(self.chances.values())))

    @cached_property
    def support(self) -> tuple[Hashable, ...]:
        """The hypotheses with positive weight."""
        return tuple(
            theta
            for theta, row in self.chances.items()
            if self.prior[theta] != 0 and all(row[signal] != 0 for signal in self.seen)
        )

    @property
    def in_floats(self) -> bool:
        return self._kinds == {float}

    @cached_property
    def log_chances(self) -> Floats:
        """A row for each hypothesis and a column for each signal."""
        return np.array([[exact.log(p) for p in row.values()] for row in self.chances.values()])

    @cached_property
    def log_weights(self) -> Mapping[Hashable, float]:
        log_prior = np.array([exact.log(weight) for weight in self.prior.values()])
        return _normalised(self.prior, log_prior + self._log_likelihoods_of(self.seen))

    @cached_property
    def weights(self) -> Mapping[Hashable, Number]:
        if not self._stays_exact({}):
            return super().weights
        joint = {
            theta: self.prior[theta] * self.likelihood(theta, self.seen) for theta in self.prior
        }
        total = sum(joint.values())
        return {
            theta: exact.simplified(exact.divide(weight, total)) for theta, weight in joint.items()
        }

    def in_fractions(self) -> Self:
        """The same model with each float read as the fraction that it stands for."""
        chances = {theta: exact.fractions(row) for theta, row in self.chances.items()}
        return type(self)(exact.fractions(self.prior), chances).update_counts(self.seen)

    def likelihood(self, theta: Hashable, counts: Mapping[Any, int]) -> Number:
        """The chance under a hypothesis of one sequence with these counts."""
        return prod(
            self.chances[theta][signal] ** count for signal, count in counts.items() if count
        )

    def update(self, observations: Any) -> Self:
        return self.update_counts(self.count(observations))

    def update_counts(self, counts: Mapping[Any, int]) -> Self:
        """Update on how often each signal came."""
        self._check_signals(counts)
        news = Counter({signal: whole_number("a count", count) for signal, count in counts.items()})
        posterior = copy.copy(self)
        for stale in ("support", "weights", "log_weights"):
            vars(posterior).pop(stale, None)
        object.__setattr__(posterior, "seen", dict(Counter(self.seen) + news))
        if not posterior.support:
            raise _impossible()
        return posterior

    def marginal_likelihood(self, observations: Any) -> Number:
        counts = self.count(observations)
        if not self._stays_exact(counts):
            return super().marginal_likelihood(list(counts.elements()))
        return exact.simplified(
            sum(w * self.likelihood(t, counts) for t, w in self.weights.items())
        )

    def count(self, observations: Any) -> Counter:
        """How often each signal occurs in one observation or many."""
        if isinstance(observations, Mapping):
            raise InputError(
                "observations must be a list of signals. For counts, use update_counts."
            )
        if isinstance(observations, np.ndarray):
            observations = observations.tolist()
        is_signal = isinstance(observations, Hashable) and observations in self.signals
        if is_signal or isinstance(observations, str) or not isinstance(observations, Iterable):
            observations = [observations]
        try:
            counts = Counter(observations)
        except TypeError:
            raise InputError("observations must be a flat list of signals.") from None
        self._check_signals(counts)
        return +counts

    def _stays_exact(self, news: Mapping[Any, int]) -> bool:
        short = sum(self.seen.values()) + sum(news.values()) <= exact.LONGEST
        return sympy.Expr in self._kinds or (short and not self.in_floats)

    @cached_property
    def _kinds(self) -> set[type]:
        rows = (self.prior, *self.chances.values())
        return exact.kinds(*(value for row in rows for value in row.values()))

    def _check_signals(self, counts: Mapping[Any, int]) -> None:
        for stranger in counts.keys() - set(self.signals):
            raise InputError(f"{stranger!r} is not one of the signals {list(self.signals)}.")

    def _log_likelihoods(self, observations: Any) -> Floats:
        return self._log_likelihoods_of(self.count(observations))

    def _log_likelihoods_of(self, counts: Mapping[Any, int]) -> Floats:
        columns = [self.signals.index(signal) for signal in counts]
        return self.log_chances[:, columns] @ np.array(list(counts.values()), dtype=float)


@dataclass(frozen=True)
class FiniteLaws(_OnFiniteSet):
    """Finitely many hypotheses, each a frozen SciPy distribution of scalar observations.

    `log_prior` need not be normalised, and is uniform if left out. Results are floats.

    >>> guess = FiniteLaws({"fair": stats.norm(0, 1), "biased": stats.norm(1, 1)})
    >>> round(guess.update([0.5, 2.5]).weights["biased"], 3)
    0.881
    """

    laws: Mapping[Any, Any]
    log_prior: Mapping[Any, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        kinds = {hasattr(law, "logpmf") for law in self.laws.values()}
        if len(kinds) != 1 or not all(hasattr(law, "logcdf") for law in self.laws.values()):
            raise InputError("laws must be SciPy distributions, all discrete or all continuous.")
        given = self.log_prior or dict.fromkeys(self.laws, 0.0)
        if set(given) != set(self.laws):
            raise InputError(f"log_prior must weigh each of the hypotheses {list(self.laws)}.")
        logs = floats.numbers("log_prior", [given[theta] for theta in self.laws])
        floats.finite("the largest log_prior", logs.max())
        object.__setattr__(self, "laws", dict(self.laws))
        object.__setattr__(self, "log_prior", _normalised(self.laws, logs))

    @property
    def log_weights(self) -> Mapping[Hashable, float]:
        return self.log_prior

    def update(self, observations: Any) -> Self:
        joint = self._log_joint(observations)
        if joint.max() == -np.inf:
            raise _impossible()
        return type(self)(self.laws, dict(zip(self.laws, joint, strict=True)))

    def _log_likelihoods(self, observations: Any) -> Floats:
        values, counts = np.unique(floats.finite("observations", observations), return_counts=True)
        logs = (law.logpmf if hasattr(law, "logpmf") else law.logpdf for law in self.laws.values())
        return floats.numbers("each law's log-likelihood", [log(values) @ counts for log in logs])


def _normalised(thetas: Iterable[Hashable], logs: Floats) -> dict[Hashable, float]:
    return dict(zip(thetas, special.log_softmax(logs).tolist(), strict=True))


def _impossible() -> InputError:
    return InputError("These observations are impossible under every hypothesis that has weight.")
