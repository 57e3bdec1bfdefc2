"""The replications of one case and method."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from frontrank.studies.framework.fingerprints import fingerprint
from frontrank.studies.framework.parts import FORMAT_VERSION

DESIGN = "design"  # the factor that names the scenario from which a cell comes


@dataclass(frozen=True, kw_only=True)
class Task:
    """`settings` holds, as JSON, all that a replication depends on but for code and files.

    `functions` are users' own, as `file.py:name`, and `files` are read where Python cannot see it.
    `seconds` (for one replication) and `memory_mb` are estimates, by which jobs are sized.
    """

    case: str
    settings: dict[str, Any]
    method: str = "default"
    replications: int = 1
    replications_per_job: int | None = None
    seconds: float = 1.0
    memory_mb: int = 1000
    files: Sequence[str] = ()
    functions: Sequence[str] = ()
    factors: dict[str, Any] = field(default_factory=dict)

    @property
    def own_files(self) -> list[str]:
        return [*map(str, self.files), *(name.rpartition(":")[0] for name in self.functions)]

    def fingerprint(self, seed: int) -> str:
        return fingerprint(FORMAT_VERSION, seed, self.case, self.method, self.settings)
