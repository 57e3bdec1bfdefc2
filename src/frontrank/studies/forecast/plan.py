"""Turn the config into one task for each series."""

from collections.abc import Iterator
from typing import Any

from frontrank.studies.framework.task import Task

WEIGHTS = "resources/resnet18/model.safetensors"


def needs_weights(study: dict[str, Any]) -> bool:
    """Whether Img2Vec runs, and the config names no weights for it."""
    options = study["options"]
    chosen = options.get("comparators") or options.get("compare", True)
    has_img2vec = chosen is True or bool({"img2vec", "ensemble"} & {*(chosen or ())})
    return has_img2vec and any(study["compared"].values()) and not options.get("resnet")


def forecast_tasks(study: dict[str, Any]) -> Iterator[Task]:
    compared = {"compare": True} | study["options"]
    if needs_weights(study):
        compared["resnet"] = WEIGHTS
    alone = study["options"] | {"compare": False, "comparators": None}
    recovery, replications = study["recovery"], study["replications"]
    for cases, options, count, seconds in [
        (study["compared"], compared, replications, 8),
        (recovery["series"], alone, recovery["multiple"] * replications, 3),
    ]:
        for name, series in cases.items():
            if series:
                cells = series.get("periods", 0) * series.get("features", 0)
                yield Task(
                    case=name,
                    settings={"series": series, "options": options},
                    replications=count,
                    seconds=seconds * max(cells / 10_000, 1),
                    memory_mb=2000,
                )
