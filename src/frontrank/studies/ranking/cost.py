"""What a ranking costs, roughly. It sizes jobs until a method has measured times of its own."""

from typing import Any

from frontrank.variables.methods import find_method
from frontrank.variables.options import RankingOptions

# CPU seconds for 50 units with three inputs: of SVF tuned as published, and of users' methods.
TUNED_SECONDS = {"svf-pseudosamples": 0.013, "svf-pfi": 0.022, "svf-dov": 0.013, "svf-br": 0.3}
UNKNOWN_SECONDS = 0.1


def ranking_seconds(
    method: str | None, keywords: dict[str, Any], shape: tuple[int, int, int]
) -> float:
    """`method` is None for a user's own. `shape` counts units, inputs and outputs."""
    size, width, outputs = shape[0] / 50, shape[1] / 3, shape[2]
    # With the square of the units, until the budget of the grids slows that.
    steep = min(size, 4) ** 1.5 * size**0.5 * width**2 * outputs
    if method is None:
        return UNKNOWN_SECONDS * max(steep, 0.1)
    resamples = keywords.get("resamples", RankingOptions.resamples) / RankingOptions.resamples
    if method in TUNED_SECONDS and keywords.get("procedure") == "published":
        return TUNED_SECONDS[method] * steep * resamples
    return find_method(method).seconds * (0.9 + 0.1 * size) * width * outputs * resamples
