"""One line on work under way, with the time that it will still take."""

import time
from typing import NamedTuple

from frontrank.core.pace import Pace, time_left


class _Step(NamedTuple):
    text: str
    done: int
    total: int
    end: float  # on the clock; in the past while unknown


class Outlook:
    """Work has parts with labels of their own, which must not hide how long the whole will take."""

    def __init__(self) -> None:
        self._pace, self._under_way = Pace(), dict[str, _Step]()

    def note(self, label: str, done: int, total: int) -> None:
        left = self._pace.seconds_left(label, done, total)
        self._under_way.pop(label, None)
        if done < total:
            text = f"{label}: {100 * done // total}%"
            self._under_way[label] = _Step(text, done, total, time.monotonic() + (left or 0))

    def now(self) -> tuple[str, int, int] | None:
        """The line, steps done and all steps: of the work that ends last, or else of the latest."""
        if not self._under_way:
            return None
        text, done, total, end = max(self._under_way.values(), key=lambda each: each.end)
        left = end - time.monotonic()
        return text + f", {time_left(left)}" * (left >= 1), done, total
