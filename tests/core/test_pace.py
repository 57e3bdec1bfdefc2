from itertools import count

import numpy as np
import pandas as pd
import pytest

import frontrank as fr
from frontrank import SVFCV
from frontrank.core import pace, parallel
from frontrank.core.parallel import run_tasks, stages, watching
from frontrank.frontiers.svf import held_out
from frontrank.output import sheet_rows


@pytest.fixture
def run_steps_of(monkeypatch, caplog):
    """Run 30 steps on a clock that each of them advances, and return what was logged."""

    def run(seconds, wait=0):
        now, steps = [0.0], count(1)
        monkeypatch.setattr(pace, "monotonic", lambda: now[0])
        run_tasks(
            lambda _: now.__setitem__(0, wait + next(steps) * seconds), range(30), 1, "Solving"
        )
        return caplog.messages

    return run


def test_long_work_says_once_how_long_it_will_take(run_steps_of):
    assert run_steps_of(12) == ["Solving: about 6 minutes left."]


def test_short_work_says_nothing(run_steps_of):
    assert run_steps_of(1.9) == []


def test_a_first_step_that_compiles_sets_no_pace(run_steps_of):
    assert run_steps_of(0.5, wait=15) == []


def test_a_very_long_first_step_is_taken_for_the_pace(run_steps_of):
    assert run_steps_of(100) == ["Solving: about 48 minutes left."]


def test_silence_can_be_asked_for(run_steps_of):
    with watching(None):
        assert run_steps_of(12) == []


def test_a_solve_that_cannot_report_progress_says_beforehand_how_long(monkeypatch, caplog):
    X = np.arange(1.0, 11.0)[:, None]
    SVFCV(C=1, epsilon=0, d=100).fit(X, X[:, 0])
    assert caplog.messages == []
    monkeypatch.setattr(held_out, "SECONDS_EACH", 600 / 8**2)
    SVFCV(C=1, epsilon=0, d=100).fit(X, X[:, 0])
    assert caplog.messages == ["Solving SVF on a fine grid: about 10 minutes left."]


@pytest.mark.parametrize(
    ("analysis", "options"),
    [
        (fr.efficiency, {"bootstrap": 40}),
        (fr.efficiency, {"model": "stoned", "frontier": "own"}),
        (fr.returns_test, {"bootstrap": 40}),
    ],
)
def test_slow_work_on_a_panel_is_timed_over_all_periods(analysis, options):
    rng, heard = np.random.default_rng(0), []
    X = pd.DataFrame({"staff": rng.lognormal(size=60)}, np.arange(60) // 3)
    y = X["staff"].rename("made") ** 0.7 * rng.uniform(0.5, 1, 60)
    with watching(lambda *report: heard.append(report)):
        analysis(X, y, period=np.arange(60) % 3, **options)
    assert [report[1:] for report in heard if report[0] == "Periods and groups"] == [
        (done, 3) for done in range(4)
    ]


def test_writing_a_workbook_counts_the_cells_of_all_its_sheets(monkeypatch, tmp_path):
    monkeypatch.setattr(sheet_rows, "CELLS_AT_ONCE", 8)
    result, heard = fr.efficiency([2, 4, 8, 9, 12], [2, 3, 4, 4, 5]), []
    with watching(lambda *report: heard.append(report[1:])):
        result.save(tmp_path / "scores.xlsx")
    done, (total, *_) = zip(*heard, strict=True)
    assert (done[0], done[-1]) == (0, total)
    assert 0 < np.diff(done).min() <= np.diff(done).max() <= 12


@pytest.mark.parametrize(
    ("cells", "logged"), [(10**6, ["Analysing: about 55 s left."]), (10**3, [])]
)
def test_short_stages_of_long_work_are_announced_unless_they_only_compiled(
    monkeypatch, caplog, cells, logged
):
    now = 0.0
    monkeypatch.setattr(pace, "monotonic", lambda: now)
    with stages("Analysing", cells) as reach:
        for percent in (21, 50, 80):
            now += 14
            reach(percent)
    assert caplog.messages == logged


@pytest.mark.parametrize(
    ("analysis", "options", "label"),
    [
        (fr.analyse, {}, "Analysing"),
        (fr.rank_inputs, {}, "Ranking the inputs"),
        (fr.efficiency, {"model": "csvf"}, "Fitting the frontier"),
        (fr.efficiency, {"scale_efficiency": True}, "Scoring and comparing"),
    ],
)
def test_work_in_stages_reports_on_the_whole(monkeypatch, analysis, options, label):
    monkeypatch.setattr(parallel, "LEAST_STAGED_CELLS", 1)
    rng, heard = np.random.default_rng(0), []
    X = rng.lognormal(size=(30, 2))
    with watching(lambda *report: heard.append(report)):
        analysis(X, X[:, 0] ** 0.7 * rng.uniform(0.5, 1, 30), **options)
    percentages = [done for name, done, _ in heard if name == label]
    assert (percentages[0], percentages[-1]) == (1, 100)
    assert 0 < np.diff(percentages).min() <= np.diff(percentages).max() < 80
