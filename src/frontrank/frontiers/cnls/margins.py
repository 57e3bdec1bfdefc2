"""Finding the tightest of all n² Afriat inequalities, a few units at a time."""

from collections.abc import Iterator

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.frontiers.cnls.vectors import step
from frontrank.solvers.simplex.basis import aligned
from frontrank.solvers.simplex.lanes import lanes
from frontrank.solvers.simplex.strips import STRIP, less, load_strip, store_strip

EXCHANGES_PER_STEP = 4
PLANES = 4  # whose margins are summed side by side
UNITS_AT_A_TIME = 64  # whose margins stay in the cache


def margins_in_parts(planes: Floats, points: Floats) -> Iterator[tuple[slice, Floats]]:
    """Some units, and the margins planes[h] · points[:, k] of their rows for every k."""
    for start in range(0, len(planes), UNITS_AT_A_TIME):
        part = slice(start, start + UNITS_AT_A_TIME)
        yield part, planes[part] @ points


def in_strips(points: Floats) -> Floats:
    """From (coordinates, units) to (strips, coordinates, STRIP), for `write_margins`."""
    whole, rest = divmod(points.shape[1], STRIP)
    strips = aligned(whole + bool(rest), len(points), STRIP)
    strips[:whole] = points[:, : whole * STRIP].reshape(len(points), whole, STRIP).swapaxes(0, 1)
    strips[whole:, :, :rest] = points[:, whole * STRIP :]
    return strips


@step
def write_margins(planes: Floats, first: int, strips: Floats, margins: Floats) -> None:
    """`margins` (PLANES, strips · STRIP) gets those of so many planes from the `first`."""
    n_strips, width, _ = strips.shape
    last, length = len(planes) - 1, n_strips * STRIP
    a, b = planes[first], planes[min(first + 1, last)]
    c, d = planes[min(first + 2, last)], planes[min(first + 3, last)]
    for strip in range(n_strips):
        sums_a = sums_b = sums_c = sums_d = lanes(0.0), lanes(0.0)
        for column in range(width):
            entries = load_strip(strips, (strip * width + column) * STRIP)
            sums_a, sums_b = less(sums_a, entries, a[column]), less(sums_b, entries, b[column])
            sums_c, sums_d = less(sums_c, entries, c[column]), less(sums_d, entries, d[column])
        for plane, sums in enumerate((sums_a, sums_b, sums_c, sums_d)):
            store_strip(margins, plane * length + strip * STRIP, sums, -1.0)


@step
def tightest_under(margins: Floats, bound: float) -> int:
    """The place of the least margin, or −1 if it is not under the bound.

    Positive floats sort as their bits do. With the place in the last bits, one vectorised maximum
    finds both.
    """
    key = 0
    for place in range(len(margins)):
        bits = int(np.float64(bound - margins[place]).view(np.int64))
        key = max(key, bits & ~0xFFFF | place)
    return key & 0xFFFF if margins[key & 0xFFFF] < bound else -1
