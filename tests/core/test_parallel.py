import threading
import time
from copy import deepcopy

import numpy as np
import pandas as pd
import pytest

import frontrank as fr
from frontrank.core import parallel
from frontrank.core.caching import cached_property
from frontrank.core.parallel import report_progress, run_tasks, watching

PATIENCE = 30  # seconds, after which a test that would hang fails


def test_tasks_within_tasks_keep_their_order_and_the_number_of_cores():
    running, counts = set(), []

    def leaf(number):
        running.add(threading.get_ident())
        counts.append(len(running))
        time.sleep(0.001)
        running.remove(threading.get_ident())
        return number

    found = run_tasks(lambda tens: run_tasks(leaf, range(tens, tens + 10), 3), [0, 10, 20, 30], 3)
    assert np.ravel(found).tolist() == [*range(40)]
    assert max(counts) <= 3


def test_a_task_that_waits_for_its_own_tasks_lends_them_its_core():
    both = threading.Barrier(2, timeout=PATIENCE)
    found = run_tasks(lambda count: run_tasks(lambda _: both.wait(), range(count), 2), [0, 2], 2)
    assert sorted(found[1]) == [0, 1]


def test_threads_neither_wait_for_a_cached_property_nor_get_different_objects():
    everyone = threading.Barrier(3, timeout=PATIENCE)

    class Fit:
        @cached_property
        def best(self):
            return [everyone.wait()]

    shared, other = Fit(), Fit()
    first, second, third = run_tasks(lambda fit: fit.best, [shared, shared, other], 3)
    assert first is second is shared.best
    assert third is other.best is not first


def test_only_the_earliest_unfinished_task_is_heard():
    heard, has_tried, first_is_done = [], threading.Event(), threading.Event()

    def first():
        assert has_tried.wait(PATIENCE)
        report_progress("first", 1, 2)

    def second():
        report_progress("too soon", 1, 2)
        has_tried.set()
        assert first_is_done.wait(PATIENCE)
        report_progress("second", 1, 2)

    def watcher(label, done, total):
        heard.append(label)
        if (label, done) == ("both", 1):
            first_is_done.set()

    with watching(watcher):
        run_tasks(lambda step: step(), [first, second], 2, "both")
    assert heard == ["both", "first", "both", "second", "both"]


def test_an_error_stops_long_work_beside_it():
    steps, has_begun = [], threading.Event()

    def fail():
        has_begun.wait(PATIENCE)
        raise fr.DataError("No.")

    def step(number):
        has_begun.set()
        steps.append(time.sleep(0.01))

    with pytest.raises(fr.DataError):
        run_tasks(lambda work: work(), [fail, lambda: run_tasks(step, range(3000), 2, "Long")], 2)
    assert len(steps) < 3000


def test_an_error_that_a_task_catches_stops_nothing_else():
    def guarded(divisor):
        try:
            return run_tasks(lambda number: number // divisor, [2, 4], 2, "Dividing")
        except ZeroDivisionError:
            return None

    assert run_tasks(guarded, [0, 2, 1], 2) == [None, [1, 2], [2, 4]]


@pytest.mark.parametrize(
    ("analysis", "options"),
    [
        (fr.analyse, {"period": "year"}),
        (fr.analyse, {"period": "year", "random_state": np.random.default_rng(1)}),
        (fr.efficiency, {"period": "year", "group": "kind", "scale_efficiency": True}),
        (fr.productivity, {"period": "year", "group": "kind"}),
        (fr.rank_units, {"period": "year"}),
        (fr.rank_units, {"group": "kind", "method": "cross", "period": "year"}),
        (fr.rank_inputs, {"period": "year", "method": "random-forest"}),
    ],
)
def test_steps_side_by_side_change_no_digit(monkeypatch, analysis, options):
    monkeypatch.setattr(parallel, "LEAST_THREADED_ROWS", 1)
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.lognormal(size=(120, 3)), np.arange(120) // 3, ["a", "b", "c"])
    Y = X[["a", "b"]].add_prefix("from ") ** 0.5 * rng.uniform(0.5, 1, (120, 2))
    X["year"] = np.arange(120) % 3
    if "group" in options:
        X["kind"] = X.index % 2
    one, three = (analysis(X, Y, **deepcopy(options), n_jobs=jobs) for jobs in (1, 3))
    assert one.findings == three.findings
    for ours, theirs in zip(one.sheets(), three.sheets(), strict=True):
        pd.testing.assert_frame_equal(ours.rows, theirs.rows, check_exact=True)


def test_a_function_of_the_user_runs_where_ctrl_c_reaches_it(monkeypatch):
    monkeypatch.setattr(parallel, "LEAST_THREADED_ROWS", 1)
    states, threads = fr.load_example(), []

    def spread(X, y, rng):
        threads.append(threading.current_thread())
        return X.std()

    fr.analyse(states[["water", "employment"]], states["gross_product"], method=spread, n_jobs=2)
    assert threads == [threading.current_thread()]
