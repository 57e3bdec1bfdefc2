"""Find the rows that sum up others. As a unit, one would bend the frontier."""

import re

import numpy as np
import pandas as pd

from frontrank.core.errors import DataError
from frontrank.core.messages import phrase
from frontrank.data.reading.arithmetic import summary_rows
from frontrank.data.reading.cells import cell_text, contains, fits, looks_numeric
from frontrank.data.reading.layout import Table
from frontrank.data.reading.names import row_list, see_also
from frontrank.data.reading.options import Notify

# Words serve where the arithmetic fails: a total may be stale, and a mean weighted.
_WORDS = "(?:grand |sub-?)?total[se]?|sum|average|avg|mean|median"
_SUMMARY = rf"(?i)\W*(?:{_WORDS}|minimum|maximum|(?:std?|standard)\.? ?dev(?:iation)?)\W*"
# "SD" is also a state and "N" a region, so these count only beside another statistic.
_DOUBTFUL = r"(?i)\W*(?:s\.?d|min|max|n|count|range)\W*"


def total_rows(
    table: Table,
    labels: pd.Series,
    periods: pd.Series | None,
    numbers: pd.DataFrame,
    totals: str,
    notify: Notify,
    n_jobs: int | None,
) -> pd.Index:
    """The rows to leave out, after refusing what `totals` does not allow."""
    if totals == "keep":
        return labels.index[:0]
    found, is_doubtful = np.zeros((2, len(labels)), dtype=bool)
    is_suspect = (labels == "").to_numpy(dtype=bool, copy=True)
    first, last = (table.cells.iloc[place].map(cell_text) for place in (0, -1))
    found[-1] = any(re.fullmatch(r"(?i)total", text) for text in last[last != first])
    # The word often stands in the first column, whichever one names the units.
    first_named = next(place for place, title in enumerate(table.header) if title)
    others = (table.text(place) for place in {0, first_named})
    for caption in [labels, *(each for each in others if not each.equals(labels))]:
        is_summary = fits(caption, _SUMMARY)
        if not is_summary.all():  # Or it is a category, as in official statistics' "Sex: Total".
            found |= is_summary
            short = np.flatnonzero(fits(caption, _DOUBTFUL))
            is_doubtful[short[~caption.iloc[short].duplicated(keep=False).to_numpy()]] = True
            is_suspect |= contains(caption, rf"(?i)\b(?:{_WORDS})\b")
    groups = None if periods is None else pd.factorize(periods)[0]
    found = summary_rows(numbers.to_numpy(), found, is_suspect & ~is_suspect.all(), groups, n_jobs)
    # A block of statistics stands or falls as one.
    blocks = np.cumsum(~(found | is_doubtful))
    in_block = np.isin(blocks, blocks[found]) | (np.bincount(blocks, is_doubtful)[blocks] > 1)
    rows = labels.index[found | (is_doubtful & in_block)]
    if len(rows):
        texts = map(cell_text, table.cells.loc[rows[0]])
        shown = next((text for text in texts if text and not looks_numeric(text)), "unnamed")
        if totals == "refuse":
            raise DataError(
                f"Row {rows[0]} ({shown!r}) looks like a total or another statistic, not a unit"
                f"{see_also(rows)}. "
                + phrase(
                    "Delete it, or give {totals='drop'} to leave such rows out, "
                    "or {totals='keep'} if it is a unit."
                )
            )
        notify(f"Left out as totals or other statistics: {row_list(rows)}.")
    return rows
