"""Add up the weights of the cells at or below a point, through the diagram of merged cells."""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.svf.bits import ONE
from frontrank.frontiers.svf.compiling import kernel, step, whole
from frontrank.frontiers.svf.factor import aligned_rows
from frontrank.frontiers.svf.grid import Grid, distinct_cells
from frontrank.frontiers.svf.merging import FIRST, LAST, SOURCE, TARGET, Diagram
from frontrank.solvers.simplex.basis import LINE
from frontrank.solvers.simplex.lanes import if_above, lanes, load, store


class Weights(NamedTuple):
    """The positive entries of a matrix (rows, sets), which are few."""

    places: Ints  # flat, row by row
    values: Floats
    n_rows: int


def positive_part(matrix: Floats) -> Weights:
    places = np.flatnonzero(matrix > 0)
    return Weights(places, matrix.take(places), len(matrix))


def sum_below(grid: Grid, diagram: Diagram, weights: Weights, points: Floats) -> Floats:
    """The sum of the `weights` up to each of `points` (points, inputs). Returns (rows, points)."""
    return weigh_points(grid, diagram, weights, np.array(points, float, order="C"))


@kernel
def weigh_points(grid: Grid, diagram: Diagram, weights: Weights, points: Floats) -> Floats:
    """The points' cells go through the diagram a line at a time."""
    (cells, which), n_sets = distinct_cells(grid, points), len(diagram.multiplicity)
    by_cell, knots = (
        aligned_rows(weights.n_rows, len(cells)),
        aligned_rows(cells.shape[1], whole(LINE)),
    )
    counts = aligned_rows(whole(2), LINE * n_sets)
    for first in range(0, len(cells), LINE):
        for axis in range(len(knots)):
            for lane in range(min(LINE, len(cells) - first)):
                knots[axis, lane] = cells[first + lane, axis]
        _count_below(diagram, knots, counts)
        _weigh(weights, n_sets, counts[len(knots) % 2], by_cell, first)
    sums = np.zeros((weights.n_rows, len(points)))
    for row in range(weights.n_rows):
        for point, cell in enumerate(which):
            sums[row, point] = by_cell[row, cell]
    return sums


@step
def _count_below(diagram: Diagram, knots: Floats, counts: Floats) -> None:
    """For each set, a line: how many of its grid cells lie at or below `knots` (inputs, LINE).

    Input k takes these from row k % 2 of `counts` to the other.
    """
    edges, edge_start, multiplicity = diagram
    store(counts[0], LINE, lanes(1.0))
    for axis in range(len(knots)):
        before, after = counts[axis % 2], counts[1 - axis % 2]
        # Every set known after this input is a source of the next, in rising order.
        is_last, top = axis == len(knots) - 1, load(knots[axis], 0)
        for each in range(
            len(multiplicity) if is_last else edges[edge_start[axis + 2] - 1, SOURCE] + 1
        ):
            store(after, LINE * each, lanes(0.0))
        for edge in range(np.uint64(edge_start[axis]), np.uint64(edge_start[axis + 1])):
            source, target = LINE * edges[edge, SOURCE], LINE * edges[edge, TARGET]
            first, last = edges[edge, FIRST] - 1.0, float(edges[edge, LAST])
            width = if_above(top, first, top - first) - if_above(top, last, top - last)
            store(after, target, load(after, target) + load(before, source) * width)


@step
def _weigh(weights: Weights, n_sets: int, counts: Floats, sums: Floats, first: int) -> None:
    """Store a line in each row of `sums`: the sets' `counts` times their `weights`."""
    (places, values, n_rows), entry = weights, np.uint64(0)
    for row in range(n_rows):
        total, start = lanes(0.0), row * n_sets
        while entry < np.uint64(len(places)) and places[entry] < start + n_sets:
            total = total + values[entry] * load(counts, LINE * (places[entry] - start))
            entry += ONE
        store(sums[row], first, total)
