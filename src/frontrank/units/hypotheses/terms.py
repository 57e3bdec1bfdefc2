"""The terms that `explain` regresses on, and the table of their estimates."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from frontrank.core.arrays import Flags, Floats
from frontrank.core.errors import DataError
from frontrank.core.messages import phrase
from frontrank.data.dataset import Dataset
from frontrank.units.findings import group_name
from frontrank.units.hypotheses.second_stage import Estimates
from frontrank.units.hypotheses.tested import p_value
from frontrank.units.inference.rescoring import owners_of

MOST_TERMS, UNITS_PER_TERM, REPLICATES_PER_TERM = 50, 3, 10
INTERCEPT, SIGMA, ALL_GROUPS = "(intercept)", "(sigma)", "(all groups)"


class Terms(NamedTuple):
    """Each group but the first is a column of 0 and 1, and these come before the context."""

    names: list[str]
    values: Floats  # (rows, terms)
    groups: list[str]

    @classmethod
    def of(cls, data: Dataset, replicates: int) -> Self:
        if data.groups is None and not data.context:
            raise DataError(
                phrase(
                    "There is nothing to explain the scores by. Name circumstances, as in "
                    "{context='climate'}, or groups, as in {group='region'}."
                )
            )
        present = None if data.groups is None else data.groups.remove_unused_categories()
        groups = [] if present is None else [*map(str, present.categories)]
        if len(groups) == 1:
            raise DataError(f"All units are in {group_name(groups[0])}. Give at least two groups.")
        names = [*(f"group: {name}" for name in groups[1:]), *data.context]
        units = owners_of(data).max() + 1
        if len(names) > min(MOST_TERMS, units // UNITS_PER_TERM - 1):
            raise DataError(
                f"There are {len(names):,} terms for {units:,} units, counting one for each group "
                f"or word but the first. The limit is {MOST_TERMS}, and each needs "
                f"{UNITS_PER_TERM} units, as does the intercept. Use fewer, or merge some."
            )
        if replicates < (least := REPLICATES_PER_TERM * (len(names) + 2)):
            raise DataError(phrase("So many terms need at least {bootstrap=}.", bootstrap=least))
        marks = [] if present is None else [present.codes == k for k in range(1, len(groups))]
        return cls(names, np.column_stack([*marks, *data.context.values()]).astype(float), groups)

    @property
    def is_binary(self) -> Flags:
        return np.asarray(np.isin(self.values, (0, 1)).all(axis=0))

    @property
    def design(self) -> Floats:
        centred = self.values - self.values.mean(axis=0)
        return np.column_stack([np.ones(len(centred)), centred / self.values.std(axis=0)])

    def require_distinct(self, rows: Flags, which: str) -> None:
        if name := self.first_redundant(rows):
            raise DataError(
                f"Among {which}, {name!r} never varies or follows from the terms before it, so its "
                "effect cannot be told. Leave it out."
            )

    def first_redundant(self, rows: Flags) -> str:
        values = self.values[rows]
        if len(values) < len(self.names) + 3:
            return self.names[max(len(values) - 3, 0)]
        spreads = np.ptp(values, axis=0)
        shapes = (values - values.mean(axis=0)) / np.where(spreads > 0, spreads, np.inf)
        is_redundant = np.abs(np.diag(np.linalg.qr(shapes, mode="r"))) < 1e-6
        return self.names[is_redundant.argmax()] if is_redundant.any() else ""

    def in_own_units(self, coefficients: Floats) -> Floats:
        """From those of the design and of the excess over 1: the slopes, the intercept and σ."""
        slopes = coefficients[..., 1:-1] / self.values.std(axis=0)
        intercept = 1 + coefficients[..., 0] - slopes @ self.values.mean(axis=0)
        return np.concatenate([slopes, intercept[..., None], coefficients[..., -1:]], axis=-1)

    def table(self, found: Estimates, confidence: float) -> pd.DataFrame:
        pivots, count = found.effect_draws, len(found.draws)
        beyond = np.minimum((pivots <= 0).sum(axis=0), (pivots >= 0).sum(axis=0))
        # These are the draws at which the p-value crosses its level.
        place = max(int((1 - confidence) / 2 * (count + 1) + 1e-9), 1)
        lower, upper = np.sort(self.in_own_units(found.draws), axis=0)[[place - 1, -place]]
        lower[-1] = max(lower[-1], 0.0)
        table = pd.DataFrame({"term": [*self.names, INTERCEPT, SIGMA]})
        table = table.assign(
            estimate=self.in_own_units(found.coefficients), lower=lower, upper=upper
        )
        table["p_value"] = pd.Series(np.minimum(2 * p_value(beyond, count), 1.0))
        table["effect"] = pd.Series(found.effects / self.values.std(axis=0))
        return table
