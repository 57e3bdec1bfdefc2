"""Turn the config into one task for each family and method."""

from collections.abc import Iterator
from typing import Any

from frontrank.core.errors import DataError
from frontrank.studies.families import SET
from frontrank.studies.framework.config import under_key
from frontrank.studies.framework.design import chosen_cells
from frontrank.studies.framework.task import DESIGN, Task
from frontrank.studies.own.scenarios import process_of
from frontrank.studies.ranking.plan import keywords_of, rankers, ranking_task


def families_tasks(config: dict[str, Any]) -> Iterator[Task]:
    study = config["families"]
    methods = rankers(config, study, "families")
    for cell in chosen_cells(study, "families", others=config["scenarios"]):
        if (process := process_of(cell, any_table=True)).functions:
            with under_key(*cell.key):
                raise DataError("Generators are for the ranking and the efficiency study.")
        family = cell.factors[DESIGN]
        kind = next((kind for kind, each in study.get("sets", {}).items() if family in each), None)
        allowed = study.get("methods_of", {}).get(kind) or methods
        for name, method in ((name, each) for name, each in methods.items() if name in allowed):
            options = keywords_of(method, {})
            settings = {"scenario": process.description, "method": options.pop("method")}
            more = {"replications": study["replications"], "factors": cell.factors | {SET: kind}}
            yield ranking_task(
                cell.name, name, method, process, settings | {"options": options}, **more
            )
