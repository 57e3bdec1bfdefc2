from itertools import count

from frontrank.core import pace
from tests.workflow.support import plan, run


def test_a_long_job_logs_how_long_it_will_take(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(pace, "monotonic", count(0, 120).__next__)
    run(plan(tmp_path, only=["2"], methods=["log-regression"], replications=6))
    assert caplog.messages == ["Job 1 of 1: about 10 minutes left."]
