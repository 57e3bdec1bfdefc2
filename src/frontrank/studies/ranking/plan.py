"""Turn the config into tasks that call `rank_inputs`."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

from frontrank.core.errors import DataError, require_choice
from frontrank.studies.framework.config import under_key
from frontrank.studies.framework.design import chosen_cells
from frontrank.studies.framework.task import Task
from frontrank.studies.own.methods import Method, Methods
from frontrank.studies.own.scenarios import Process, process_of
from frontrank.studies.ranking.cost import ranking_seconds
from frontrank.variables import methods as registry
from frontrank.variables.options import RankingOptions

# The libraries, and on a cluster the two Snakemake processes that wrap each job.
BASE_MEGABYTES = 900
PROGRAM_START_SECONDS = 0.3
SVF_METHODS = RankingOptions.picks()["method"].takers("solver")
STEP_METHODS = RankingOptions.picks()["method"].takers("procedure")


def scenario_tasks(config: dict[str, Any]) -> Iterator[Task]:
    methods = rankers(config, config)
    for cell in chosen_cells({key: config[key] for key in ("scenarios", "only")}):
        process = process_of(cell)
        for name, method in methods.items():
            keywords = keywords_of(method, {"scale": config["scale"]}, config)
            settings = {"scenario": process.description, "keywords": keywords}
            sizes = {"replications": config["replications"], "factors": cell.factors}
            yield ranking_task(cell.name, name, method, process, settings, **sizes)


def rankers(config: dict[str, Any], study: dict[str, Any], *key: str) -> dict[str, Method]:
    """The methods that a study names, with all that the config says of them."""
    methods = Methods(config, study, key, _built_in, _check_options)
    for name in config["options"]:
        methods.find(name, ("options",))
    found = dict(methods)
    for name in (name for name, method in found.items() if method.kind == "mean"):
        with under_key("own_methods", name):
            raise DataError("Only the efficiency study takes a mean of methods.")
    return found


def keywords_of(
    method: Method, defaults: dict[str, Any], svf: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """For `rank_inputs`. `svf` has the keys `procedure`, `solver` and, if published, `grid`."""
    if method.kind != "use":
        return {"method": method.recipe}
    if svf and method.target in STEP_METHODS:
        defaults = defaults | {"procedure": method.options.get("procedure", svf["procedure"])}
    if svf and method.target in SVF_METHODS:
        grid = svf["grid"] if defaults["procedure"] == "published" else {}
        defaults |= {"solver": svf["solver"], **{name: each for name, each in grid.items() if each}}
    return {"method": method.target, **defaults, **method.options}


def ranking_task(
    case: str, name: str, method: Method, process: Process, settings: dict[str, Any], **more: Any
) -> Task:
    entry = registry.find_method(method.target) if method.kind == "use" else registry.Method("")
    if method.target == "lasso" and (outputs := process.shape[2]) > 1:
        with under_key("methods"):
            raise DataError(f"lasso takes one output, and {case!r} has {outputs}.")
    ours = method.target if method.kind == "use" and not entry.is_own else None
    guess = ranking_seconds(ours, settings.get("keywords", method.options), process.shape)
    seconds = method.seconds or guess + PROGRAM_START_SECONDS * (method.kind == "command")
    return Task(
        case=case,
        method=name,
        # An installed method counts as a library, whose files no job watches.
        settings=settings | ({"source_code": entry.fingerprint()} if entry.is_own else {}),
        seconds=seconds,
        # What takes longer holds more, but far from in proportion.
        memory_mb=method.memory_mb or BASE_MEGABYTES + math.ceil(50 * seconds ** (1 / 3)),
        files=[*method.files, *process.files],
        functions=[*method.functions, *process.functions],
        **more,
    )


def _built_in(name: str) -> list[str]:
    return [*registry.METHODS, *([] if name in registry.METHODS else registry.installed_methods())]


def _check_options(method: str, options: dict[str, Any]) -> None:
    for name in options:
        require_choice("option", name, registry.find_method(method).takes)
    RankingOptions.of({"method": method, **options})
