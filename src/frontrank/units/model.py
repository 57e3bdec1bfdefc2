"""A model is a technology and a measure. Here it is checked against itself and against the data."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from frontrank.core.errors import DataError
from frontrank.core.messages import listing, phrase
from frontrank.data.dataset import Dataset
from frontrank.units.measures.measure import Measure, Yardstick, refuse_negatives
from frontrank.units.measures.radial import Radial
from frontrank.units.options import MEASURES, MODELS, ScoringOptions
from frontrank.units.technologies.hulls import Dea
from frontrank.units.technologies.technology import Technology

MOST_UNITS, MOST_VARIABLES, MOST_GROUPS = 1_000_000, 100, 1000
SUPER_EFFICIENCY = (
    "Andersen and Petersen (1993). A procedure for ranking efficient units in data "
    "envelopment analysis. Management Science 39, 1261-1264."
)
FIXED_COLUMNS = (
    "Banker and Morey (1986). Efficiency analysis for exogenously fixed inputs and "
    "outputs. Operations Research 34, 513-521."
)


@dataclass(frozen=True)
class Model:
    """With `leave_out`, each unit is scored against the others alone: super-efficiency.

    `frontier` says which periods of a panel set the frontier of each. With `by_group`, each group
    has frontiers of its own.
    """

    technology: Technology
    measure: Measure
    leave_out: bool = False
    frontier: str = "own"
    by_group: bool = False

    @classmethod
    def of(cls, options: ScoringOptions) -> Self:
        technology = MODELS[options.model].built(options)
        if options.super_efficiency and technology.is_fitted:
            raise DataError(
                phrase(
                    "{model=} fits one frontier to all units, so none can be left out. "
                    "Use {super_efficiency=True} with {model='dea'} or {model='fdh'}.",
                    model=options.model,
                )
            )
        if options.super_efficiency and options.reference is not None:
            raise DataError(
                phrase(
                    "Units scored against a reference set can already lie beyond its frontier. "
                    "Leave out {super_efficiency=True}."
                )
            )
        if options.measure not in (served := technology.measures or MEASURES):
            raise DataError(
                phrase(
                    "{model=} has no {measure=}. It has the measure{s} {served}; or use "
                    "{model='dea'}.",
                    model=options.model,
                    measure=options.measure,
                    s="s" * (len(served) > 1),
                    served=listing(served),
                )
            )
        if options.trend and not technology.is_stochastic:
            raise DataError(
                phrase(
                    "Only a model with noise, such as {model='sfa'}, fits {frontier='shifting'}. "
                    "Use {frontier='own'} or {frontier='sequential'}."
                )
            )
        measure = MEASURES[options.measure].built(options)
        if measure.asks_goals and not (technology.is_plain_hull or technology.is_stochastic):
            raise DataError(
                phrase("{measure=} needs {model='dea'} or {model='fdh'}.", measure=options.measure)
            )
        return cls(technology, measure, options.super_efficiency, options.frontier)

    @classmethod
    def radial_dea(cls, rts: str, orientation: str, leave_out: bool = False) -> Self:
        return cls(Dea(rts), Radial(orientation), leave_out)

    def within_groups(self, reference: Dataset) -> Self:
        """Each group against its own frontier, if there are groups."""
        return (
            self if reference.groups is None else replace(self.anchored(reference), by_group=True)
        )

    def anchored(self, reference: Dataset) -> Self:
        """With one yardstick for all frontiers, so that scores against several can be compared."""
        return replace(self, measure=replace(self.measure, yardstick=Yardstick(reference.usage)))

    @property
    def has_weight_limits(self) -> bool:
        return bool(getattr(self.measure, "weight_limits", None))

    @property
    def is_radial(self) -> bool:
        return isinstance(self.measure, Radial)

    @property
    def is_plain(self) -> bool:
        """Whether scores are quick to find, and turn into efficiency from 0 to 1."""
        return self.is_radial and not self.technology.is_fitted and not self.leave_out

    def check(self, data: Dataset, reference: Dataset | None = None) -> None:
        if data.prices and not self.measure.takes_prices:
            raise DataError(
                phrase(
                    "Prices count only under {measure='cost'}, {measure='revenue'} or "
                    "{measure='profit'}. Choose one, or leave them out."
                )
            )
        self._check_units(data)
        self.measure.check_scored(data, self.technology)
        if reference is not None:
            self._check_units(reference)
        if data.groups is not None:
            check_groups(data, reference)

    def _check_units(self, data: Dataset) -> None:
        require_size(data)
        if data.bad and not self.technology.is_plain_hull:
            raise DataError(
                phrase(
                    "{model=} has no place for bad outputs. Use {model='dea'} or {model='fdh'}, "
                    "or list them among the inputs.",
                    model=self.technology.name,
                )
            )
        self.technology.check(data)
        self.measure.check(data)
        refuse_negatives(*self.technology.unscalable(data))
        is_endless = self.measure.asks_goals and self.technology.rts in ("crs", "irs")
        if is_endless and (rows := data.makes_from_nothing).any():
            raise DataError(
                f"Output is made from no input at all by {data.describe_rows(rows)}, and "
                + phrase(
                    "{rts=} scales that up without limit. Check that the zeros are not gaps, or "
                    "use {rts='vrs'}.",
                    rts=self.technology.rts,
                )
            )

    def describe(self, data: Dataset) -> str:
        limits = ", with weight limits" * self.has_weight_limits
        return f"{self.technology.describe()}, {self.measure.wording(data).name}{limits}"

    def settings(self, data: Dataset) -> dict[str, Any]:
        technology, measure = self.technology, self.measure
        settings = {"model": technology.name, "rts": technology.rts}
        settings |= {"measure": _name_of(measure), "orientation": measure.orientation}
        roles: dict[str, Any] = {"fixed": [*data.fixed]} if data.fixed else {}
        if data.bad:
            roles["bad"] = [*data.bad]
        if data.periods is not None:
            roles["frontier"] = self.frontier
        return {
            **settings,
            "super_efficiency": self.leave_out,
            **measure.settings(),
            **technology.settings(),
            **roles,
        }

    def citations(self, data: Dataset) -> list[str]:
        further = [SUPER_EFFICIENCY] * self.leave_out + [FIXED_COLUMNS] * bool(data.fixed)
        return [*self.technology.citations(), *self.measure.citations(data), *further]


def _name_of(measure: Measure) -> str:
    return type(measure).__name__.lower()


def check_groups(data: Dataset, reference: Dataset | None) -> None:
    if reference is not None and reference.groups is None:
        raise DataError(
            "Each group is scored against its own frontier, and the reference set has no groups. "
            "Give it the same group column."
        )
    known = data if reference is None else reference
    count = 0 if known.groups is None else len(np.unique(known.groups.codes))
    if count > min(MOST_GROUPS, len(known) / 2):
        raise DataError(
            f"There are {count:,} groups among {len(known):,} rows, and each needs a frontier of "
            f"its own. Give a column with at most {MOST_GROUPS:,} groups, of several units each."
        )


def require_size(data: Dataset) -> None:
    if len(data) > MOST_UNITS or len(data.variable_names) > MOST_VARIABLES:
        raise DataError(
            f"The table has {len(data):,} units and {len(data.variable_names):,} inputs and "
            f"outputs; the limits are {MOST_UNITS:,} and {MOST_VARIABLES}. Check that each row is "
            "a unit, or use fewer."
        )
