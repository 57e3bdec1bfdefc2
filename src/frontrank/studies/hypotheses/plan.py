"""Turn the config into one task for each cell of the design and each test that it names."""

from collections.abc import Iterator
from typing import Any

from frontrank.core.errors import require_choice
from frontrank.studies.framework.config import under_key
from frontrank.studies.framework.design import chosen_cells
from frontrank.studies.framework.task import Task
from frontrank.studies.own.scenarios import process_of, setup_of, sides_of

# Each with its rough CPU seconds for a unit and a replicate.
TESTS = {"explain": 4.5e-6, "explain-published": 7.5e-7, "returns": 4e-6}


def hypotheses_tasks(config: dict[str, Any]) -> Iterator[Task]:
    study = config["hypotheses"]
    for cell in chosen_cells(study, "hypotheses"):
        tests = cell.description.pop("tests", TESTS)
        replications = cell.description.pop("replications", study["replications"])
        settings = {"setup": {}, **sides_of(cell), **setup_of(cell)}
        process = process_of(cell)
        settings |= {"scenario": process.description, "bootstrap": study["bootstrap"]}
        for test in tests:
            with under_key(*cell.key):
                require_choice("test", test, TESTS)
            yield Task(
                case=cell.name,
                method=test,
                settings=settings | {"test": test},
                replications=replications,
                seconds=TESTS[test] * process.shape[0] * study["bootstrap"],
                factors=cell.factors,
            )
