"""Intervals for the change and its parts, from the errors of the index in made-up panels."""

from collections.abc import Mapping

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.errors import DataError
from frontrank.core.messages import Message, Setting, phrase
from frontrank.core.seeds import generator
from frontrank.data.dataset import Dataset
from frontrank.units.addition import Addition
from frontrank.units.inference.limits import LEVEL_KEEPING, quantiles, tails_of
from frontrank.units.inference.rescoring import Batch, Rescorer, check_replicates, in_batches
from frontrank.units.model import Model
from frontrank.units.productivity.indices import ROUNDING, Question, indices
from frontrank.units.productivity.links import Links
from frontrank.units.productivity.options import ProductivityOptions
from frontrank.units.productivity.worlds import panel_worlds


def check_bootstrap(
    data: Dataset,
    reference: Dataset | None,
    links: Links,
    model: Model,
    options: ProductivityOptions,
) -> None:
    if not model.technology.is_convex or not model.is_radial:
        raise DataError(
            phrase("The bootstrap of changes needs {model='dea'} and {measure='radial'}.")
        )
    obstacles = {
        "group": data.groups is not None,
        "fixed": bool(data.fixed),
        "weight_limits": model.has_weight_limits,
        "reference": reference is not None,
    }
    for name in [name for name, is_given in obstacles.items() if is_given]:
        raise DataError("The bootstrap of changes takes no " + Message(Setting(name)) + ".")
    check_replicates(options.bootstrap, options.confidence, 4 * len(links.later))


def intervals(
    data: Dataset,
    links: Links,
    model: Model,
    columns: Mapping[str, Floats],
    by_period: Floats,
    options: ProductivityOptions,
) -> tuple[Addition, dict[str, Floats]]:
    """The limits for each of the `columns`, and those for the mean change `by_period`."""
    errors = _errors(data, links, model, options)
    limits: dict[str, Floats] = {}
    for name, values in columns.items():
        found = _limits(values, errors[name], options.confidence)
        limits |= {name.removesuffix("change") + side: each for side, each in found.items()}
    (link, time), shares = links.spread(), np.ma.masked_invalid(errors["change"] / links.steps)
    shares[:, np.isnan(columns["change"])] = np.ma.masked
    means = [shares[:, link[time == each]].mean(axis=1) for each in range(1, len(links.periods))]
    of_periods = _limits(by_period, np.ma.column_stack(means).filled(np.nan), options.confidence)
    finding = (
        f"By their {options.confidence * 100:g}% intervals, {(limits['lower'] > 1).sum():,} of "
        f"{len(links.later):,} changes are gains and {(limits['upper'] < 1).sum():,} are losses; "
        "they allow for not knowing the frontiers, and not for noise in the data."
    )
    settings = {"bootstrap": options.bootstrap, "confidence": options.confidence}
    return Addition(
        limits, [finding], settings=settings | {"seed": options.random_state}
    ), of_periods


def _limits(values: Floats, errors: Floats, confidence: float) -> dict[str, Floats]:
    """Empty where fewer than half of the replicates have a value."""
    found, is_known = np.full((2, len(values)), np.nan), np.isfinite(errors).mean(axis=0) >= 0.5
    found[::-1, is_known] = quantiles(errors.T[is_known], tails_of(confidence), LEVEL_KEEPING)
    found[np.abs(found) < ROUNDING] = 0.0
    return dict(zip(["lower", "upper"], values / np.exp(found), strict=True))


def _errors(
    data: Dataset, links: Links, model: Model, options: ProductivityOptions
) -> dict[str, Floats]:
    """By column, draws (replicates, links) of the logarithm of the estimate over the truth."""
    # Draws are dealt by position, so that must follow from the values.
    order = data.canonical_rows()
    ordered = data.take(order)
    own_links, rng = Links.of(ordered), generator(options.random_state)
    worlds = panel_worlds(ordered, own_links, model, rng, options.n_jobs)
    power = -1.0 if model.measure.orientation == "input" else 1.0

    def errors_in(batch: Batch) -> dict[str, Floats]:
        world = worlds[batch.world]
        gains = world.gains(batch.replicates, batch.rng)
        tables = world.tables(gains)

        def found_and_true(model: Model, asked: Ints, known: Ints) -> Floats:
            rescorer, scored = Rescorer(model, ordered.amounts(known)), tables[:, asked]
            if model.technology.rts == "crs":
                true = world.cone_depths(rescorer, known, asked) - gains[:, asked]
            else:
                true = world.true_depths(rescorer, known, scored)
            return np.exp(power * np.array([rescorer.depths(tables[:, known], scored), true]))

        def scorer(model: Model, questions: list[Question]) -> list[Floats]:
            return [found_and_true(model, *each) for each in questions]

        both = indices(ordered, ordered, own_links, model, options.decomposition, scorer)
        return {name: np.log(found / true) for name, (found, true) in both.columns.items()}

    rows = len(data) // len(links.periods)
    parts = in_batches(errors_in, options.bootstrap, rows, rng, options.n_jobs, len(worlds))
    places = np.argsort(order[own_links.later])
    return {name: np.concatenate([part[name] for part in parts])[:, places] for name in parts[0]}
