"""Parts: Parquet files of consecutive replications, which say what they were made from.

Snakemake imports this, so pyarrow waits until there is a part.
"""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from frontrank.core.errors import DataError
from frontrank.core.files import atomic_path

if TYPE_CHECKING:
    import pyarrow as pa

FORMAT_VERSION = 2
METADATA_KEY = b"frontrank"
# No part reaches across a multiple of this, so all methods' parts can be read in step.
PART_REPLICATIONS = 10_000
# A task's fingerprint, and after it the edition: how often these replications were made before.
NAME = re.compile(r"[0-9a-f]{12}(?P<edition>\d*)_(?P<first>\d+)-(?P<last>\d+)\.parquet")


class Part(NamedTuple):
    """Replications `first` to `last`, both included, of those that a file holds."""

    path: str
    first: int
    last: int

    @property
    def case(self) -> str:
        return Path(self.path).parts[-3]

    @property
    def name(self) -> str:
        """Its path from the study's folder."""
        return "/".join(Path(self.path).parts[-4:])


def stored_parts(stem: Path, first: int, last: int) -> list[tuple[int, Part]]:
    """A task's parts with any of these replications, and their editions, the newest first."""
    found = (
        (int(name["edition"] or 0), Part(str(path), int(name["first"]), int(name["last"])))
        for path in stem.parent.glob(f"{stem.name}*")
        if (name := NAME.fullmatch(path.name))
    )
    return sorted(((n, p) for n, p in found if p.first <= last and first <= p.last), reverse=True)


def write_part(stem: Path, first: int, last: int, table: "pa.Table", facts: dict[str, Any]) -> Path:
    """As a new edition where it overlaps others, so that none is ever replaced."""
    import pyarrow.parquet as pq

    edition = next((newest + 1 for newest, _ in stored_parts(stem, first, last)), "")
    path = Path(f"{stem}{edition}_{first}-{last}.parquet")
    about = {"format_version": FORMAT_VERSION, **_identity(path), **facts}
    table = table.replace_schema_metadata({METADATA_KEY: json.dumps(about)})
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_path(path) as draft:
        pq.write_table(table, draft, write_page_checksum=True, write_statistics=False)
    return path


def facts_of(part: Part) -> dict[str, Any]:
    with opened(part) as (_, facts):
        return facts


@contextmanager
def opened(part: Part) -> Iterator[tuple[Any, dict[str, Any]]]:
    """Its file, and what that says of itself."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        with pq.ParquetFile(part.path, page_checksum_verification=True, pre_buffer=False) as file:
            facts = json.loads((file.metadata.metadata or {}).get(METADATA_KEY, "{}"))
            if not _identity(Path(part.path)).items() <= facts.items():
                raise ValueError("it holds other results than its name says")
            yield file, facts
    except FileNotFoundError:
        raise DataError(f"The part {part.path} is missing. Run the workflow again.") from None
    except (OSError, ValueError, pa.ArrowException) as error:
        raise DataError(
            f"The part {part.path} is damaged ({error}). Delete it and run the workflow again."
        ) from None


def _identity(path: Path) -> dict[str, Any]:
    """What a part says of its name, so that a copied or renamed file is noticed."""
    fingerprint, first, last = re.split("[_-]", path.stem)
    return {"fingerprint": fingerprint, "first": int(first), "last": int(last)}
