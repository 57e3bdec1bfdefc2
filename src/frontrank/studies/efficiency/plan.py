"""Turn the config into one task for each cell of the design and each estimator."""

from collections.abc import Iterator
from typing import Any

from frontrank.core.errors import DataError
from frontrank.studies.framework.design import chosen_cells
from frontrank.studies.framework.task import Task
from frontrank.studies.own.methods import Method, Methods
from frontrank.studies.own.scenarios import process_of, setup_of, sides_of
from frontrank.units.options import MODELS, ScoringOptions

FLOOR = "floor"
SET_BY_THE_STUDY = {"model", "orientation", "random_state", "n_jobs"}
# Rough CPU seconds for 100 units: of a model, of a user's method, and of one resample.
SECONDS = {FLOOR: 0.003, "dea": 0.006, "fdh": 0.006, "sfa": 0.025, "stoned": 0.02}
MODEL_SECONDS, OTHER_SECONDS, RESAMPLE_SECONDS, PROGRAM_START_SECONDS = 0.04, 0.15, 0.9e-4, 0.3


def efficiency_tasks(config: dict[str, Any]) -> Iterator[Task]:
    study, key = config["efficiency"], ("efficiency",)
    methods = dict(Methods(config, study, key, _built_in, _check_options, ["orientation"]))
    for cell in chosen_cells(study, *key, others=config["scenarios"]):
        sides, setup = sides_of(cell), setup_of(cell)
        replications = cell.description.pop("replications", study["replications"])
        without = cell.description.pop("without", ())
        process = process_of(cell, given=sides)
        for name, method in methods.items():
            # The floor needs the frontier and the laws, which a user's generator keeps to itself.
            is_possible = method.target != FLOOR or not process.functions
            if setup:
                is_possible = method.kind == "use" and method.target == "dea"
            if is_possible and name not in without:
                yield Task(
                    case=cell.name,
                    method=name,
                    settings={
                        "scenario": process.description,
                        **sides,
                        **setup,
                        "method": method.recipe,
                    },
                    replications=replications,
                    seconds=_seconds(method, process.shape[0]),
                    memory_mb=method.memory_mb or Task.memory_mb,
                    files=[*method.files, *process.files],
                    functions=[*method.functions, *process.functions],
                    factors=cell.factors,
                )


def _seconds(method: Method, units: int) -> float:
    if method.seconds:
        return method.seconds
    if method.kind == "mean":
        return sum(_seconds(member, units) for member in method.target)
    if method.kind == "use":
        own = SECONDS.get(method.target, MODEL_SECONDS) * max(units / 100, 1)
        return own + RESAMPLE_SECONDS * method.options.get("bootstrap", 0) * (units / 100) ** 1.5
    return OTHER_SECONDS * (units / 100) ** 1.5 + PROGRAM_START_SECONDS * (method.kind == "command")


def _built_in(name: str) -> list[str]:
    return [FLOOR, *MODELS]


def _check_options(model: str, options: dict[str, Any]) -> None:
    for name in options.keys() & (options if model == FLOOR else SET_BY_THE_STUDY):
        raise DataError(f"The study does not let {model} take the option {name!r}.")
    if model != FLOOR and ScoringOptions.of({"model": model, **options}).measure != "radial":
        raise DataError("The study knows the true scores under the radial measure only.")
