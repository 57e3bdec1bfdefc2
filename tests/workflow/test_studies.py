import json

import numpy as np
import pandas as pd
import pytest

from frontrank import rank_inputs, read_dataset
from frontrank.studies.framework import frames, job
from frontrank.studies.framework.summary import summarise
from frontrank.studies.ranking import published as paper
from frontrank.studies.ranking.summary import tables
from frontrank.studies.simulation.scenario import Scenario
from frontrank.studies.simulation.simulate import simulate
from frontrank.variables.methods import METHODS, Method
from frontrank.variables.result import Ranking
from tests.workflow.support import STATES, plan, run


def accuracy_of(ranker, results, monkeypatch, **changes):
    monkeypatch.setitem(METHODS, "fdh-pfi", Method(ranker, takes=("procedure",)))
    return tables(run(plan(results, methods=["fdh-pfi"], **changes)))[1].set_index("scenario")


def test_a_ranker_that_knows_the_exponents_is_always_right(tmp_path, monkeypatch):
    def fit_logs(sample, options, rng):
        slopes = np.linalg.lstsq(np.log(sample.inputs), np.log(sample.outputs[:, 0]))[0]
        return Ranking(ranks=np.argsort(np.argsort(-slopes)) + 1, scores=slopes)

    exact = {"n": 20, "inefficiency_scale": 0}
    scenarios = {
        "own": exact | {"weights": [0.1, 0.5, 0.3], "irrelevant": 1},
        "equal": exact | {"weights": [0.4, 0.4, 0.1], "true_order": [["x2", "x1"], "x3"]},
    }
    changes = {"scenarios": scenarios, "only": [8, *scenarios], "replications": 30}
    found = accuracy_of(fit_logs, tmp_path, monkeypatch, **changes)
    assert (found["accuracy"].drop("8") == 1).all()
    # Beside the paper's table, equals count in one order only.
    assert 1 / 3 < found.loc["8", "accuracy"] < 1
    assert found.loc["8", "tie_aware_accuracy"] > 0.9
    assert found["published"].isna().to_dict() == {"8": False, "own": True, "equal": True}


@pytest.mark.parametrize(
    "ranks_from", [lambda names: [1, 1, 1], lambda names: [int(name[1]) for name in names]]
)
def test_neither_ties_nor_names_give_the_true_order_away(tmp_path, monkeypatch, ranks_from):
    def guess(sample, options, rng):
        return Ranking(ranks=np.array(ranks_from(sample.input_names)), scores=np.zeros(3))

    found = accuracy_of(guess, tmp_path, monkeypatch, only=[2], replications=150).iloc[0]
    assert abs(found["accuracy"] - 1 / 3) < 3 * found["standard_error"] < 0.1


def test_the_tables_agree_with_plain_pandas(tmp_path):
    changes = {"scenarios": {3: {"n": 21}}, "only": [3, 4, 8], "replications": 7}
    summary = run(plan(tmp_path, methods=["fdh-pseudosamples"], replications_per_job=3, **changes))
    positions, accuracy, timing, _ = (table.set_index("scenario") for table in tables(summary))
    rows = pd.concat(pd.read_parquet(part.path) for part in summary.parts)
    rows["hit"] = rows["input"] == "x" + rows["position"].astype(str)
    each = rows.groupby(["case", "replication"])[["hit", "method_seconds"]].mean().groupby("case")
    np.testing.assert_allclose(accuracy["accuracy"], each["hit"].mean())
    np.testing.assert_allclose(accuracy["standard_error"], each["hit"].sem())
    np.testing.assert_allclose(timing["mean_seconds"], each["method_seconds"].mean())
    shares = pd.crosstab([rows["case"], rows["input"]], rows["position"], normalize="index")
    np.testing.assert_allclose(positions["share"], shares.to_numpy().ravel())
    # Scenario 3 is no longer the paper's.
    np.testing.assert_allclose(accuracy["published"], [np.nan, 1.34 / 3, 1.60 / 3])


def test_differences_are_paired_by_replication_in_any_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "BATCH", 1)
    for module in (frames, job):
        monkeypatch.setattr(module, "PART_REPLICATIONS", 4)
    sweep = {"weights": [0.3, 0.3, 0.1], "vary": {"n": [8, 12]}}
    methods = ["fdh-pfi", "log-regression"]
    summary = run(plan(tmp_path, methods=methods, scenarios={"s": sweep}, only="s", replications=9))
    assert len(frames.batches(summary.parts)) == 2 * 3
    _, accuracy, _, comparisons = tables(summary)
    rows = summary.read().compute()
    each = rows.pivot_table("correct_with_ties", ["case", "replication"], "method")
    differences = (each["fdh-pfi"] - each["log-regression"]).groupby("case", sort=False)
    ours = comparisons[comparisons["method"] == "fdh-pfi"].set_index("scenario").sort_index()
    np.testing.assert_allclose(ours["difference"], differences.mean())
    np.testing.assert_allclose(ours["standard_error"], differences.sem())
    errors = accuracy.pivot(index="scenario", columns="method", values="standard_error")
    np.testing.assert_allclose(errors, each.groupby("case").sem())
    assert accuracy["n"].tolist() == comparisons["n"].tolist() == [8, 8, 12, 12]


