"""One replication of the experiments of Cai and Lee, or of the comparison of selection methods."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.core.ranks import competition_ranks
from frontrank.frontiers.cnls.l1 import L1Solver
from frontrank.studies.simulation.scenario import Scenario
from frontrank.studies.simulation.simulate import Simulated, in_true_place, simulate, true_positions
from frontrank.variables.lasso.design import Design
from frontrank.variables.lasso.path import Path, Penalty
from frontrank.variables.lasso.select import lasso_path
from frontrank.variables.lasso.unpenalised import dea_frontier
from frontrank.variables.options import DEFAULT_LAMBDAS
from frontrank.variables.rank import rank_inputs

Row = dict[str, Any]
Settings = dict[str, Any]

PENALTIES = {
    "l1": Penalty("l1", adaptive=False),
    "group": Penalty("group", adaptive=False),
    "adaptive group": Penalty("group", adaptive=True),
}
RANKERS = ("lasso", "ecm", "regression-test")
WARM_UP_UNITS = 12


def replicate(settings: Settings, seed: int) -> list[Row]:
    return list(EXPERIMENTS[settings["experiment"]](settings, np.random.default_rng(seed)))


def warm_up(settings: Settings) -> None:
    replicate(settings | {"sizes": [WARM_UP_UNITS]}, 0)


def _curse(settings: Settings, rng: np.random.Generator) -> Iterator[Row]:
    """Table 2: DEA's error by dimension and sample size."""
    for n in settings["sizes"]:
        drawn = _paper_data(settings, n, rng)
        yield {"dimension": settings["dimension"], "n": n, "mse": _dea_error(drawn, slice(None))}


def _equivalence(settings: Settings, rng: np.random.Generator) -> Iterator[Row]:
    """Table 3: DEA by linear programs, against sign-constrained CNLS as one quadratic program."""
    for n in settings["sizes"]:
        drawn = _paper_data(settings, n, rng)
        design = Design.of(drawn.data, "l1")
        solver = L1Solver(design.inputs, design.output, np.ones(design.inputs.shape[1]))
        cnls = _in_own_units(solver.solve(0.0).fitted, design)
        dea = dea_frontier(drawn.data.inputs, drawn.data.outputs[:, 0])
        yield {
            "n": n,
            "dea": _error(drawn, dea),
            "cnls": _error(drawn, cnls),
            "largest_difference": float(np.abs(cnls / dea - 1).max()),
        }


def _reduction(settings: Settings, rng: np.random.Generator) -> Iterator[Row]:
    """Figures 5 and 6: the error by the number of inputs kept. Table 4: each input alone.

    DEA on as many inputs drawn by lot shows how much of a fall in error is owed to the selection.
    """
    drawn = _paper_data(settings, settings["sizes"][0], rng)
    width = settings["dimension"] - 1
    design, lots = Design.of(drawn.data, "l1"), rng.permutation(width)
    alone = np.array([_dea_error(drawn, [column]) for column in range(width)])
    for name, penalty in PENALTIES.items():
        path = Path(design.inputs, design.output, penalty)
        strengths = path.grid(DEFAULT_LAMBDAS)
        # Model (7) drops its last few inputs at once; the heaviest of them counts as the last.
        fewest = path.keeping(1, strengths) or next(filter(path.count, strengths), strengths[-1])
        last = design.by_input(path.at(fewest).weights).argmax()
        for count in range(1, width + 1):
            row: Row = {"penalty": name, "place_of_last": int((alone < alone[last]).sum() + 1)}
            row |= {"inputs": count, "mse_by_lot": _dea_error(drawn, lots[:count])}
            if strength := path.keeping(count, strengths):
                kept = design.by_input(path.at(strength).weights) > 0
                row["mse"] = _error(drawn, _in_own_units(path.at(strength).fitted, design))
                row["mse_reduced"] = _dea_error(drawn, kept)
            missing = dict.fromkeys(["mse", "mse_reduced"], np.nan)
            # Table 4 has as many places as there are counts, so the rows serve both.
            place = np.argsort(alone)[count - 1]
            yield missing | row | {"input_at_place": f"x{place + 1}", "mse_alone": alone[place]}


def _accuracy(settings: Settings, rng: np.random.Generator) -> Iterator[Row]:
    """The rankers and plain correlation, with columns shuffled and ties drawn by lot."""
    scenario = Scenario.from_config(settings["scenario"])
    drawn = simulate(scenario, rng)
    width, relevant = len(scenario.input_names), len(scenario.weights[0])
    shuffle, lots = rng.permutation(width), rng.permutation(width)
    inputs, output = drawn.data.inputs[:, shuffle], drawn.data.outputs[:, 0]
    names = [f"x{column + 1}" for column in np.argsort(shuffle)]
    correlations = np.corrcoef(drawn.data.inputs.T, output)[-1, :-1]
    answers: dict[str, Any] = {"correlation": (competition_ranks(correlations), None)}
    for method in RANKERS:
        result = rank_inputs(inputs, output, method, n_jobs=1)
        answers[method] = result.table.set_index("input")["rank"][names], result.recommended
    for adaptive in (True, False) if settings["selecting"] else ():
        chosen = lasso_path(inputs, output, adaptive=adaptive, random_state=rng, n_jobs=1)
        ranks = chosen.details["inputs"].set_index("input")["rank"][names]
        answers["lasso" if adaptive else "lasso, not adaptive"] = ranks, chosen.selected
    for method, (ranks, selected) in answers.items():
        positions = np.argsort(np.lexsort((lots, ranks))) + 1
        kept = np.full(width, np.nan) if selected is None else np.isin(names, selected)
        yield {
            "ranker": method,
            "accuracy": float((positions == true_positions(scenario)).mean()),
            "tie_aware_accuracy": float(in_true_place(scenario, positions).mean()),
            "recovery": float((positions[:relevant] <= relevant).mean()),
            "relevant_kept": float(kept[:relevant].mean()),
            "irrelevant_kept": float(kept[relevant:].mean()) if width > relevant else np.nan,
        }


def _paper_data(settings: Settings, n: int, rng: np.random.Generator) -> Simulated:
    """A dimension counts the inputs and the one output."""
    dimension = settings["dimension"]
    scenario = Scenario(
        n=n,
        weights=((1 / dimension,) * (dimension - 1),),
        input_range=(10.0, 20.0),
        inefficiency_scale=settings["sigma"],
    )
    return simulate(scenario, rng)


def _in_own_units(fitted: Floats, design: Design) -> Floats:
    return design.data.outputs.mean() + fitted * design.data.output_spread[0]


def _dea_error(drawn: Simulated, columns: Any) -> float:
    return _error(drawn, dea_frontier(drawn.data.inputs[:, columns], drawn.data.outputs[:, 0]))


def _error(drawn: Simulated, estimate: Floats) -> float:
    return float(((drawn.frontier[:, 0] - estimate) ** 2).mean())


EXPERIMENTS: dict[str, Callable[[Settings, np.random.Generator], Iterator[Row]]] = {
    "curse": _curse,
    "equivalence": _equivalence,
    "reduction": _reduction,
    "accuracy": _accuracy,
}
