import time

from frontrank.commands.outlook import Outlook
from frontrank.core import pace


def test_a_short_part_does_not_hide_how_long_the_whole_will_take(monkeypatch):
    outlook = Outlook()
    for now, *report in [(0, "Whole", 0, 10), (60, "Whole", 1, 10), (61, "Part", 1, 5)]:
        monkeypatch.setattr(pace, "monotonic", lambda now=now: now)
        monkeypatch.setattr(time, "monotonic", lambda now=now: now)
        outlook.note(*report)
    assert outlook.now() == ("Whole: 1 of 10, about 9 minutes left", 1, 10)
    outlook.note("Whole", 10, 10)
    assert outlook.now() == ("Part: 1 of 5", 1, 5)
