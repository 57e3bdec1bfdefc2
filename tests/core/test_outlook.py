import time

import pytest

from frontrank.commands.outlook import Outlook
from frontrank.core import pace
from frontrank.core.parallel import run_tasks, watching


def test_a_short_part_does_not_hide_how_long_the_whole_will_take(monkeypatch):
    outlook = Outlook()
    for now, *report in [(0, "Whole", 0, 10), (60, "Whole", 1, 10), (61, "Part", 1, 5)]:
        monkeypatch.setattr(pace, "monotonic", lambda now=now: now)
        monkeypatch.setattr(time, "monotonic", lambda now=now: now)
        outlook.note(*report)
    assert outlook.now() == ("Whole: 10%, about 9 minutes left", 1, 10)
    outlook.note("Whole", 10, 10)
    assert outlook.now() == ("Part: 20%", 1, 5)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_work_that_failed_is_no_longer_under_way(n_jobs):
    outlook = Outlook()
    with watching(outlook.note), pytest.raises(ZeroDivisionError):
        run_tasks(lambda each: 1 / each, [2, 1, 0, 4], n_jobs, "Dividing")
    assert outlook.now() is None
