"""What a LASSO result means, in plain sentences."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from frontrank.core.messages import Caution, listing, phrase
from frontrank.data.dataset import Dataset
from frontrank.variables.lasso.design import Design
from frontrank.variables.lasso.strays import LEAST_GAP

ON_FRONTIER = 1 + 1e-6


def describe(
    design: Design,
    inputs: pd.DataFrame,
    scores: pd.DataFrame,
    steps: pd.DataFrame,
    strength: float | None,
    k: int | None,
) -> list[str]:
    """`strength` is the chosen λ, or None where the data gave no ground for a choice."""
    return [
        *_selection(design.data, inputs, steps, strength, k),
        *set_aside(design),
        *_odd_columns(design),
        *_scores(scores, inputs["selected"].all()),
    ]


def set_aside(design: Design) -> Iterator[str]:
    if count := design.is_aside.sum():
        yield Caution(
            phrase(
                "The LASSO sets aside {some} whose {output} is far above what the others make of "
                "such inputs: {units}. Check {rows} for a typing error. With {adaptive=False}, "
                "every unit counts.",
                some="a unit" if count == 1 else f"{count:,} units",
                units=design.whole.describe_rows(design.is_aside),
                output=design.whole.output_names[0],
                rows="that row" if count == 1 else "those rows",
            )
        )


def _selection(
    data: Dataset, inputs: pd.DataFrame, steps: pd.DataFrame, strength: float | None, k: int | None
) -> Iterator[str]:
    output, (second, largest) = data.output_names[0], np.sort(data.outputs[:, 0])[-2:]
    kept, dropped = inputs["input"][inputs["selected"]], inputs["input"][~inputs["selected"]]
    dropping = f" and drops {listing(dropped)}" if len(dropped) else ""
    yield f"For {output}, the LASSO keeps {listing(kept)}{dropping}."
    if not steps["inputs"].any():
        yield Caution(
            f"The frontier is flat: every unit has enough of each input for the largest {output}. "
            "So all choices of inputs give the same scores, and the LASSO cannot tell them apart. "
            "Check that more of each input should give more output."
        )
    elif strength is None:
        yield Caution(
            "The evidence is too weak to drop any input: a flat frontier, with none, predicted "
            "unseen units as well as a selection did."
            + f" Check the largest {output}, since a value far above the rest can have that effect."
            * bool(largest > LEAST_GAP * second)
        )
    elif (inputs["selected"] != (inputs["weight"] > 0)).any():
        yield f"No λ on the path keeps exactly {k} of the inputs, so their ranks decided."
    elif inputs["rank"][dropped.index].min() < inputs["rank"][kept.index].max():
        yield "Ranks follow the whole path and the selection one point on it; here they differ."
    if strength is not None and "cv_error" in steps:
        yield f"Cross-validation chose λ = {strength:.3g}."


def _odd_columns(design: Design) -> Iterator[str]:
    names = np.array(design.data.input_names, dtype=object)
    sentences = []
    for column in np.unique(design.column_of):
        group = sorted(names[design.column_of == column])
        if column < 0:
            sentences.append(f"Every unit has the same {listing(group)}, which explains nothing.")
        elif len(group) > 1:
            sentences.append(
                f"{listing(group)} are the same column in other units. They count as one input "
                "and share its weight."
            )
    yield from sorted(sentences)


def _scores(scores: pd.DataFrame, all_kept: bool) -> Iterator[str]:
    reduced, full = (
        (scores[name] <= ON_FRONTIER).sum() for name in ("score", "score_with_all_inputs")
    )
    comparison = "" if all_kept else f", against {full:,} with all inputs"
    yield (
        f"With the selected inputs, {reduced:,} of {len(scores):,} units score 1 in "
        f"output-oriented DEA under variable returns{comparison}."
    )
    if len(unscored := scores["unit"][scores["score"].isna()]):
        yield (
            f"A score needs a positive output, so there is none for {listing(unscored)}. "
            "The frontier's output is given for every unit."
        )
