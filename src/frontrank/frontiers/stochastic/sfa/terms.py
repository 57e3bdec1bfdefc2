"""The regression behind a Cobb-Douglas or translog distance function D.

    −ln D = intercept + Σ firstⱼ lⱼ + ½ Σ secondⱼₖ lⱼ lₖ + shifts,   with lⱼ the log of column j

Homogeneity fixes some sums of coefficients: the scaled columns' at −1, the prices' at 1, and under
constant returns the quantities' at 0. We regress on a basis of the freedom that is left, so that no
column is singled out to divide the others by.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Flags, Floats
from frontrank.core.caching import cached_property
from frontrank.frontiers.stochastic.distance import DistanceColumns

SPARE_ROWS = 6  # that a fit needs, beyond one for each coefficient
MOST_TERMS, MOST_CELLS = 300, 50_000_000


class Linear(NamedTuple):
    """Named quantities that are `offsets` + `weights` · the regression's coefficients."""

    names: Sequence[str]
    offsets: Floats  # (quantities,)
    weights: Floats  # (quantities, regressors)


@dataclass(frozen=True, eq=False)
class Terms:
    """The regressors are 1, the first-order terms, the second-order ones, and the shifts.

    A column's zeros get a shift of their own (Battese 1997), and stand at its geometric mean.
    """

    columns: DistanceColumns
    constant_returns: bool
    is_curved: Flags  # (columns,): those with second-order terms
    has_trend: bool

    @cached_property
    def has_zeros(self) -> Flags:
        return (self.columns.values == 0).any(axis=0)

    @cached_property
    def centres(self) -> Floats:
        return self.columns.logs.sum(axis=0) / (self.columns.values > 0).sum(axis=0).clip(1)

    @cached_property
    def is_used(self) -> Flags:
        """What is the same for all units is part of the intercept."""
        columns = self.columns
        is_used = np.ptp(self.logs(columns), axis=0) > 1e-11
        is_used |= columns.is_scaled
        is_used[columns.is_price] = is_used[columns.is_price].any()
        return is_used | (self.constant_returns & ~columns.is_price)

    @cached_property
    def _sums(self) -> tuple[Floats, Floats]:
        columns = self.columns
        groups = np.array([columns.is_scaled, columns.is_price, ~columns.is_price]) & self.is_used
        holds = groups.any(axis=1) & np.array([True, True, self.constant_returns])
        return groups[holds].astype(float), np.array([-1.0, 1.0, 0.0])[holds]

    @cached_property
    def _known(self) -> Floats:
        """(columns,): first-order coefficients with the right sums."""
        return np.linalg.lstsq(*self._sums)[0].astype(float)

    @cached_property
    def _bases(self) -> tuple[Floats, Floats]:
        """(columns, directions): the changes that keep those sums, for each order of term."""

        def basis(among: Flags) -> Floats:
            rules = np.vstack([self._sums[0], np.eye(len(among))[~among]])
            _, sizes, axes = np.linalg.svd(rules)
            return axes[(sizes > 1e-9).sum() :].T * among[:, None]

        return basis(self.is_used), basis(self.is_used & self.is_curved)

    @property
    def count(self) -> int:
        straight, curved = (basis.shape[1] for basis in self._bases)
        return 1 + straight + curved * (curved + 1) // 2 + len(self._shifts)

    @property
    def is_too_large(self) -> bool:
        return self.count > min(MOST_TERMS, MOST_CELLS // len(self.columns.values))

    @cached_property
    def translog(self) -> "Terms | None":
        """With all second-order terms, unless those are too many."""
        wide = replace(self, is_curved=np.ones_like(self.is_curved))
        return None if wide.is_too_large else wide

    @property
    def _shifts(self) -> list[str]:
        names = zip(self.columns.names, self.has_zeros, strict=True)
        return [f"{name} is 0" for name, has in names if has] + ["trend"] * self.has_trend

    def logs(self, columns: DistanceColumns) -> Floats:
        return (columns.logs - self.centres) * (columns.values > 0)

    def regression(self, columns: DistanceColumns, times: Floats) -> Floats:
        """(1 + count, rows): the response, then the regressors."""
        logs = self.logs(columns).T
        straight, curved = (basis.T @ logs for basis in self._bases)
        products = [each * curved[place:] for place, each in enumerate(curved)]
        shifts = [*(columns.values.T[self.has_zeros] == 0), *[times] * self.has_trend]
        return np.vstack([-self._known @ logs, np.ones(len(times)), straight, *products, *shifts])

    @cached_property
    def first_order(self) -> Linear:
        """The slopes at the columns' geometric means."""
        basis = self._bases[0]
        weights = np.pad(basis, [(0, 0), (1, self.count - 1 - basis.shape[1])])
        return Linear(self.columns.names, self._known, weights)

    @cached_property
    def second_order(self) -> Floats:
        """(columns, columns, regressors): each coefficient's weights."""
        straight, basis = self._bases
        left, right = np.triu_indices(basis.shape[1])
        products = basis[:, None, left] * basis[None, :, right]
        edges = (1 + straight.shape[1], len(self._shifts))
        return np.pad(products + products.transpose(1, 0, 2), [(0, 0), (0, 0), edges])

    @property
    def scale_effects(self) -> Linear:
        """How −ln D and each of its slopes change with size. Constant returns make all 0."""
        names, offsets, weights = self.first_order
        grows = 1.0 * ~self.columns.is_price
        return Linear(
            ["level", *names],
            np.pad([grows @ offsets], (0, len(names))),
            np.vstack([grows @ weights, grows @ self.second_order]),
        )

    def published(self) -> Linear:
        """The coefficients of plain logarithms, as papers print them."""
        names, centres, identity = self.columns.names, self.centres, np.eye(self.count)
        _, offsets, at_means = self.first_order
        bends = np.tensordot(centres, self.second_order, 1)
        rows = [
            ("intercept", -float(centres @ offsets), identity[0] - centres @ (at_means - bends / 2))
        ]
        is_response = self.columns.is_scaled & (self.columns.is_scaled.sum() == 1)
        for place in np.flatnonzero(self.is_used & ~is_response).tolist():
            rows.append((names[place], offsets[place], at_means[place] - bends[place]))
        for left, right in np.argwhere(np.triu(np.abs(self.second_order).max(axis=2) > 1e-9)):
            name = f"½ {names[left]}²" if left == right else f"{names[left]} × {names[right]}"
            rows.append((name, 0.0, self.second_order[left, right]))
        for place, name in enumerate(self._shifts, self.count - len(self._shifts)):
            rows.append((name, 0.0, identity[place]))
        labels, *numbers = zip(*rows, strict=True)
        return Linear(labels, *map(np.array, numbers))
