"""Types of subject: those that fit best, and the four that have names."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from axioms.support.arrays import Array
from axioms.support.errors import InputError
from bayescheck.fitting.sample import Sample
from bayescheck.fitting.weights import MOST_ERROR, estimate_of, known
from bayescheck.records.fitting import BELIEFS, NAMED, Estimate, Mixture, Type
from representations.inference.likelihoods import Intervals
from representations.inference.mixtures import Types, share_intervals
from representations.inference.normal_types import LEAST_SIGMA, NormalTypes
from representations.inference.sandwich import Clustered
from representations.inference.sign_types import SignTypes

_NAMED = np.array(list(NAMED.values()), dtype=float)
_NO_NOISE = 5 * LEAST_SIGMA  # there the likelihood is nearly flat, and its curvature says little


class Typed(NamedTuple):
    """A mixture, each family's chances of its types, and what is compared between arms."""

    mixture: Mixture
    chances: Array
    estimates: dict[str, Clustered]


class TypeFinder:
    """Mixtures over the families of one sample."""

    def __init__(self, sample: Sample, confidence: float, generator: "np.random.Generator") -> None:
        _, starts, sizes = sample.families
        self.person, self.confidence = sample.person[starts], confidence
        if sample.people == 1:
            self.person = -1 - sample.family[starts]
        subject, x = np.repeat(np.arange(len(sizes)), sizes), sample.x[:, 1:]
        self.varies = np.abs(x).max(axis=0) > 1e-9  # a weight on what is always 0 does nothing
        self.model: NormalTypes | SignTypes
        if isinstance(sample.observed, Intervals):
            self.model = NormalTypes(sample.observed, x, subject, generator)
            alike = [tuple(row) for row in _NAMED * self.varies]
            self.named_as = [alike.index(row) for row in alike]
        else:
            self.model = SignTypes(sample.observed.signs, x, subject, _NAMED, generator)
            self.named_as = self.model.named.tolist()
        self.most = len(sizes)
        if isinstance(self.model, SignTypes):
            self.most = min(self.most, len(self.model.weights))
        self.found: list[Types] = []
        self.answers = len(sample)

    def named(self) -> Typed:
        """Named types that these questions do not tell apart count as one."""
        distinct = np.unique(self.named_as)
        found = self.model.fixed(
            distinct if isinstance(self.model, SignTypes) else _NAMED[distinct]
        )
        return self._typed(found, np.arange(len(distinct)), distinct.tolist(), is_free=False)

    def free(self, count: int) -> Typed:
        if count > self.most:
            limit = "subjects" if self.most == len(self.person) else "rules that differ"
            raise InputError(f"{count} types are too many for {self.most:,} {limit}.")
        while len(self.found) < count:
            self.found.append(self.model.free(len(self.found) + 1, *self.found[-1:]))
        found = self.found[count - 1]
        gaps = np.nansum((found.weights - 1) ** 2, axis=1)
        order = np.lexsort((found.noise, gaps, found.maximum.shares == 0))
        rules = [-1] * count if found.rules is None else found.rules.tolist()
        return self._typed(found, order, rules, is_free=True)

    def _typed(self, found: Types, order: Array, rules: list[int], is_free: bool) -> Typed:
        maximum, count = found.maximum, len(order)
        chances, intervals = maximum.chances[:, order], share_intervals(maximum, self.confidence)
        members = np.bincount(chances.argmax(axis=1), minlength=count).tolist()
        types, estimates = [], {}
        for k, subjects in zip(order.tolist(), members, strict=True):
            share = self._clustered(maximum.shares[k], maximum.influence[:, k - count]).as_share()
            # The wider ends: one interval allows for the types being estimated and for clusters,
            # and the other holds near 0 and 1.
            low, high = np.fmin(share.low, intervals[k, 0]), np.fmax(share.high, intervals[k, 1])
            share = replace(share, low=max(low, 0), high=min(high, 1))
            names = tuple(n for n, r in zip(NAMED, self.named_as, strict=True) if r == rules[k])
            each = Type(names, estimate_of(share), *self._numbers(found, k, is_free), subjects)
            types.append(each)
            estimates[f"share_{each.name}"] = share
        value = maximum.log_likelihood
        bic = found.size * math.log(self.answers) - 2 * value
        mixture = Mixture(tuple(types), value, found.size, bic)
        if isinstance(self.model, SignTypes):
            slope = expit(maximum.parameters[0]) * expit(-maximum.parameters[0]) / 2
            rate = self._clustered(found.noise[0], maximum.influence[:, 0] * slope)
            estimates["error_rate"] = replace(rate, low=max(rate.low, 0), high=min(rate.high, 0.5))
            mixture = _with_rules(mixture, self.model, np.array(rules)[order])
            mixture = replace(
                mixture,
                error_rate=estimate_of(estimates["error_rate"]),
                is_exhaustive=found.is_exhaustive,
            )
        return Typed(mixture, chances, estimates)

    def _clustered(self, value: float, influence: Array) -> Clustered:
        return Clustered.of(float(value), influence, self.person, self.confidence)

    def _numbers(
        self, found: Types, k: int, is_free: bool
    ) -> tuple[Estimate | None, Estimate | None, Estimate | None]:
        """Type k's two weights and its sigma."""
        (prior, signal), sigma = found.weights[k].tolist(), float(found.noise[k])
        if isinstance(self.model, SignTypes):
            shown = self.varies | (not is_free)
            return (
                Estimate(prior) if shown[0] else None,
                Estimate(signal) if shown[1] else None,
                None,
            )

        def number(value: float, error: float) -> Estimate | None:
            if not found.maximum.shares[k] or math.isnan(value):
                return None
            if sigma < _NO_NOISE:
                return Estimate(value)
            return Estimate(value, known(error)) if error <= MOST_ERROR[BELIEFS] else None

        noise = number(sigma, found.errors[k, 2])
        if not is_free:
            return Estimate(prior), Estimate(signal), noise
        return number(prior, found.errors[k, 0]), number(signal, found.errors[k, 1]), noise


def _with_rules(mixture: Mixture, model: SignTypes, rules: Array) -> Mixture:
    """Adds who is nearest to each rule, where a draw goes to the commoner type, and its ratios."""
    errors = model.wrong[:, rules] + model.tossed[:, rules] / 2
    shares = np.array([each.share.estimate for each in mixture.types])
    nearest = np.bincount((errors - shares / 4).argmin(axis=1), minlength=len(rules)).tolist()
    types = []
    for each, count, (start, end) in zip(mixture.types, nearest, model.arcs[rules], strict=True):
        has_ratios = start > 1e-6 and end < math.pi - 1e-6  # the signal's weight stays positive
        ratios = (
            (round(1 / math.tan(end), 9), round(1 / math.tan(start), 9)) if has_ratios else None
        )
        types.append(replace(each, nearest=count, ratio_range=ratios))
    return replace(mixture, types=tuple(types), errors=float(errors.min(axis=1).sum()))
