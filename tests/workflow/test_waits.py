from itertools import count

import pytest

from frontrank.core import pace
from frontrank.studies.framework.job import run_job
from tests.workflow.support import plan


@pytest.mark.parametrize(
    ("cores", "finished", "message"),
    [
        (None, [], "Job 1 of 8: about 10 minutes left."),
        (2, [], "The ranking study: about 46 minutes left."),
        (2, [3, 4, 5, 6], "The ranking study: about 22 minutes left."),
        (16, [], "The ranking study: about 10 minutes left."),
    ],
)
def test_a_long_job_logs_the_time_left(tmp_path, monkeypatch, caplog, cores, finished, message):
    """Eight jobs of six replications, which take two minutes each."""
    monkeypatch.setattr(pace, "monotonic", count(0, 120).__next__)
    settings = {"only": ["2"], "methods": ["log-regression"], "replications_per_job": 6}
    study = plan(tmp_path, cores=cores, replications=48, **settings)
    study.logs.mkdir(parents=True)
    for job in finished:
        (study.logs / f"{job}.done").touch()
    run_job(study, 0)
    assert caplog.messages == [message]
