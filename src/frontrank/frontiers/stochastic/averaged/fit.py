"""One form of frontier, fitted under one law of error."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.core.caching import cached_property
from frontrank.frontiers.stochastic.averaged.errors import ErrorLaw, Gaps
from frontrank.frontiers.stochastic.averaged.forms import Form
from frontrank.frontiers.stochastic.averaged.sample import Sample

# Before the data is seen, a slope of log scale has a standard deviation of about 0.3.
SPREAD_PRECISION = 10.0


class Candidate(NamedTuple):
    """A form made for one table.

    A `sparse` one learns a prior scale for every term, so that few terms stay in use. Such choices
    from the data flatter the leave-one-out score, and `handicap` takes that gain off again.
    """

    name: str
    form: Form
    sparse: bool = False
    handicap: float = 0.0


@dataclass(frozen=True, eq=False)
class Fit:
    """The posterior mean of the form's coefficients, followed by those of the sample's shifts.

    `gaps` has the rows' own and, in a panel, the units' lasting ones, which add to them.
    `plain_covariance` takes the `spread_slopes` as known, and a unit's rows as independent but for
    its lasting error. `covariance` does neither.
    """

    candidate: Candidate
    law: ErrorLaw
    sample: Sample
    coefficients: Floats
    plain_covariance: Floats
    spread_slopes: Floats
    gaps: list[Gaps]

    @property
    def terms(self) -> int:
        return len(self.candidate.form.family)

    def score(self, repetition: float = 1.0) -> float:
        """How well it predicts rows that are left out, of which `repetition` count as one."""
        rows, *lasting = (gaps.log_density.sum() for gaps in self.gaps)
        return float(rows / repetition + sum(lasting) - self.candidate.handicap)

    def importance(self) -> Floats:
        return self.candidate.form.importance(self.coefficients[None, : self.terms])[0]

    def design(self, logs: Floats, shifts: Floats) -> Floats:
        design = self.candidate.form.designer(logs, shifts)(self.coefficients[None, : self.terms])
        return design.reshape(len(logs), -1)

    def heights(self, logs: Floats) -> Floats:
        """The frontier at each row, with the shifts at their means."""
        return self.design(logs, logs[:, :0]) @ self.coefficients[: self.terms]

    def predict(self, logs: Floats, shifts: Floats) -> tuple[Floats, Floats]:
        """The frontier's mean and variance at each row."""
        design = self.design(logs, shifts)
        return design @ self.coefficients, variances(design, self.covariance)

    def by_row(self, measure: Callable[[Gaps], Floats]) -> Floats:
        """A slope of the log density, such as `Gaps.rise`. A unit's rows add up to its own."""
        rows, units = measure(self.gaps[0]), self.sample.units
        if units is None:
            return rows
        return rows + ((measure(self.gaps[1]) - units.sums(rows)) / units.sizes)[units.codes]

    @cached_property
    def repetition(self) -> float:
        """How many of a unit's rows tell as much about the form as one independent row would."""
        if (units := self.sample.units) is None:
            return 1.0
        pulls = self._designs[0][:, : self.terms] * self.gaps[0].slope[:, None]
        covariance = self.plain_covariance[: self.terms, : self.terms]
        ratio = (
            variances(units.sums(pulls, 0), covariance).sum() / variances(pulls, covariance).sum()
        )
        fitted = min(self.sample.logs.shape[1] / len(units), 0.5)
        return float(np.clip(ratio / (1 - fitted), 1, units.sizes.max()))

    @cached_property
    def spread_covariance(self) -> Floats:
        spreads, units = self._spreads, self.sample.units
        pulls = [
            gaps.widening()[:, None] * each for gaps, each in zip(self.gaps, spreads, strict=True)
        ]
        prior = SPREAD_PRECISION * np.eye(len(self.spread_slopes))
        bread = np.linalg.inv(prior + sum(each.T @ each for each in pulls))
        whole = pulls[0] if units is None else units.sums(pulls[0], 0) + pulls[1]
        return bread @ (prior + whole.T @ whole) @ bread

    @cached_property
    def covariance(self) -> Floats:
        plain = self.plain_covariance
        if not self.spread_slopes.size and self.repetition == 1:
            return plain
        designs = self._designs
        # Smaller gaps at one end of a spread look like a higher frontier there.
        tilt = sum(
            design.T * (gaps.curvature * gaps.mean) @ spreads
            for design, gaps, spreads in zip(designs, self.gaps, self._spreads, strict=True)
        )
        further = tilt @ self.spread_covariance @ np.transpose(tilt)
        if self.repetition > 1:
            further += (self.repetition - 1) * (designs[0].T * self.gaps[0].curvature) @ designs[0]
        return plain + plain @ further @ plain

    def by_level(self, design: Floats) -> list[Floats]:
        """A design for each of `gaps`: the rows' or, in a panel, those within and between units."""
        if (units := self.sample.units) is None:
            return [design]
        weights = self.gaps[0].curvature
        total = units.sums(weights) + self.gaps[1].curvature + 1e-9
        centres = units.sums(weights[:, None] * design, 0) / total[:, None]
        return [design - centres[units.codes], centres]

    @property
    def _designs(self) -> list[Floats]:
        return self.by_level(self.design(self.sample.logs, self.sample.shifts))

    @property
    def _spreads(self) -> list[Floats]:
        spreads, units = self.sample.spreads, self.sample.units
        return [spreads] if units is None else [spreads, units.means(spreads)]


def variances(design: Floats, covariance: Floats) -> Floats:
    return np.maximum(np.vecdot(design @ covariance, design), 1e-14)
