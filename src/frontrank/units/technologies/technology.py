"""What a technology offers, and the frontier that it spans."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.data.dataset import Dataset
from frontrank.frontiers.hulls.program import Goal, Hull, Rays, radial_rays, usage
from frontrank.frontiers.hulls.projection import Projection
from frontrank.solvers.simplex.pivoting import OPTIMAL
from frontrank.units.addition import Addition
from frontrank.units.options import SCALE_WORDS

if TYPE_CHECKING:
    from frontrank.frontiers.stochastic.belief import Belief


class Estimates(NamedTuple):
    """What a frontier with noise makes of some rows. Each array is (rows,)."""

    efficiency: Floats  # from 0 to 1, in both orientations
    columns: Mapping[str, Floats]  # of the table of residuals, with `residual` and `inefficiency`
    belief: Callable[[], "Belief"]  # in each row's u, worked out only for intervals
    link: Callable[[Floats], Floats] | None = None  # from u to efficiency, if not exp(−u)


@dataclass(frozen=True, eq=False)
class Frontier:
    """A technology, and the points that span it."""

    technology: "Technology"
    points: Dataset

    def estimates(self, data: Dataset, places: Ints | None) -> Estimates | None:
        """A frontier with noise scores rows itself; any other leaves that to the measure.

        `places` has each row's position among the points, if the rows are among them.
        """
        return None

    def most_output(self, inputs: Floats, output: int = 0, n_jobs: int | None = 1) -> Floats:
        """The most of one output that each row of `inputs` allows, or NaN."""
        made = self.points.outputs[:, [output]]
        typical = np.abs(made).mean() or 1.0
        rays = radial_rays(inputs, np.full((len(inputs), 1), typical), "output")
        hull = Hull(usage(self.points.inputs, made))
        found = self.technology.follow(rays, hull, None, False, n_jobs)
        return np.where(found.status == OPTIMAL, found.steps * typical, np.nan)


# Which rows lie on or beyond a frontier, by the model's measure; the number is that of threads.
Reaches = Callable[[Dataset, Frontier, int | None], Flags]


class Span(NamedTuple):
    """Some rows of the scored data, and the frontier that they share."""

    rows: Ints
    data: Dataset  # those rows
    frontier: Frontier
    known: Ints  # the rows of the reference set behind the frontier
    estimates: Estimates | None = None


def gathered(spans: Sequence[Span], parts: Sequence[Any]) -> Any:
    """One array in the order of the data, from one for each span; None from Nones."""
    if parts[0] is None:
        return None
    shape = sum(len(span.rows) for span in spans), *parts[0].shape[1:]
    whole = np.empty(shape, np.result_type(*{part.dtype for part in parts}))
    for span, part in zip(spans, parts, strict=True):
        whole[span.rows] = part
    return whole


@dataclass(frozen=True)
class Technology(ABC):
    """Its fields are the options that its line in `MODELS` names."""

    rts: str = "vrs"
    solver: str = "native"

    name: ClassVar[str]
    is_convex: ClassVar[bool]
    # A fitted frontier is spanned by points of its own making, so no unit is a peer.
    is_fitted: ClassVar[bool] = False
    is_stochastic: ClassVar[bool] = False  # its frontiers give `estimates`
    has_slacks: ClassVar[bool] = True
    takes_context: ClassVar[bool] = False
    measures: ClassVar[tuple[str, ...] | None] = None  # those that it serves, if not all

    def span(
        self, reference: Dataset, rng: np.random.Generator | None, n_jobs: int | None
    ) -> Frontier:
        return Frontier(self, reference)

    @abstractmethod
    def follow(
        self,
        asked: Rays | Goal,
        hull: Hull,
        left_out: Ints | None,
        details: bool,
        n_jobs: int | None,
    ) -> Projection:
        """Where each ray leaves the technology, or each goal's best point in it.

        With `details`, the peers leave the most slack.
        """

    @property
    def is_plain_hull(self) -> bool:
        """Whether the units themselves span it, so that it serves every measure and role."""
        return self.name in ("dea", "fdh")

    def check(self, data: Dataset) -> None:  # noqa: B027
        """Refuse data on which this technology has no meaning."""

    def unscalable(self, data: Dataset) -> tuple[str, str]:
        """The cells whose sign this technology cannot take, if any, and under what."""
        negative = (data.usage < 0) & ~data.is_output
        cells = data.describe_cells(negative, data.variable_names) if self.rts != "vrs" else ""
        return cells, f"{SCALE_WORDS[self.rts]} returns to scale"

    def addition(self, spans: Sequence[Span], reaches: Reaches, n_jobs: int | None) -> Addition:
        """What there is to say of the frontiers, and of where the units stand to them."""
        return Addition()

    def describe(self) -> str:
        return self.name.upper()

    def settings(self) -> dict[str, Any]:
        return {}

    def citations(self) -> list[str]:
        return []
