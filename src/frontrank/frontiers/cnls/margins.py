"""Finding the tightest of all n² Afriat inequalities, a few units at a time."""

from collections.abc import Iterator

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.frontiers.cnls.vectors import step
from frontrank.solvers.simplex.basis import LINE, aligned
from frontrank.solvers.simplex.lanes import lanes, load, store

EXCHANGES_PER_STEP = 4
PLANES, STRIP = 4, 2 * LINE  # the margins that are summed side by side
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
            at = (strip * width + column) * STRIP
            low, high = load(strips, at), load(strips, at + LINE)
            sums_a = sums_a[0] + low * a[column], sums_a[1] + high * a[column]
            sums_b = sums_b[0] + low * b[column], sums_b[1] + high * b[column]
            sums_c = sums_c[0] + low * c[column], sums_c[1] + high * c[column]
            sums_d = sums_d[0] + low * d[column], sums_d[1] + high * d[column]
        for plane, sums in enumerate((sums_a, sums_b, sums_c, sums_d)):
            store(margins, plane * length + strip * STRIP, sums[0])
            store(margins, plane * length + strip * STRIP + LINE, sums[1])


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
