import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontrank.core.errors import DataError
from frontrank.studies.framework import job
from frontrank.studies.framework.rules import StudyRules
from frontrank.studies.framework.study import Study
from frontrank.studies.framework.task import Task
from tests.workflow.support import DEFAULTS, STATES, contents, pending, plan, run, study

SMALL = {"only": [2, 3], "methods": ["fdh-pfi"], "replications": 3, "replications_per_job": 2}


def minutes_of_work(plan):
    return [sum(block.seconds for block in job) / 60 for job in plan.jobs]


@given(
    st.lists(st.tuples(st.integers(1, 60), st.floats(0, 900)), min_size=1, max_size=6),
    st.sampled_from([None, 1, 4]),
)
def test_jobs_hold_each_replication_once_and_about_equal_work(sizes, cores):
    tasks = [
        Task(case=str(number), settings={}, replications=count, seconds=seconds)
        for number, (count, seconds) in enumerate(sizes)
    ]
    packed = Study(name="any", config=DEFAULTS, tasks=tasks, tables=[]).planned(cores)
    held = Counter((c, n) for c, _, first, last in pending(packed) for n in range(first, last + 1))
    assert held == Counter((task.case, n + 1) for task in tasks for n in range(task.replications))
    assert max(minutes_of_work(packed)) <= 30 + max(task.seconds for task in tasks) / 60 + 1e-6


def test_jobs_suit_a_cluster_however_cheap_or_dear_the_method(tmp_path):
    assert len(plan(tmp_path, cores=None).jobs) == 1
    dear = {"methods": ["svf-br"], "only": [1], "scenarios": {1: {"n": 500}}}
    for changes in (dear, {"replications": 15_152}):
        planned = plan(tmp_path, cores=None, **changes)
        assert 5 <= min(minutes_of_work(planned)) <= max(minutes_of_work(planned)) <= 30
        rules = SimpleNamespace(plan=planned)
        jobs = (SimpleNamespace(job=number + 1) for number in range(len(planned.jobs)))
        assert max(StudyRules.minutes(rules, job, attempt=1) for job in jobs) <= 95


def test_only_svf_as_published_is_taken_to_be_dear_on_large_tables(tmp_path):
    large = {"only": [1], "scenarios": {1: {"n": 500}}, "cores": None}
    resampled = large | {"methods": "svf-br", "replications": 400}
    assert len(plan(tmp_path, **resampled).jobs) > 1
    assert len(plan(tmp_path, **resampled, procedure="averaged").jobs) == 1
    assert len(plan(tmp_path, **large, methods="consensus", replications=5000).jobs) == 1


def test_a_small_study_still_uses_every_core(tmp_path):
    assert 8 <= len(plan(tmp_path, cores=8).jobs) <= 32


def test_a_block_size_of_one_gives_a_job_for_each_scenario_replication_and_method(tmp_path):
    planned = plan(tmp_path, replications_per_job=1)
    assert len(planned.jobs) == len({*pending(planned)}) == 11 * 50 * len(DEFAULTS["methods"])


def test_a_pilot_run_corrects_the_estimate_for_other_scenarios_too(tmp_path):
    own = {"methods": "slow", "own_methods": {"slow": {"use": "fdh-pfi", "seconds": 1200}}}
    assert len(plan(tmp_path, cores=None, **own).jobs) == 11 * 50
    run(plan(tmp_path, **own, only=2, replications=2))
    assert len(plan(tmp_path, cores=None, **own).jobs) == 1


def test_only_what_changed_is_pending(tmp_path):
    run(plan(tmp_path, **SMALL))

    def left(**changes):
        return pending(plan(tmp_path, **SMALL | changes))

    assert left() == left(replications_per_job=1) == left(grid={"C": [1]}) == []
    assert left(replications=1) == left(time_limit=5) == []
    assert left(replications=5) == [("2", "fdh-pfi", 4, 5), ("3", "fdh-pfi", 4, 5)]
    assert {case for case, *_ in left(scenarios={3: {"noise": 0.1}})} == {"3"}
    assert {part[1] for part in left(methods=["fdh-pfi", "svf-dov"])} == {"svf-dov"}
    assert len(left(seed=1)) == len(left(scale=True)) == 4
    fewer = run(plan(tmp_path, **SMALL | {"replications": 1}))
    assert set(fewer.read(["replication"]).compute()["replication"]) == {1}


def test_a_forced_run_replaces_no_file_and_is_the_one_in_use(tmp_path):
    old = contents(Path(part.path) for part in run(plan(tmp_path, **SMALL)).parts)
    new = run(
        study(tmp_path, **SMALL | {"replications_per_job": 3}).planned(1, redo_all=True)
    ).parts
    assert contents(old) == old
    assert not {*map(str, old)} & {part.path for part in new}
    assert run(plan(tmp_path, **SMALL)).parts == new


def test_a_second_attempt_resumes_where_the_first_was_stopped(tmp_path, monkeypatch):
    planned = plan(tmp_path, only=2, methods="fdh-pfi", replications=5)
    outcomes = job.Worker.outcomes

    def only_two(*arguments):
        yield from (each for _, each in zip(range(2), outcomes(*arguments), strict=False))
        raise SystemExit

    with monkeypatch.context() as patched:
        patched.setattr(job.Worker, "outcomes", only_two)
        with pytest.raises(SystemExit):
            job.run_job(planned, 0)
    assert [(part.first, part.last) for part in run(planned).parts] == [(1, 2), (3, 5)]


@pytest.mark.parametrize(
    "change",
    [{"grid": {"d": [5]}}, {"solver": "gurobi"}, {"options": {"svf-dov": {"hold_gamma": True}}}],
)
def test_svf_settings_are_part_of_the_fingerprint(tmp_path, change):
    before, after = (plan(tmp_path, methods=["svf-dov"], **each) for each in ({}, change))
    assert before.tasks[0].fingerprint(0) != after.tasks[0].fingerprint(0)
    assert before.key != after.key


def test_editing_a_data_file_reruns_that_file_alone(tmp_path):
    columns = {"inputs": ["water", "employment"], "outputs": ["gross_product"]}
    files = {
        name: {"path": str(shutil.copy(STATES, tmp_path / f"{name}.csv"))} | columns
        for name in "ab"
    }
    changes = {"own_data": {"files": files}, "methods": "fdh-pfi", "replications": 1}
    run(plan(tmp_path, "own_data", **changes))
    (tmp_path / "a.csv").write_text(STATES.read_text().replace("48409", "48410"))
    assert pending(plan(tmp_path, "own_data", **changes)) == [("a", "fdh-pfi", 1, 1)]


@pytest.mark.parametrize(("cases", "complaint"), [(["a", "a"], "twice"), (["../a"], "folder")])
def test_tasks_need_distinct_names_that_suit_a_folder(tmp_path, cases, complaint):
    tasks = [Task(case=case, settings={}) for case in cases]
    with pytest.raises(DataError, match=complaint):
        replace(study(tmp_path), tasks=tasks).planned(1)
