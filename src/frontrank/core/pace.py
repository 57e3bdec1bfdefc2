"""How long labelled work will still take, from how fast it has gone."""

import logging
from threading import local
from time import monotonic

SETTLING_SECONDS = 10.0  # before this, a pace says little
COMPILING_SECONDS = 30.0  # a first step that is no longer may have compiled, and sets no pace
LONG_SECONDS = 60.0


class Pace(local):
    """Each thread keeps its own clocks, one for each label under way."""

    def __init__(self) -> None:
        self._started: dict[str, tuple[float, int]] = {}  # a time, and the steps done by then
        self._announced: set[str] = set()

    def seconds_left(self, label: str, done: int, total: int) -> float | None:
        now = monotonic()
        if not done or label not in self._started:
            self._started[label] = now, done
            self._announced.discard(label)
        since, done_by_then = self._started[label]
        if done and not done_by_then and now - since < COMPILING_SECONDS:
            self._started[label] = since, done_by_then = now, done
        if done >= total:
            del self._started[label]
        if done == done_by_then or now - since < SETTLING_SECONDS:
            return None
        return (now - since) * (total - done) / (done - done_by_then)

    def announce_long_work(self, label: str, done: int, total: int) -> None:
        """Where nobody shows progress, a long wait is logged once."""
        left = self.seconds_left(label, done, total)
        if left and label not in self._announced and announce(label, left, 1 - done / total):
            self._announced.add(label)


def announce(label: str, seconds: float, share: float = 1.0) -> bool:
    """Log a wait that is this `share` of long work, and say whether it was logged."""
    if is_long := seconds > max(LONG_SECONDS * share, SETTLING_SECONDS):
        logging.getLogger("frontrank").warning("%s: %s.", label, time_left(seconds))
    return is_long


def time_left(seconds: float) -> str:
    return (
        f"about {seconds / 60:,.0f} minutes left" if seconds > 90 else f"about {seconds:.0f} s left"
    )
