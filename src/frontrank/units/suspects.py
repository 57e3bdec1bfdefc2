"""Name the units that look like mistakes in the data, and score the others without them."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from frontrank.core.arrays import Ints
from frontrank.core.errors import DataError, SolverError
from frontrank.core.messages import Caution, listing
from frontrank.core.seeds import generator
from frontrank.data.dataset import Dataset
from frontrank.units.addition import Addition
from frontrank.units.findings import finite
from frontrank.units.influence import NOTICEABLE, Suspect
from frontrank.units.options import ScoringOptions
from frontrank.units.scoring import Scores, score

COLUMN = "score_without_suspects"
# A cell that is closer than this to its prediction explains nothing.
TELLING_FACTOR = 2
MOST_DESCRIBED = 3


def without_suspects(
    data: Dataset, scores: Scores, suspects: list[Suspect], options: ScoringOptions
) -> Addition:
    if not suspects:
        return Addition()
    reference = scores.reference
    rescore = partial(score, rng=generator(options.random_state), n_jobs=options.n_jobs)
    others = np.delete(np.arange(len(reference)), [each.row for each in suspects])
    is_noisy = scores.model.technology.is_stochastic
    if is_noisy and _are_harmless(reference, others, partial(rescore, model=scores.model)):
        return Addition()
    without = pd.Series(np.nan, range(len(data)))
    try:
        if reference is data:
            without[others] = rescore(data.take(others), scores.model).values
        else:
            without[:] = rescore(data, scores.model, reference.take(others)).values
    except DataError:  # Too few units are left to fit a frontier to.
        return Addition(findings=[Caution(describe_suspects(reference, suspects))])
    both = pd.DataFrame({"with": finite(pd.Series(scores.values)), "without": finite(without)})
    before, after = both.mean()
    if is_noisy and np.log(both["with"] / both["without"]).abs().mean() < NOTICEABLE:
        return Addition()
    them = "it" if len(suspects) == 1 else "them"
    effect = f" The mean score is {before:.2f}, and {after:.2f} without {them}: see"
    if np.isnan(before + after):
        effect = f" For the scores without {them}, see"
    finding = Caution(describe_suspects(reference, suspects), f"{effect} the column {COLUMN}.")
    return Addition({COLUMN: without.to_numpy()}, [finding])


def _are_harmless(data: Dataset, others: Ints, rescore: Callable[[Dataset], Scores]) -> bool:
    """Rows that hardly move a fit to a sample of a long table move the whole one still less."""
    from frontrank.frontiers.stochastic.rows import pilot_sample  # Plain DEA loads none of that.

    order = data.canonical_rows()
    units = pd.factorize(data.units[order])[0]
    if (is_kept := pilot_sample(len(data), units)) is None:
        return False
    is_suspect = ~np.isin(order, others)
    is_kept |= np.isin(units, units[is_suspect])
    try:
        before = rescore(data.take(order[is_kept])).values[~is_suspect[is_kept]]
        after = rescore(data.take(order[is_kept & ~is_suspect])).values
    except (DataError, SolverError):  # The sample may lack what the whole table has.
        return False
    return bool(np.abs(np.log(before / after)).mean() < NOTICEABLE)


def describe_suspects(data: Dataset, suspects: list[Suspect]) -> str:
    values = data.values
    zeros, sentences = np.zeros(values.shape, bool), []
    for each in suspects:
        zeros[each.row, each.column] = (
            values[each.row, each.column] == 0 and data.inputs[each.row].any()
        )
    for name, rows in zip(data.variable_names, zeros.T, strict=True):
        if rows.any():
            sentences.append(
                f"Check {data.describe_rows(rows)}: {name} is 0 there, which moves the scores out "
                "of all proportion, and may stand for a gap."
            )
    others = [each for each in suspects if not zeros[each.row].any()]
    sentences += [_doubt(data, each) for each in others[:MOST_DESCRIBED]]
    if rest := [data.row_names[each.row] for each in others[MOST_DESCRIBED:]]:
        sentences.append(f"Check {listing(rest)} too.")
    return " ".join(sentences)


def _doubt(data: Dataset, suspect: Suspect) -> str:
    row, column, factor = suspect
    name = data.variable_names[column]
    value = data.values[row, column]
    opening = f"Check {data.row_names[row]}: it moves the scores out of all proportion"
    cell = f"its {name} ({value:,.10g})"
    if not data.inputs[row].any():
        return f"{opening}, and all its inputs are 0, which may stand for gaps."
    if (size := max(factor, 1 / factor)) < TELLING_FACTOR:
        return f"{opening}. No single cell explains that; the least usual is {cell}."
    comparison = f"{float(f'{size:.2g}'):,g} times {'higher' if factor > 1 else 'lower'}"
    return f"{opening}, and {cell} is about {comparison} than its other columns suggest."
