"""Parts as pandas and Dask frames."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from frontrank.studies.framework.parts import NAME, PART_REPLICATIONS, Part, opened

if TYPE_CHECKING:
    import dask.dataframe as dd

# Replications times methods. Dask pays for each batch, and each thread holds one in memory.
BATCH = 20_000
COMMON = {
    **dict.fromkeys(["case", "method"], pa.string()),
    **dict.fromkeys(["replication", "seed"], pa.int64()),
    **dict.fromkeys(["seconds", "child_seconds", "wall_seconds"], pa.float64()),
    **dict.fromkeys(["failure", "cpu", "libraries", "package_version"], pa.string()),
    "format_version": pa.int64(),
}


def read_results(folder: str | Path, columns: Sequence[str] | None = None) -> "dd.DataFrame":
    """The rows behind a study's summary, failures too, from its folder. It may be of any format."""
    manifest = json.loads(Path(folder, "manifest.json").read_text())
    # Format 1 lists its parts only among the checksums, and uses the whole of each.
    named = manifest.get("parts") or [
        (name, int(match["first"]), int(match["last"]))
        for name in manifest["sha256"]
        if (match := NAME.search(name))
    ]
    parts = [Part(str(Path(folder, name).absolute()), *span) for name, *span in named]
    return dask_frame(parts, columns, with_failures=True)


def rows_of(parts: Sequence[Part], columns: Sequence[str]) -> pa.Table:
    """In the parts' order. A column that a part lacks, as do those of format 1, is null there."""
    tables = [pa.table({name: pa.nulls(0, COMMON.get(name)) for name in columns})]
    for part in parts:
        with opened(part) as (file, facts):
            table = file.read([*{*columns, "replication"}], use_threads=False)
        if (part.first, part.last) != (facts["first"], facts["last"]):
            wanted = pa.array(range(part.first, part.last + 1))
            table = table.filter(pc.is_in(table["replication"], wanted))
        tables.append(table)
    return pa.concat_tables(tables, promote_options="permissive").select(columns)


def schema_of(parts: Sequence[Part]) -> pa.Schema:
    schemas = [pa.schema(COMMON)]
    for part in parts:
        with opened(part) as (file, _):
            schemas.append(file.schema_arrow)
    return pa.unify_schemas(schemas, promote_options="permissive")


def batches(parts: Sequence[Part]) -> list[list[Part]]:
    """Each has all methods' rows of its replications, and no size of jobs changes it."""
    in_step = defaultdict(list)
    for part in parts:
        in_step[part.case, (part.first - 1) // PART_REPLICATIONS].append(part)
    found, size = defaultdict[int, list[Part]](list), 0
    for each in in_step.values():
        found[size // BATCH] += each
        size += sum(part.last - part.first + 1 for part in each)
    return [*found.values()]


def dask_frame(
    parts: Sequence[Part], columns: Sequence[str] | None, with_failures: bool
) -> "dd.DataFrame":
    import dask
    import dask.dataframe as dd

    empty = schema_of(parts).empty_table()
    empty = empty.select(columns or empty.column_names)
    # Text is text already, and Dask would turn columns of lists into text too.
    with dask.config.set({"dataframe.convert-string": False}):
        return dd.from_map(
            _partition,
            [*map(json.dumps, batches(parts))],
            args=[empty.schema, with_failures],
            meta=empty.to_pandas(),
            enforce_metadata=False,
        )


def _partition(parts: str, schema: pa.Schema, with_failures: bool) -> pd.DataFrame:
    table = rows_of([*map(Part._make, json.loads(parts))], [*{*schema.names, "failure"}])
    if not with_failures:
        table = table.filter(table["failure"].is_null())
    return table.select(schema.names).cast(schema).to_pandas(use_threads=False)
