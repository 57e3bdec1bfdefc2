"""The forms that a frontier may take, in logs. With coefficients above 0, each rises in all inputs.

A form's first term is the intercept. The others are scaled so that a coefficient is about the
importance that its term adds, which lets one prior serve them all.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from itertools import combinations, pairwise
from typing import Protocol

import numpy as np

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.caching import cached_property
from frontrank.frontiers.stochastic.averaged.projection import Jump
from frontrank.frontiers.stochastic.averaged.scales import mean_gap
from frontrank.frontiers.stochastic.averaged.walks import Walks

# The CES exponents at which two inputs of a bundle complement, and replace, each other.
BUNDLE_EXPONENTS = (-4.0, 3.0)


class Form(Protocol):
    family: Ints  # (terms,): those of one family share the scale of their prior
    start: Floats  # (terms,): coefficients at which all inputs are about equally important
    uses: Flags  # (terms - 1, inputs): what each term but the intercept depends on

    def designer(self, logs: Floats, shifts: Floats) -> Callable[[Floats], Floats]:
        """Given rows of coefficients, the matrix that turns those and near ones into log output.

        The `shifts` are its last columns.
        """

    def importance(self, coefficients: Floats) -> Floats:
        """Each input's mean part in the change of log output on walks, for each row."""

    def elasticities(self, coefficients: Floats) -> Floats:
        """Each input's mean slope over the units, for each row of coefficients."""


class _SumOfTerms(ABC):
    """A form that is linear in its coefficients."""

    def __init__(self, walks: Walks, owner: Ints, pair_credit: Floats | None = None) -> None:
        """Each of the first terms has one `owner`. Each further one depends on two inputs, and
        `pair_credit` is the importance that it gives to each input."""
        self.walks, inputs = walks, walks.logs.shape[1]
        pair_credit = np.empty((0, inputs)) if pair_credit is None else pair_credit
        terms, pairs = self._terms(walks.logs), len(pair_credit)
        self.centre, self.spread = terms.mean(axis=0), mean_gap(terms)
        # Two inputs that are never used together have a product that is 0 throughout.
        self.spread[self.spread < 1e-12] = np.inf
        self.family = np.r_[-1, owner, inputs + np.arange(pairs)]
        equal_parts = 1 / (inputs * np.bincount(owner)[owner])
        self.start = np.r_[1.0, equal_parts, np.full(pairs, 1 / max(pairs, 1))]
        self.credit = np.vstack(
            [np.eye(inputs)[owner], pair_credit / self.spread[len(owner) :, None]]
        )
        self.uses = self.credit > 0

    @abstractmethod
    def _terms(self, logs: Floats) -> Floats:
        """From (rows, inputs) to (rows, terms - 1), neither centred nor scaled."""

    def designer(self, logs: Floats, shifts: Floats) -> Callable[[Floats], Floats]:
        terms = (self._terms(logs) - self.centre) / self.spread
        design = np.column_stack([np.ones(len(logs)), terms, shifts])
        return lambda coefficients: design

    def importance(self, coefficients: Floats) -> Floats:
        return np.maximum(coefficients[:, 1:] @ self.credit, 0)

    def elasticities(self, coefficients: Floats) -> Floats:
        return np.maximum(coefficients[:, 1:] @ self._slopes, 0)

    @cached_property
    def _slopes(self) -> Floats:
        return self.walks.mean_slopes(self._terms, self.uses) / self.spread[:, None]


class Ramps(_SumOfTerms):
    """Terms that each rise evenly over one stretch of one input.

    The `bent` inputs are cut at quantiles into `pieces`; the others are straight.
    """

    def __init__(
        self, walks: Walks, bent: Ints | tuple[()] = (), pieces: int = 1, jumps: Sequence[Jump] = ()
    ) -> None:
        knots = walks.knots(pieces).T.tolist()
        stretches = [
            (column, low, high)
            for column, own in enumerate(knots)
            for low, high in pairwise(own[:: 1 if column in bent else pieces])
            if low < high
        ]
        self.column, self.low, self.high = map(np.array, zip(*stretches, *jumps, strict=True))
        super().__init__(walks, self.column)

    def _terms(self, logs: Floats) -> Floats:
        return ramps(logs[:, self.column], self.low, self.high)


class Curves(_SumOfTerms):
    """One term an input: a rising line through `heights` at `knots`, both (points, inputs)."""

    def __init__(self, walks: Walks, knots: Floats, heights: Floats) -> None:
        self.knots, self.heights = knots, heights
        super().__init__(walks, np.arange(knots.shape[1]))

    def _terms(self, logs: Floats) -> Floats:
        return np.array([*map(np.interp, logs.T, self.knots.T, self.heights.T)]).T


