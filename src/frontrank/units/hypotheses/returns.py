"""`returns_test`: are returns to scale constant?"""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from frontrank.core.arrays import Floats
from frontrank.core.messages import phrase
from frontrank.core.seeds import generator
from frontrank.core.signatures import with_options
from frontrank.data.checking import dataset_for
from frontrank.output.document import Chart, Table
from frontrank.units.hypotheses.methodology import returns_method
from frontrank.units.hypotheses.options import ReturnsOptions
from frontrank.units.hypotheses.tested import Start, Tested, p_value, stated
from frontrank.units.inference.calibration import WORLDS
from frontrank.units.inference.rescoring import Batch, in_batches
from frontrank.units.inference.simulation import Frontiers, Simulation

CITATION = (
    "Simar and Wilson (2002). Non-parametric tests of returns to scale. European Journal "
    "of Operational Research 139, 115-132."
)
HYPOTHESES = ("constant", "non-increasing", "non-decreasing")
ASSUMPTIONS = (
    "The test assumes that the data has no noise, that mixtures of units are attainable, and that "
    "inefficiency does not depend on size. If small or large units are run worse, that too reads "
    "as variable returns."
)


@with_options(ReturnsOptions)
def returns_test(X: Any, y: Any = None, *, options: ReturnsOptions) -> Tested:
    """Test constant returns to scale against variable ones.

    Scores always improve under variable returns. This asks whether they improve by more than they
    do in simulated tables like yours whose returns are constant.

    Parameters
    ----------
    X, y : DataFrame, Series or array
        Inputs and outputs, one row a unit; or a `Dataset` alone.

    Returns
    -------
    Tested
        `table` has hypothesis, statistic, by_chance and p_value, for "constant" returns and then
        for "non-increasing" and "non-decreasing" ones. `details["scores"]` has each unit's.

    Examples
    --------
    >>> states = fr.load_example()
    >>> X, y = states[["employment", "private_capital"]], states["gross_product"]
    >>> fr.returns_test(X, y, bootstrap=200).table["hypothesis"].tolist()
    ['constant', 'non-increasing', 'non-decreasing']
    """
    given = dataset_for(options, X, y)
    start = Start.of(given, options, rts="crs", scale_efficiency=True)
    frontiers, rng = start.frontiers, generator(options.random_state)
    simulation = Simulation(frontiers, np.ones((len(start.data), 1)), rng, options.n_jobs)

    def simulated(batch: Batch) -> Floats:
        return _marks(frontiers, simulation.drawn(batch))

    drawn = in_batches(simulated, options.bootstrap, len(start.data), rng, options.n_jobs, WORLDS)
    marks = np.vstack([_marks(frontiers, start.data.values[None]), *drawn])
    observed, chance = marks[0, : len(HYPOTHESES)], _by_chance(marks)
    table = pd.DataFrame({"hypothesis": HYPOTHESES, "statistic": observed})
    table["by_chance"] = chance.mean(axis=0)
    table["p_value"] = _p_values(observed, chance)
    scores = start.scored.table.drop(columns=["score", "status"])
    return Tested(
        title=f"Test of returns to scale, by DEA, {options.orientation}-oriented",
        table=table,
        findings=[*start.notes, *_findings(table, scores, 1 - options.confidence), ASSUMPTIONS],
        tables=[Table("scores", scores, "Each unit under constant and under variable returns.")],
        settings=start.settings(options),
        citations=[*start.scored.citations, CITATION],
        data=given,
        model=start.scored.scores.model,
        account=returns_method,
        draw=partial(_charts, start, table, chance),
    ).noting(given.notes)


def _marks(frontiers: Frontiers, tables: Floats) -> Floats:
    """(tables, ·): each hypothesis's statistic, then moments of the depths under constant returns.

    A statistic is the mean root of the share of a unit's depth that variable returns take away.
    The root favours a little from many units over much from the few of extreme size.
    """
    falling, rising = (frontiers.depths(tables, rts) for rts in ("drs", "irs"))
    is_known = np.isfinite(falling) & np.isfinite(rising)
    # The hull of constant returns is the union of these two; of variable ones, their overlap.
    depths = [np.maximum(falling, rising), falling, rising, np.minimum(falling, rising)]
    strict, free = np.split(np.where(is_known, depths, 0.0).clip(0.0), [len(HYPOTHESES)])
    is_inside = strict > 0
    shares = np.divide(strict - free, strict, out=np.zeros_like(strict), where=is_inside)
    statistics = np.sqrt(shares).sum(axis=2) / is_inside.sum(axis=2).clip(1)
    moments = [(is_inside[0] * strict[0] ** power).mean(axis=1) for power in (0, 0.5, 1, 2)]
    return np.column_stack([*statistics, *moments])


def _by_chance(marks: Floats) -> Floats:
    """The statistics of all tables but the first, had their moments been the first's.

    The worlds differ in their laws, and would otherwise widen chance by what the table has settled.
    """
    statistics, moments = np.hsplit(marks, [len(HYPOTHESES)])
    slopes = np.linalg.lstsq(moments - moments.mean(axis=0), statistics)[0]
    return (statistics - (moments - moments[0]) @ slopes)[1:].clip(0.0, 1.0)


def _p_values(observed: Floats, chance: Floats) -> Floats:
    """Any of the statistics can refute constant returns, so that test takes the most striking."""
    statistics = np.vstack([observed, chance])
    z_scores = (statistics - statistics.mean(axis=0)) / (statistics.std(axis=0) + 1e-6)
    statistics[:, 0] = z_scores.max(axis=1)
    return np.asarray(p_value((statistics[1:] >= statistics[0] - 1e-9).sum(axis=0), len(chance)))


def _findings(table: pd.DataFrame, scores: pd.DataFrame, level: float) -> list[str]:
    constant, non_increasing, non_decreasing = table["p_value"]
    loss = f"Size costs units {1 - scores['scale_efficiency'].mean():.1%} on average, as DEA has it"
    if constant > level:
        return [
            f"The table does not rule out constant returns to scale ({stated(constant)}). {loss}, "
            + phrase(
                "but chance alone can do that. So {rts='crs'} is tenable, not proven: with few "
                "units or much scatter, the test misses real effects."
            )
        ]
    findings = [f"Returns to scale are not constant ({stated(constant)}). {loss}."]
    rises, falls = non_increasing <= level, non_decreasing <= level
    if rises:
        findings.append(f"Small units are held back by their size ({stated(non_increasing)}).")
    if falls:
        findings.append(f"Large units are held back by their size ({stated(non_decreasing)}).")
    advice = phrase("Score with {rts='vrs'}")
    if rises != falls:
        advice += phrase(", or with {rts=}, which also fits", rts="irs" if rises else "drs")
    return [*findings, advice + "."]


def _charts(start: Start, table: pd.DataFrame, chance: Floats) -> list[Chart]:
    from frontrank.units.hypotheses.charts import against_chance

    caption = (
        "The bars are simulated tables like yours, whose returns to scale are constant. The first "
        "p-value weighs all three panels."
    )
    return [
        Chart("Returns to scale", partial(against_chance, table, chance), caption),
        start.scored.charts()["Scale efficiency"],
    ]
