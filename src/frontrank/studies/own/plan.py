"""A user's whole study, from its entry under `own_studies`."""

from collections.abc import Iterator
from typing import Any

from frontrank.studies.framework.config import spelt_value, under_key
from frontrank.studies.framework.design import chosen_cells
from frontrank.studies.framework.task import Task
from frontrank.studies.own.methods import check_function, existing


def own_study(name: str, config: dict[str, Any]) -> dict[str, Any]:
    """The keywords of `add_study`."""
    study = config["own_studies"][name]
    tasks = _tasks(study, ("own_studies", name), config["replications"])
    if "summarise" in study:
        return {"tasks": tasks, "tables": study["tables"], "figures": study.get("figures", [])}
    return {"tasks": tasks, "tables": ["means", "comparisons"], "figures": ["means"]}


def _tasks(study: dict[str, Any], key: tuple[str, ...], replications: int) -> Iterator[Task]:
    with under_key(*key):
        check_function(study["replicate"], ["settings", "seed"], {})
        if "summarise" in study:
            check_function(study["summarise"], ["summary"], {})
        files = existing(study.get("files", ()))
    for cell in chosen_cells({"scenarios": {key[-1]: {}}} | study, *key):
        settings = {name: spelt_value(value) for name, value in cell.description.items()}
        for method in study.get("methods", ["default"]):
            yield Task(
                case=cell.name,
                method=method,
                settings=settings | {"method": method},
                replications=study.get("replications", replications),
                factors=cell.factors,
                files=files,
                functions=[study["replicate"]],
                seconds=study.get("seconds", 0.1),
                memory_mb=study.get("memory_mb", Task.memory_mb),
            )
