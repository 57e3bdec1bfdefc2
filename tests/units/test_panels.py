import numpy as np
import pandas as pd
import pytest

import frontrank as fr
from tests.units import oracle


@pytest.fixture(scope="module")
def panel():
    """Unbalanced, in no order, and with progress."""
    rng = np.random.default_rng(0)
    rows = pd.MultiIndex.from_product(
        [list("abcdefghijkl"), [2001, 2002, 2004]], names=["firm", "year"]
    )
    X = pd.DataFrame(rng.lognormal(0, 0.5, (36, 2)), rows, ["staff", "land"])
    y = X.prod(axis=1) ** 0.4 * rng.uniform(0.7, 1, 36) * 1.1 ** (rows.get_level_values(1) - 2000)
    kept = rng.permutation(36)[:33]
    return X.iloc[kept], y.iloc[kept].rename("milk")


@pytest.mark.parametrize("frontier", ["own", "pooled", "sequential"])
@pytest.mark.parametrize("leave_out", [False, True])
def test_each_row_is_scored_against_its_periods(panel, frontier, leave_out):
    found = fr.efficiency(
        *panel, "dea", "crs", "input", leave_out, period="year", frontier=frontier
    )
    X, Y, years = (
        panel[0].to_numpy(),
        panel[1].to_numpy()[:, None],
        panel[0].index.get_level_values(1),
    )
    for row, year in enumerate(years):
        known = {"own": years == year, "pooled": years > 0, "sequential": years <= year}[frontier]
        known[row] = not leave_out
        expected = oracle.score(X[known], Y[known], X[row], Y[row], "crs", "input")
        assert found.table["score"][row] == pytest.approx(expected)
    assert [*found.table.set_index(["unit", "period"]).index] == [*panel[0].index]
    peers = found.details["peers"]
    mixed = (
        panel[0]
        .loc[[*zip(peers["peer"], peers["peer_period"], strict=True)]]
        .mul(peers["weight"].to_numpy(), axis=0)
    )
    targets = mixed.groupby([peers["unit"].to_numpy(), peers["period"].to_numpy()]).sum()
    np.testing.assert_allclose(
        targets.loc[panel[0].index], found.details["targets"][["staff", "land"]]
    )
    means = found.table.groupby("period")["score"].mean()
    np.testing.assert_allclose(found.details["periods"]["mean_score"], means)
    assert "panel of 12 units over 3 periods, from 2001 to 2004" in " ".join(found.findings)


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (fr.efficiency, {"scale_efficiency": True, "bootstrap": 50}),
        (fr.efficiency, {"model": "fdh", "orientation": "directional", "direction": "range"}),
        (fr.rank_units, {}),
        (fr.rank_units, {"method": "pca"}),
    ],
)
def test_the_first_period_is_as_if_it_stood_alone(panel, function, options):
    whole = function(*panel, period="year", **options)
    alone = function(*(side.xs(2001, level="year") for side in panel), **options).table
    first = whole.table.query("period == 2001").reset_index(drop=True)
    pd.testing.assert_frame_equal(first[alone.columns], alone)
    assert all(chart().axes for chart in whole.charts().values())


def test_a_reference_panel_is_matched_by_period(panel):
    data = fr.as_dataset(*panel, period="year")
    against_itself = fr.efficiency(data.take([5, 0, 9]), reference=data).table["score"]
    np.testing.assert_allclose(against_itself, fr.efficiency(data).table["score"][[5, 0, 9]])
    with pytest.raises(fr.DataError, match="no rows for 2004"):
        fr.efficiency(data, reference=data.take(data.periods.codes < 2))


def test_a_ranker_without_a_model_of_panels_counts_each_unit_once(panel):
    means = [side.groupby("firm").mean() for side in panel]
    found, expected = fr.rank_inputs(*panel, "ecm", period="year"), fr.rank_inputs(*means, "ecm")
    pd.testing.assert_frame_equal(found.table, expected.table)
    assert len(fr.lasso_path(*panel, period="year", k=1).efficiency) == 12


@pytest.mark.parametrize("in_index", [False, True])
@pytest.mark.parametrize("role", ["period", "group"])
def test_a_reference_pair_has_its_periods_and_groups_where_the_table_has(role, in_index):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"staff": rng.lognormal(size=30), "wave": np.arange(30) % 3})
    X = X.set_index("wave", append=True) if in_index else X
    y = X["staff"].rename("made") ** 0.7 * rng.uniform(0.5, 1, 30) * 1.5 ** (np.arange(30) % 3)
    alone, against = (
        fr.efficiency(X, y, reference=reference, **{role: "wave"}).table["score"]
        for reference in (None, (X, y))
    )
    np.testing.assert_allclose(against, alone)
