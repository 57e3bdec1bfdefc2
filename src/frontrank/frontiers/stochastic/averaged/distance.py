"""Turn a table into a `Sample`, as an output or an input distance function.

In output orientation, the log of the outputs' index lies below a frontier that rises in the inputs.
In input orientation, the log of the inputs' index lies above one that rises in the outputs. With
the sign of every logarithm turned, the second is the first, so the same forms and laws serve both.
"""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.frontiers.stochastic.averaged.circumstances import Circumstances
from frontrank.frontiers.stochastic.averaged.mix import Mix
from frontrank.frontiers.stochastic.averaged.sample import Sample
from frontrank.frontiers.stochastic.averaged.scales import LogScale

# A bad output's intensity moves the frontier only if its slope is so many standard errors above 0.
BAD_EVIDENCE = 1.0
ROWS_PER_SQUARE = 6


@dataclass(frozen=True, eq=False)
class Distance:
    """The *drivers* are the side in which the frontier rises, and the *bounded* amounts the other.

    `sign` is 1 if outputs are bounded, and −1 if inputs are. A step of 1 in the sample's target is
    one of `sign` × `spread` in the log of the bounded index, so a gap g is an efficiency of
    exp(−`spread` × g). `blocks` finds "context", "groups", "time", "bad" and "mix" among the
    sample's shifts. `traded` marks the bad outputs that are among those.
    """

    sample: Sample
    sign: int
    spread: float
    driver_scales: list[LogScale]
    bounded_scale: LogScale
    blocks: dict[str, slice]
    mix: Mix | None = None
    traded: list[bool] = field(default_factory=list)

    @classmethod
    def of(
        cls,
        inputs: Floats,
        outputs: Floats,
        orientation: str,
        bad: Floats | None = None,
        circumstances: Circumstances | None = None,
    ) -> Self:
        """Arrays are (rows, columns), and every column varies."""
        sign = 1 if orientation == "output" else -1
        (drivers, bounded), rows = (inputs, outputs)[::sign], len(inputs)
        circumstances = circumstances or Circumstances()
        scales = [LogScale.of(column) for column in drivers.T]
        logs = sign * np.column_stack([*map(LogScale.to_logs, scales, drivers.T)])
        shifts = circumstances.shifts(rows)
        basis = _rough_basis(logs, np.hstack([*shifts.values()]))

        mix, amount = None, bounded[:, 0]
        if bounded.shape[1] > 1:
            # Outputs usually add up, and inputs multiply.
            mix = Mix.learnt(bounded, basis, float(sign > 0), len(circumstances.units or amount))
            amount = np.exp(mix.index)
        bounded_scale, index, spread = _in_logs(amount, sign)
        mix_terms = logs[:, :0] if mix is None else sign * mix.terms / spread

        intensity = logs[:, :0] if bad is None else _intensity(bad, outputs)
        traded = _are_traded(intensity, index, np.hstack([basis, mix_terms]))
        shifts |= {"bad": intensity[:, traded], "mix": mix_terms}
        ends = np.cumsum([each.shape[1] for each in shifts.values()])
        blocks = dict(zip(shifts, map(slice, [0, *ends], ends), strict=False))
        columns = np.hstack([*shifts.values()]), circumstances.spreads(rows)
        centred = (each - each.mean(axis=0) for each in columns)
        sample = Sample(index / spread, logs, next(centred), next(centred), circumstances.units)
        return cls(sample, sign, spread, scales, bounded_scale, blocks, mix, traded)

    def bounding(self, amount: Floats) -> Self:
        """With another amount in place of its only bounded one. All other columns are shared."""
        scale, index, spread = _in_logs(amount, self.sign)
        sample = replace(self.sample, target=index / spread)
        return replace(self, sample=sample, spread=spread, bounded_scale=scale)

    def bounded_at(self, target: Floats) -> Floats:
        """The amount, or the index of several, in the table's own units."""
        return self.bounded_scale.from_logs(self.sign * self.spread * target)

    def driver_at(self, column: int, logs: Floats) -> Floats:
        return self.driver_scales[column].from_logs(self.sign * logs)


def _in_logs(amount: Floats, sign: int) -> tuple[LogScale, Floats, float]:
    """Its scale, its signed logs and their spread."""
    scale = LogScale.of(amount)
    index = sign * scale.to_logs(amount)
    return scale, index, max(float(index.std()), 1e-12)


def _rough_basis(logs: Floats, shifts: Floats) -> Floats:
    """Straight terms, and as many squares as the rows can bear."""
    squares = logs**2 if len(logs) >= 2 * ROWS_PER_SQUARE * logs.shape[1] else logs[:, :0]
    return np.column_stack([np.ones(len(logs)), logs, squares, shifts])


def _intensity(bad: Floats, outputs: Floats) -> Floats:
    """The log of each bad output over the good ones. It is part of the mix: weak disposability
    lets a unit shrink both together."""
    goods = (outputs / np.abs(outputs).mean(axis=0)).sum(axis=1)
    logs = np.column_stack([LogScale.of(each).to_logs(each) for each in (goods, *bad.T)])
    return logs[:, 1:] - logs[:, :1]


def _are_traded(intensity: Floats, index: Floats, basis: Floats) -> list[bool]:
    """Whether dirtier units do better, which is all that a frontier can say of them.

    Emissions that merely follow the fuel are high beside the output of any unit that wastes it.
    Such a slope below 0 is inefficiency itself, and would explain it away.
    """
    if not intensity.size:
        return []
    both = np.column_stack([index, intensity])
    rest = both - basis @ np.linalg.lstsq(basis, both)[0]
    pulls = rest[:, 1:] * rest[:, :1]
    return [*(pulls.sum(axis=0) > BAD_EVIDENCE * np.linalg.norm(pulls, axis=0) + 1e-9)]
