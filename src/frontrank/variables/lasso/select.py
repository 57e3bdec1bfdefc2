"""`lasso_path`: follow the path, choose a point on it, and score the units with what is left."""

from typing import Any

import numpy as np

from frontrank.core.arrays import Flags, Floats
from frontrank.core.errors import DataError, require_count
from frontrank.core.kinds import as_list
from frontrank.core.messages import phrase
from frontrank.core.parallel import thread_count
from frontrank.core.seeds import generator
from frontrank.core.signatures import with_options
from frontrank.data.checking import dataset_for
from frontrank.output.document import Table
from frontrank.variables.lasso import tables
from frontrank.variables.lasso.design import Design
from frontrank.variables.lasso.findings import describe
from frontrank.variables.lasso.path import Path, Penalty
from frontrank.variables.lasso.ranker import input_ranks
from frontrank.variables.lasso.result import LassoPath, citations
from frontrank.variables.lasso.validation import cross_validate, simplest_good_step
from frontrank.variables.observations import MIN_UNITS, one_row_a_unit
from frontrank.variables.options import LassoOptions

MOST_LAMBDAS = 500


@with_options(LassoOptions)
def lasso_path(X: Any, y: Any = None, *, options: LassoOptions) -> LassoPath:
    """Select inputs for one output, by a penalty on the frontier's slopes.

    Parameters
    ----------
    X, y : DataFrame, Series or array
        Inputs and the one output, one row a unit; or a `Dataset` alone.

    Returns
    -------
    LassoPath
        `table` has lambda, input, weight and selected, for every λ from the largest down.
        `selected` names the inputs that are kept, and `efficiency` has the units' scores with them.

    Examples
    --------
    >>> states = fr.load_example()
    >>> fr.lasso_path(states[["water", "employment"]], states["gross_product"], k=1).selected
    ['employment']
    """
    penalty, k, cv = options.penalty, options.k, options.cv
    data, notes = one_row_a_unit(dataset_for(options, X, y, MIN_UNITS))
    chosen_penalty = Penalty.chosen(penalty, options.adaptive)
    design = Design.of(data, penalty, without_strays=chosen_penalty.adaptive)
    width = design.inputs.shape[1]
    if k is not None:
        require_count("k, the number of distinct and varying inputs to keep,", k, most=width)
    require_count("cv, the number of folds,", cv, least=2, most=len(data))
    own_strengths = sorted({*map(float, as_list(options.lambdas))}, reverse=True)
    if len(own_strengths) > MOST_LAMBDAS:
        raise DataError(phrase("Give at most {most} {lambdas=...}.", most=MOST_LAMBDAS))
    rng, threads = generator(options.random_state), thread_count(options.n_jobs)

    def start_path() -> tuple[Path, list[float]]:
        path = Path(design.inputs, design.output, chosen_penalty, threads)
        return path, own_strengths or path.grid(options.n_lambdas)

    if k is None and len(own_strengths) != 1:
        path, strengths, held_out = cross_validate(
            design, chosen_penalty, start_path, cv, rng, threads
        )
    else:
        (path, strengths), held_out = start_path(), None
    weights = path.follow(strengths)
    if own_strengths and not weights.any() and path.solver.ceiling():
        raise DataError(
            f"Even λ = {strengths[-1]:g} drops every input. Give smaller lambdas, or leave "
            "them out, and the path finds its own range."
        )
    validation: dict[str, Floats] = {}
    if k is not None:
        strength, kept = _keep(k, path, strengths, weights)
    else:
        step = 0 if weights.any() else None
        if weights.any() and held_out:
            errors, standard_errors = held_out
            validation = {"cv_error": errors, "cv_standard_error": standard_errors}
            step = simplest_good_step(errors, standard_errors, weights.max(axis=1) > 0)
        if (
            step is None
        ):  # Nothing tells the inputs apart, and dropping any would change the scores.
            strength, kept = strengths[-1], np.ones(width, dtype=bool)
        else:
            strength, kept = strengths[step], weights[step] > 0
    is_undecided = k is None and step is None
    planes = tables.hyperplanes(design, path, strength)

    ranks = input_ranks(design, path, weights)
    selected = design.by_input(kept.astype(float)) > 0
    # A search for k inputs may end between two of the grid's values.
    shown = sorted({*strengths, strength}, reverse=True)
    inputs = tables.inputs(design, path, strength, ranks, weights, selected)
    scores = tables.efficiency(design, selected, threads)
    steps = tables.steps(design, path, shown).assign(**validation)
    return LassoPath(
        title=f"LASSO path with the {chosen_penalty}",
        table=tables.weights(design, path, shown, inputs["input"]),
        findings=[
            *describe(design, inputs, scores, steps, None if is_undecided else strength, k),
            *notes,
            *data.notes,
        ],
        tables=[
            Table("inputs", inputs),
            Table("efficiency", scores, "DEA scores with the selected inputs, and with all."),
            Table("path", steps, "The fit at each penalty."),
            Table(
                "hyperplanes",
                planes[[*data.labels(), "intercept", *("slope of " + inputs["input"])]],
                "Each unit's plane on the frontier, in the data's own units.",
                technical=True,
            ),
        ],
        settings={"penalty": penalty, "adaptive": chosen_penalty.adaptive, "lambda": strength}
        | ({"k": k} if k else {"cv": cv, "seed": options.random_state} if validation else {}),
        citations=citations(chosen_penalty),
        data=data,
        selected=inputs["input"][inputs["selected"]].tolist(),
        chosen_lambda=strength,
    )


def _keep(k: int, path: Path, strengths: list[float], weights: Floats) -> tuple[float, Flags]:
    """If no λ keeps exactly k inputs: the k best, and the largest λ that keeps most of them."""
    if strength := path.keeping(k, strengths):
        return strength, path.at(strength).weights > 0
    kept = np.zeros(weights.shape[1], dtype=bool)
    kept[np.lexsort((path.factors, -weights.mean(axis=0)))[:k]] = True
    return strengths[np.argmax((weights[:, kept] > 0).sum(axis=1))], kept
