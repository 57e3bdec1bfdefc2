"""The one place where a user's seed becomes a random generator."""

import numpy as np

from frontrank.core.arrays import Seed
from frontrank.core.errors import DataError


def generator(random_state: Seed) -> np.random.Generator:
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError) as error:
        raise DataError(
            f"The seed must be a whole number of at least 0, not {random_state!r}."
        ) from error


def for_several_steps(random_state: Seed) -> int | None:
    """A seed from which each starts its own generator. Threads would race for a shared one."""
    if random_state is None or isinstance(random_state, int | np.integer):
        return random_state
    return int(generator(random_state).integers(2**32))
