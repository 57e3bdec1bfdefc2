import numpy as np
import pandas as pd

from frontrank.app.grid import Grid
from frontrank.app.views import View
from frontrank.output.document import Table


def test_a_long_and_wide_table_is_sorted_and_searched_whole_but_shown_in_small_pages():
    rows = pd.DataFrame(np.random.default_rng(0).uniform(0.1, 0.9, (6000, 199))).add_prefix("x")
    rows.insert(0, "unit", [f"Farm {number}" for number in range(6000)])
    rows.loc[5000:, "x0"] = 2.0
    grid = Grid.of(Table("targets", rows, ""), ())
    page = grid.page(View(column=1, is_descending=True))
    assert (len(page.rows), page.rows[0][:2]) == (25, ("Farm 5000", "2.000"))
    assert [row[0] for row in grid.page(View("farm 4321")).rows] == ["Farm 4321"]
