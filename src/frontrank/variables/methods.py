"""The one registry of ranking methods: ours, those of installed packages, and users' functions."""

import inspect
from dataclasses import dataclass, replace
from typing import Any

from frontrank.core.errors import require_choice
from frontrank.core.registry import Entry
from frontrank.frontiers.svf.options import GRID

ENTRY_POINTS = "frontrank.methods"
DEFAULT_METHOD = "consensus"
FURTHER_ROLES = ("bad", "context", "group")


@dataclass(frozen=True)
class Method(Entry):
    """Ours are `rank(data, options, rng) -> Ranking`; users' own, `rank(X, y, rng) -> scores`."""

    seconds: float = 0.01  # of CPU, by default, for 50 units with three inputs
    is_baseline: bool = False  # "all" leaves it out
    handles_copies: bool = False  # otherwise it sees one of each set of equal columns
    handles_panels: bool = False  # otherwise it sees each unit's mean over the periods
    models: tuple[str, ...] = ()  # of `FURTHER_ROLES`; a table with another is refused
    ranks_outputs: bool = False
    is_own: bool = False


def _ours(target: str, summary: str, *takes: str, **traits: Any) -> Method:
    return Method(f"frontrank.variables.{target}", summary, takes, **traits)


_SVF = (*GRID, "solver")
_TEST = ("rts", "orientation")
METHODS = {
    "consensus": _ours(
        "consensus.ranker:rank",
        "Several frontiers averaged, with intervals and verdicts.",
        "draws",
        seconds=0.03,
        handles_copies=True,
        handles_panels=True,
        models=FURTHER_ROLES,
        ranks_outputs=True,
    ),
    "svf-pseudosamples": _ours(
        "steps.pseudosamples:rank",
        "How far the SVF frontier moves along each input.",
        *("procedure", "scale", "quantiles", *_SVF),
    ),
    "svf-pfi": _ours(
        "steps.permutation:rank",
        "Rise in SVF's error when an input is shuffled.",
        *("procedure", "scale", "permutations", *_SVF),
    ),
    "svf-dov": _ours(
        "steps.dual_objective:rank",
        "Change in SVF's dual objective without an input.",
        *("procedure", "scale", "hold_gamma", *_SVF),
    ),
    "svf-br": _ours(
        "steps.resampling:rank",
        "How often SVF's error rises without an input.",
        *("procedure", "scale", "resamples", *_SVF),
        seconds=0.04,
    ),
    "fdh-pseudosamples": _ours(
        "steps.pseudosamples:rank",
        "How far the FDH frontier moves along each input.",
        *("procedure", "scale", "quantiles"),
        seconds=0.005,
    ),
    "fdh-pfi": _ours(
        "steps.permutation:rank",
        "Rise in FDH's error when an input is shuffled.",
        *("procedure", "scale", "permutations"),
        seconds=0.005,
    ),
    "lasso": _ours(
        "lasso.ranker:rank",
        "Mean slope of an input along a LASSO path (one output).",
        *("penalty", "adaptive"),
        handles_copies=True,
    ),
    "ecm": _ours(
        "classical.ecm:rank",
        "Pastor's efficiency contribution measure, with p-values.",
        *(*_TEST, "threshold", "share", "alpha"),
        handles_copies=True,
    ),
    "regression-test": _ours(
        "classical.regression_test:rank",
        "Ruggiero's regression test, with p-values.",
        *(*_TEST, "alpha", "start"),
        handles_copies=True,
    ),
    "log-regression": _ours(
        "baselines:log_regression",
        "A baseline: standardised slopes of least squares on logs.",
        seconds=0.005,
        is_baseline=True,
        handles_panels=True,
        models=FURTHER_ROLES,
        ranks_outputs=True,
    ),
    "random-forest": _ours(
        "baselines:random_forest",
        "A baseline: a forest's permutation importance.",
        seconds=0.04,
        is_baseline=True,
        models=FURTHER_ROLES,
        ranks_outputs=True,
    ),
}


def installed_methods() -> dict[str, str]:
    """The targets that other packages offer, by name."""
    from importlib.metadata import entry_points

    return {each.name: each.value for each in entry_points(group=ENTRY_POINTS)}


def find_method(given: Any) -> Method:
    """By name, or a user's function: a callable, `file.py:function` or an entry point."""
    if isinstance(given, str) and given in METHODS:
        return METHODS[given]
    if not callable(given) and ".py:" not in str(given):
        installed = installed_methods()
        require_choice("method", given, [*METHODS, "all", *installed])
        given = installed[given]
    method = Method(given, ranks_outputs=True, is_own=True)
    _, _, _, *options = [*inspect.signature(method.load()).parameters, None, None, None]
    models = tuple(role for role in FURTHER_ROLES if role in options)
    takes = tuple(str(name) for name in options if name and name not in models)
    return replace(method, takes=takes, models=models)
