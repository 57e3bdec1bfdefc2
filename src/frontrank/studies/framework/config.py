"""Load the workflow's config, check it against its schemas, and name the key of a mistake.

Snakemake's own `configfile` takes scenario 8 and "8" for two. Its `validate` finds no schema that
is not a file, and refuses the numbers inside `--config` values, which it leaves as text.
"""

import math
from collections.abc import Sequence
from contextlib import AbstractContextManager, suppress
from functools import cache, reduce
from operator import getitem
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError
from jsonschema.exceptions import best_match
from jsonschema.validators import extend
from referencing import Registry, Resource
from referencing.jsonschema import DRAFT202012
from snakemake.utils import update_config

from frontrank.core.errors import DataError, blaming
from frontrank.core.messages import suggestion
from frontrank.studies.framework.declared import DECLARED
from frontrank.studies.framework.sources import CHECKOUT

SCHEMAS = CHECKOUT / "workflow" / "schemas"
# Keys of the top level that a study may also have under its own name.
SHARED = ("replications", "replications_per_job", "time_limit", "methods", "only")
# JSON Schema takes 50.0 for an integer, but Python cannot count up to it.
_TYPES = Draft202012Validator.TYPE_CHECKER.redefine("integer", lambda _, value: type(value) is int)
Validator = extend(Draft202012Validator, type_checker=_TYPES)


def default_files(studies: Sequence[str]) -> list[Path]:
    return [*filter(Path.exists, (CHECKOUT / f"config/{n}.yaml" for n in ("config", *studies)))]


def load_config(studies: Sequence[str], *layers: dict[str, Any]) -> dict[str, Any]:
    """The defaults under what the user gave, in `layers` of which the last wins."""
    config: dict[str, Any] = {}
    for layer in [*map(_read, default_files(studies)), *layers]:
        update_config(config, _normalised(layer))
    schema = _schema("config.schema.yaml").contents
    files = {name: f"{name}.schema.yaml" for name in studies}
    own = {name: {"$ref": file} for name, file in files.items() if (SCHEMAS / file).exists()}
    config = checked(config, schema | {"properties": schema["properties"] | own})
    # A key that is given at the top level holds for every study, unless given for it as well.
    for path in [*([n] for n in studies), *(["own_studies", n] for n in config["own_studies"])]:
        section = _at(config, path)
        for key in filter(section.__contains__, SHARED):
            giving = [layer for layer in layers if key in layer or key in _at(layer, path)]
            if giving and key not in _at(giving[-1], path):
                section[key] = config[key]
    return config


def checked(value: Any, schema: dict[str, Any], at: Sequence[str] = ()) -> Any:
    """For a value `at` this key. A schema may refer to another by its file, or to `DECLARED`."""
    validator = Validator(schema, registry=Registry(retrieve=_schema))  # type: ignore[call-arg]
    while errors := list(validator.iter_errors(value := _normalised(value, *at))):
        if not any(_convert(value, error) for error in errors):
            raise DataError(_describe(best_match(errors), at))
    return value


def under_key(*path: str) -> AbstractContextManager[None]:
    """Blame this key of the config for a DataError within the block."""
    return blaming(_key(path))


def spelt_value(value: Any) -> Any:
    """The number or truth value that a text spells, also within a list; else the value itself."""
    if isinstance(value, list):
        return [spelt_value(item) for item in value]
    if not isinstance(value, str):
        return value
    for parse in (int, float):
        with suppress(ValueError):
            return parse(value)
    return {"true": True, "false": False, "null": None}.get(value.lower(), value)


def _normalised(value: Any, *path: str | int) -> Any:
    """A copy that is fit for JSON, in which settings are hashed and sent to jobs."""
    if isinstance(value, dict):
        entries: dict[str, Any] = {}
        # Scenario 2 has a number for its name in YAML, but text in JSON and on the command line.
        for key, entry in value.items():
            update_config(entries, {str(key): _normalised(entry, *path, str(key))})
        return entries
    if isinstance(value, list):
        return [_normalised(item, *path, index) for index, item in enumerate(value)]
    if isinstance(value, float) and not math.isfinite(value):
        raise DataError(f"{_key(path)}: {value} is not a finite number.")
    return value


def _at(config: dict[str, Any], path: Sequence[str]) -> dict[str, Any]:
    return reduce(lambda held, key: held.get(key) or {}, path, config)


def _key(path: Sequence[str | int]) -> str:
    key = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path)
    return f"Config key {key.removeprefix('.')}"


def _read(path: Path) -> Any:
    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


@cache
def _schema(name: str) -> Resource[Any]:
    schema = DECLARED[name]() if name in DECLARED else _read(SCHEMAS / name)
    schema.pop("$schema", None)  # or jsonschema would return to its own validator there
    return DRAFT202012.create_resource(schema)


def _describe(error: ValidationError, at: Sequence[str]) -> str:
    path = [*at, *error.absolute_path]
    value: Any = error.instance
    rules: Any = error.schema
    if error.validator == "additionalProperties" and (known := rules.get("properties")):
        unknown = next(key for key in value if key not in known)
        hint = suggestion(unknown, known) or f" Known keys: {', '.join(known)}."
        return f"{_key([*path, unknown])}: there is no such key.{hint}"
    if error.validator == "required":
        missing = next(key for key in rules["required"] if key not in value)
        return f"{_key([*path, missing])}: it is required, but missing."
    hint = suggestion(value, map(str, rules["enum"])) if error.validator == "enum" else ""
    return f"{_key(path)}: {error.message}.{hint}"


def _convert(config: Any, error: ValidationError) -> bool:
    """Where a value has the wrong type, take the number or list that it spells. Say if it did.

    YAML reads 1e-3 as text, and Snakemake does so with every number inside a `--config` value.
    """
    if any(_convert(config, cause) for cause in error.context or ()):
        return True
    if error.validator != "type" or not error.absolute_path:
        return False
    given, wanted = error.instance, str(error.validator_value)
    value = spelt_value(given)
    is_item = type(value) in (str, int, float)
    if "array" in wanted and is_item and not error.parent:
        value = [item.strip() for item in str(given).split(",")]
    elif "integer" in wanted and isinstance(value, float) and value.is_integer():
        value = int(value)
    elif type(value) is type(given):
        return False
    *parents, key = error.absolute_path
    reduce(getitem, parents, config)[key] = value
    return True
