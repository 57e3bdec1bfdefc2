"""Check a cell of a design, which the simulator draws or a generator of the user's."""

from collections.abc import Collection
from typing import Any, NamedTuple

from frontrank.core.errors import DataError, require_choice
from frontrank.studies.framework.config import checked, spelt_value, under_key
from frontrank.studies.framework.design import Cell
from frontrank.studies.own.methods import check_function, existing
from frontrank.studies.simulation.scenario import Scenario
from frontrank.units.options import SIDES


class Process(NamedTuple):
    """`description` goes into a task's settings. `shape` counts units, inputs and outputs."""

    description: dict[str, Any]
    shape: tuple[int, int, int]
    files: list[str]
    functions: list[str]


def process_of(cell: Cell, given: Collection[str] = (), any_table: bool = False) -> Process:
    """`given` are keywords that the study passes to a generator that names them.

    Only a study that takes `any_table` knows what to make of costs, panels and context.
    """
    if "function" not in cell.description:
        description = checked(cell.description, {"$ref": "scenario.schema.yaml"}, cell.key)
        with under_key(*cell.key):
            known = Scenario.from_config(description)
            if not any_table and (known.cost or known.periods > 1 or known.trait_is_context):
                raise DataError("Only the families study takes cost, periods and trait_is_context.")
        return Process(
            description, (known.n * known.periods, len(known.input_names), known.outputs), [], []
        )
    keys = dict(cell.description)
    function, files = keys.pop("function"), keys.pop("files", ())
    options = {name: spelt_value(each) for name, each in (keys.pop("options", {}) | keys).items()}
    with under_key(*cell.key):
        check_function(function, ["rng"], options, given)
        units = options["n"] if isinstance(options.get("n"), int) else 50
        description = {"function": function, "options": options}
        return Process(description, (units, 3, 1), existing(files), [function])


def sides_of(cell: Cell) -> dict[str, Any]:
    """Take from a cell's description the side that is scored, and the one where errors arise."""
    sides = {"orientation": cell.description.pop("orientation", "output")}
    sides["errors_in"] = cell.description.pop("errors_in", sides["orientation"])
    with under_key(*cell.key):
        for name, side in sides.items():
            require_choice(name, side, SIDES)
    return sides


def setup_of(cell: Cell) -> dict[str, Any]:
    """Take its `setup`, if it has one, as a part of a task's settings."""
    if "setup" not in cell.description:
        return {}
    with under_key(*cell.key):
        if any(map(cell.description.get, ["function", "noise", "outliers"])):
            raise DataError("A scenario with a setup takes no function, noise or outliers.")
    given = cell.description.pop("setup")
    return {"setup": checked(given, {"$ref": "setup.schema.yaml"}, (*cell.key, "setup"))}
