"""The data as the LASSO sees it: standardised, each distinct column once, in its own order."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.errors import DataError
from frontrank.core.messages import listing, phrase
from frontrank.data.dataset import Dataset
from frontrank.data.shapes import distinct_columns, standardised
from frontrank.frontiers.cnls.model import falling_output
from frontrank.variables.lasso.giants import standardised_inputs
from frontrank.variables.lasso.strays import is_stray

MOST_INPUTS = 100
MOST_UNITS = {"group": 20_000, "l1": 1_000}
MOST_CELLS = {"group": 200_000, "l1": 20_000}


@dataclass(frozen=True, eq=False)
class Design:
    """`data` has the units of `whole` that are not set aside.

    `column_of` gives each of its inputs a column, or −1 if it is constant.
    """

    whole: Dataset
    is_aside: Flags
    data: Dataset
    inputs: Floats
    output: Floats
    column_of: Ints
    input_spread: Floats

    @classmethod
    def of(cls, whole: Dataset, penalty: str, without_strays: bool = False) -> Self:
        _check_shape(whole, penalty)
        is_aside = is_stray(whole) if without_strays else np.zeros(len(whole), dtype=bool)
        data = whole.take(~is_aside)
        inputs, input_spread = standardised_inputs(data.inputs, data.outputs[:, 0])
        output, output_spread = standardised(data.outputs)
        if not output_spread[0]:
            raise DataError(
                f"Every unit has the same {data.output_names[0]}, so no input can explain it. "
                "Choose an output that varies."
            )
        if not input_spread.any():
            raise DataError(
                f"Every unit has the same {listing(data.input_names)}. Add an input that varies."
            )
        # The columns' order settles ties between hyperplanes, so the rows' order must not set it.
        column_of = distinct_columns(data.inputs[falling_output(inputs, output[:, 0])])
        numbers, first = np.unique(column_of, return_index=True)
        distinct = np.ascontiguousarray(inputs[:, first[numbers >= 0]])
        return cls(whole, is_aside, data, distinct, output[:, 0].copy(), column_of, input_spread)

    def by_input(self, values: Floats) -> Floats:
        """Spread values by column (the last axis) over the data's inputs; copies share theirs."""
        copies = (self.column_of[:, None] == self.column_of).sum(axis=1)
        return np.where(self.column_of >= 0, values[..., self.column_of] / copies, 0.0)


def _check_shape(data: Dataset, penalty: str) -> None:
    if len(data.output_names) > 1:
        raise DataError(
            f"The LASSO explains one output, and there are {len(data.output_names)}: "
            f"{listing(data.output_names)}. Choose one, or rank the inputs "
            f"with a method that takes "
            + phrase("several: {method='consensus'}, {method='ecm'} or {method='regression-test'}.")
        )
    units, width = data.inputs.shape
    if units > MOST_UNITS[penalty] or width > MOST_INPUTS or units * width > MOST_CELLS[penalty]:
        larger = phrase(
            "{penalty='group'}" if penalty == "l1" else "ranking with {method='consensus'}"
        )
        raise DataError(
            f"The table has {units:,} units and {width:,} inputs. The {penalty} penalty takes up "
            f"to {MOST_UNITS[penalty]:,} units, {MOST_INPUTS} inputs and {MOST_CELLS[penalty]:,} "
            f"units × inputs. Use fewer, or try " + larger + "."
        )
