"""Turn the config into the tasks of the LASSO study."""

from collections.abc import Iterator
from typing import Any

from frontrank.core.errors import DataError
from frontrank.studies.framework.config import under_key
from frontrank.studies.framework.design import chosen_cells
from frontrank.studies.framework.task import Task
from frontrank.studies.own.scenarios import process_of
from frontrank.studies.simulation.scenario import Scenario

# The paper's size for all but Table 2.
DIMENSION, REDUCTION_UNITS = 10, 25


def lasso_tasks(config: dict[str, Any]) -> Iterator[Task]:
    study = config["lasso"]
    for dimension in study["table2"]["dimensions"]:
        sizes = study["table2"]["sizes"]
        seconds = 1e-9 * dimension * sum(n**2 for n in sizes)
        yield _paper_task(study, "curse", dimension, sizes, seconds)
    sizes = study["table3"]["sizes"]
    yield _paper_task(study, "equivalence", DIMENSION, sizes, 3e-6 * sum(n**2 for n in sizes))
    yield _paper_task(study, "reduction", DIMENSION, [REDUCTION_UNITS], 0.08)

    for cell in chosen_cells(config):
        description, _, _, generators = process_of(cell)
        if not generators and _suits_every_method(Scenario.from_config(description)):
            yield _comparison_task(config, cell.name, description, selecting=False)
    for name, description in study["recovery"].items():
        if description:
            with under_key("lasso", "recovery", name):
                if not _suits_every_method(Scenario.from_config(description)):
                    raise DataError(
                        "It needs one output, and at least five more units than inputs."
                    )
            yield _comparison_task(config, f"recovery-{name}", description, selecting=True)


def _suits_every_method(scenario: Scenario) -> bool:
    return scenario.outputs == 1 and scenario.n >= len(scenario.input_names) + 5


def _paper_task(
    study: dict[str, Any], experiment: str, dimension: int, sizes: list[int], seconds: float
) -> Task:
    process = {"dimension": dimension, "sizes": sizes, "sigma": study["sigma"]}
    return Task(
        case=f"{experiment}-in-{dimension}-dimensions",
        method=experiment,
        settings={"experiment": experiment, **process},
        replications=study["replications"],
        seconds=seconds,
    )


def _comparison_task(
    config: dict[str, Any], case: str, description: dict[str, Any], selecting: bool
) -> Task:
    return Task(
        case=case,
        method="accuracy",
        settings={"experiment": "accuracy", "scenario": description, "selecting": selecting},
        replications=config["replications"],
        seconds=description["n"] * (0.008 if selecting else 0.0005),
    )