def test_more_inputs_than_the_warm_up_has_units(tmp_path):
    wide = {"n": 60, "weights": [0.5], "irrelevant": 24}
    changes = {"scenarios": {"wide": wide}, "only": "wide", "replications": 1}
    assert run(plan(tmp_path, methods=["regression-test"], **changes)).failures.empty


def test_table_3_as_stored_gives_the_means_that_the_paper_states():
    shares = pd.Series(paper.position_shares())
    np.testing.assert_allclose(shares.groupby(level=[0, 1, 2]).sum(), 1)
    np.testing.assert_allclose(shares.groupby(level=[0, 1, 3]).sum(), 1)
    true = shares[[name == f"x{position}" for _, _, name, position in shares.index]]
    assert (100 * true.groupby(level=1).mean()).round().to_dict() == {
        "svf-pseudosamples": 80,
        "svf-dov": 75,
        "svf-pfi": 74,
        "fdh-pseudosamples": 55,
        "fdh-pfi": 42,
    }


def test_the_grid_and_the_solver_reach_the_svf_methods(tmp_path):
    small = {"methods": ["svf-dov"], "only": [2], "replications": 2}
    grid = {"C": [0.5], "epsilon": [0.25], "d": [3]}
    native = run(plan(tmp_path, **small, grid=grid)).read().compute()
    tuning = json.loads(native["hyperparameters"].iloc[0])[0]
    assert {name: [tuning[name]] for name in grid} == grid
    pytest.importorskip("gurobipy")
    gurobi = run(plan(tmp_path, **small, grid=grid, solver="gurobi")).read().compute()
    assert list(gurobi["rank"]) == list(native["rank"])
    assert list(gurobi["score"]) != list(native["score"])


@pytest.mark.parametrize("study", ["ranking", "own_data"])
def test_studies_follow_the_paper_unless_told_otherwise(tmp_path, study):
    source = {"path": str(STATES), "inputs": ["water", "highways"], "outputs": ["gross_product"]}

    def procedures(**changes):
        changes |= {"methods": ["svf-pfi", "fdh-pfi"], "own_data": {"files": {"states": source}}}
        keywords = [task.settings["keywords"] for task in plan(tmp_path, study, **changes).tasks]
        return {(each["procedure"], "C" in each) for each in keywords}

    assert procedures() == {("published", True), ("published", False)}
    assert procedures(procedure="averaged") == {("averaged", False)}


def scores_of(scenario, seed):
    data = simulate(Scenario.from_config(scenario), np.random.default_rng(seed)).data
    table = rank_inputs(data, method="log-regression").table
    return table.set_index("input")["score"][[*data.input_names]]


@pytest.mark.parametrize("technology", ["ces", "translog", "additive", "leontief"])
def test_a_users_own_scenario(tmp_path, technology):
    scenario = {
        "n": 24,
        "technology": technology,
        "weights": [0.5, 0.3, 0.2],
        "irrelevant": 2,
        "outputs": 2,
        "correlations": [{"input": "x4", "follows": "x1", "rho": 0.5}],
        "noise": 0.05,
        "inefficiency": "gamma",
        "true_order": ["x1", "x2", "x3", ["x4", "x5"]],
    }
    changes = {"scenarios": {"own": scenario}, "only": "own", "replications": 3}
    summary = run(plan(tmp_path, methods=["log-regression"], **changes))
    stored = summary.read(["seed", "score"]).compute()
    for seed, scores in stored.groupby("seed")["score"]:
        np.testing.assert_allclose(scores, scores_of(scenario, seed))
        assert not np.allclose(scores, scores_of(scenario | {"technology": "cobb-douglas"}, seed))
    positions, accuracy, *_ = tables(summary)
    assert len(positions) == 5 * 5
    np.testing.assert_allclose(positions.groupby("position")["share"].sum(), 1)
    hits = positions[positions["is_true"]]
    assert hits["position"].tolist() == [1, 2, 3, 4, 5, 4, 5]
    assert hits["share"].sum() / 5 == pytest.approx(accuracy["accuracy"].item())


def test_a_users_own_file_gives_rank_frequencies(tmp_path):
    path = tmp_path / "my states.csv"
    states = pd.read_csv(STATES).rename(columns={"water": "=1+1"})
    states.to_csv(path, sep=";", decimal=",", index=False)
    inputs = ["=1+1", "highways", "employment"]
    source = {"path": str(path), "id": "state", "inputs": inputs, "outputs": ["gross_product"]}
    own_data = {"files": {"states": source}, "replications": 6, "replications_per_job": 4}
    summary = run(plan(tmp_path, "own_data", methods=["fdh-pfi"], own_data=own_data))
    summarise(summary)

    data = read_dataset(path, inputs, ["gross_product"], id="state")
    seeds = summary.read(["seed"]).compute()["seed"].unique()
    direct = pd.concat(
        rank_inputs(data, method="fdh-pfi", procedure="published", random_state=seed).table
        for seed in seeds
    )
    stored = summary.folder / "summary/rank_frequencies.parquet"
    shares = pd.read_parquet(stored).set_index(["input", "rank"])["share"]
    assert len(shares) == 9
    assert shares[shares > 0].to_dict() == (direct.value_counts(["input", "rank"]) / 6).to_dict()
    assert ",=1+1" not in stored.with_suffix(".csv").read_text()