class _Pairs(_SumOfTerms):
    """Straight terms, and for each two `crossed` inputs one in which they complement each other
    and one in which they replace each other."""

    def __init__(self, walks: Walks, crossed: Ints) -> None:
        pairs = np.array(list(combinations(crossed, 2)), dtype=np.int64).reshape(-1, 2)
        self.left, self.right = pairs.T
        self.walks, owner = walks, np.eye(walks.logs.shape[1])
        credit = np.zeros((2 * len(pairs), len(owner)))
        for one, other in (self.left, self.right), (self.right, self.left):
            slopes = self._first_slopes(walks.points, one, other)
            moved = (slopes * np.tile(walks.gaps[:, one], 2)).mean(axis=0)
            credit += moved[:, None] * owner[np.tile(one, 2)]
        super().__init__(walks, np.arange(len(owner)), credit)

    @abstractmethod
    def _first_slopes(self, logs: Floats, one: Ints, other: Ints) -> Floats:
        """The slope of each pair's two terms in its input `one`."""


class Products(_Pairs):
    """Each input's elasticity may rise or fall with each other's amount, as in a translog."""

    def _terms(self, logs: Floats) -> Floats:
        straight = ramps(logs, *self.walks.knots(1))
        left, right = straight[:, self.left], straight[:, self.right]
        return np.hstack([straight, left * right, left + right - left * right])

    def _first_slopes(self, logs: Floats, one: Ints, other: Ints) -> Floats:
        low, high = self.walks.knots(1)
        partner = ramps(logs, low, high)[:, other]
        return np.hstack([partner, 1 - partner]) / np.tile((high - low)[one], 2)


class Bundles(_Pairs):
    """Two inputs may act as a CES bundle, as in a nested technology."""

    def _terms(self, logs: Floats) -> Floats:
        left, right = logs[:, self.left], logs[:, self.right]
        bundles = (np.logaddexp(each * left, each * right) / each for each in BUNDLE_EXPONENTS)
        return np.hstack([logs, *bundles])

    def _first_slopes(self, logs: Floats, one: Ints, other: Ints) -> Floats:
        lead = logs[:, one] - logs[:, other]
        return np.hstack([(1 + np.tanh(each * lead / 2)) / 2 for each in BUNDLE_EXPONENTS])


class Ces:
    """log y = c + (r / ρ) log Σ πⱼ xⱼ^ρ, where r = Σ aⱼ is the returns to scale.

    The weights π ∝ aᵏ sum to 1. Near a bottleneck they differ by orders of magnitude, and a `power`
    k above 1 keeps the coefficients a near enough to normal. The form is homogeneous of degree 1 in
    a, so it equals its gradient times a.
    """

    def __init__(self, walks: Walks, exponent: float, power: float = 1.0) -> None:
        inputs = walks.logs.shape[1]
        self.walks, self.exponent, self.power, self.spread = walks, exponent, power, walks.mean_gaps
        self.family, self.uses = np.arange(-1, inputs), np.eye(inputs, dtype=bool)
        self.start = np.r_[1.0, np.full(inputs, 1 / inputs)]
        self.on_the_way = self._powers(walks.points)
        self.moved = self.on_the_way * walks.gaps / len(walks.gaps)

    def designer(self, logs: Floats, shifts: Floats) -> Callable[[Floats], Floats]:
        powers, terms = self._powers(logs), len(self.family)
        scale = 1 / (self.exponent * self.spread)

        def design_at(coefficients: Floats) -> Floats:
            parts, weights = self._parts_and_weights(coefficients)
            level = (weights @ powers.T)[:, :, None]
            design = np.ones((len(parts), len(logs), terms + shifts.shape[1]))
            tilt = (powers / level - 1) * (self.power * weights / parts)[:, None]
            design[:, :, 1:terms], design[:, :, terms:] = (tilt + np.log(level)) * scale, shifts
            return design

        return design_at

    def importance(self, coefficients: Floats) -> Floats:
        return self._slopes(coefficients, self.on_the_way, self.moved)

    def elasticities(self, coefficients: Floats) -> Floats:
        powers = self._powers(self.walks.typical)
        return self._slopes(coefficients, powers, powers / len(powers))

    def _slopes(self, coefficients: Floats, powers: Floats, counted: Floats) -> Floats:
        weights = self._parts_and_weights(coefficients)[1]
        returns = np.maximum(coefficients[:, 1:], 0) @ (1 / self.spread[:, None])
        return returns * weights * (1 / (weights @ powers.T) @ counted)

    def _powers(self, logs: Floats) -> Floats:
        return np.exp(np.clip(self.exponent * logs, -100, 100))

    def _parts_and_weights(self, coefficients: Floats) -> tuple[Floats, Floats]:
        parts = np.maximum(coefficients[:, 1:], 1e-12) / self.spread
        parts /= parts.sum(axis=1, keepdims=True)
        weights = parts**self.power
        return parts, weights / weights.sum(axis=1, keepdims=True)


def ramps(values: Floats, low: Floats, high: Floats) -> Floats:
    """0 up to `low`, and 1 from `high` on."""
    shares = values - low
    shares /= np.maximum(high - low, 1e-300)
    return shares.clip(0, 1, out=shares)
