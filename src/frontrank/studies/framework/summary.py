"""What a study's `summarise` works with: its parts going in, tables and figures coming out."""

import shlex
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import pandas as pd

from frontrank.core.caching import cached_property
from frontrank.core.errors import DataError
from frontrank.core.files import atomic_path
from frontrank.core.messages import listing
from frontrank.core.registry import Entry
from frontrank.output.document import Document
from frontrank.output.write import write_results
from frontrank.studies.framework.frames import batches, dask_frame, rows_of
from frontrank.studies.framework.layout import latex, markdown
from frontrank.studies.framework.parts import Part, facts_of
from frontrank.studies.framework.sources import IN_PACKAGE, Sources
from frontrank.studies.framework.study import Study

if TYPE_CHECKING:
    import dask.dataframe as dd
    from matplotlib.figure import Figure

Reduced = TypeVar("Reduced")
KEYS, OUTCOME = ["case", "method", "replication"], ["failure", "wall_seconds"]


@dataclass(frozen=True, kw_only=True)
class Summary(Study):
    """A study whose `parts` hold every replication."""

    parts: Sequence[Part]

    @classmethod
    def of(cls, study: Study) -> Self:
        """Only of parts that were made from the code and files as they are now."""
        sources, parts = Sources(), []
        for task in study.tasks:
            if (found := study.progress(task, sources)).missing:
                names = sorted(name.replace(IN_PACKAGE, "frontrank/") for name in found.changed)
                why = f"not from {listing(names)} as it is now" if names else "missing"
                raise DataError(
                    f"Replications {'-'.join(map(str, found.missing[0]))} of {task.case}, "
                    f"{task.method} are {why}. Run the workflow again."
                )
            parts += found.parts
        return cls(**vars(study), parts=parts)

    def read(
        self, columns: Sequence[str] | None = None, cases: Collection[str] | None = None
    ) -> "dd.DataFrame":
        """The rows of replications that did not fail. Naming the columns saves time and memory."""
        chosen = [part for part in self.parts if cases is None or part.case in cases]
        return dask_frame(chosen, columns, with_failures=False)

    def reduce(
        self, function: Callable[[pd.DataFrame], Reduced], columns: Sequence[str]
    ) -> list[Reduced]:
        """Apply `function` to `batches` of rows, with failures, `KEYS` and `OUTCOME`."""
        names = [*dict.fromkeys([*KEYS, *OUTCOME, *columns])]

        def reduced(parts: list[Part]) -> Reduced:
            return function(rows_of(parts, names).to_pandas(use_threads=False))

        work = [partial(reduced, parts) for parts in batches(self.parts)]
        if len(work) == 1 and not self.config["dask_scheduler"]:
            return [work[0]()]  # sooner than Dask is imported
        import dask

        return [*dask.compute(*(dask.delayed(each)() for each in work))]

    @cached_property
    def failures(self) -> pd.DataFrame:
        failing = [part for part in self.parts if facts_of(part)["failed"]]
        rows = rows_of(failing, [*KEYS, "seed", "failure"]).drop_null().to_pandas()
        return rows.rename(columns={"failure": "message"})

    @property
    def failure_note(self) -> str:
        if self.failures.empty:
            return ""
        totals = Counter[str]()
        for task in self.tasks:
            totals[task.method] += task.replications
        counts = Counter(self.failures["method"]).most_common()
        rates = "; ".join(f"{method}, {count:,} of {totals[method]:,}" for method, count in counts)
        first = shlex.join(map(str, [self.folder, *self.failures.iloc[0][KEYS]]))
        return (
            f"Replications failed: {rates}. failures.md has the reasons. To replay one: "
            f"`python -m frontrank.studies replay {first}`"
        )

    def write_table(
        self, name: str, table: pd.DataFrame, shown: pd.DataFrame | None = None
    ) -> None:
        """Write Parquet and CSV, and `shown`, a layout for people, as Markdown and LaTeX."""
        for ending in ("parquet", "csv"):
            write_results(Document(title=name, table=table), self._path(f"{name}.{ending}"))
        shown, note = table if shown is None else shown, self.failure_note
        texts = {"md": markdown(shown) + f"\n{note}\n" * bool(note), "tex": latex(shown)}
        for ending, text in texts.items():
            with atomic_path(self._path(f"{name}.{ending}")) as draft:
                draft.write_text(text, encoding="utf-8")

    def write_figure(self, name: str, figure: "Figure") -> None:
        from matplotlib import rc_context

        from frontrank.output.figures import write_figure

        # Once, since matplotlib would draw the figure twice for each file.
        if figure.axes and (engine := figure.get_layout_engine()):
            engine.execute(figure)
            figure.set_layout_engine(None)
        with rc_context({"savefig.dpi": 130}):
            for ending in ("png", "pdf"):
                write_figure(figure, self._path(f"{name}.{ending}"))

    def _path(self, filename: str) -> Path:
        (self.folder / "summary").mkdir(parents=True, exist_ok=True)
        return self.folder / "summary" / filename


def summarise(summary: Summary) -> None:
    """Run the study's own `summarise`, on the config's Dask scheduler or else on threads."""
    by_reason = summary.failures.groupby(["case", "method", "message"], sort=False)
    firsts = {"first": ("replication", "first"), "seed": ("seed", "first")}
    shown = by_reason.agg(failures=("seed", "size"), **firsts).reset_index()
    summary.write_table("failures", summary.failures, shown)
    with _scheduler(summary.config["dask_scheduler"]):
        try:
            Entry(summary.function("summarise")).load()(summary)
        except Exception as error:
            if summary.failure_note:
                error.add_note(f"{summary.failure_note}\n{markdown(shown.head())}")
            raise


def _scheduler(address: str | None) -> AbstractContextManager[Any]:
    if not address:
        return nullcontext()
    from distributed import Client

    try:
        return Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise DataError(
            f"No Dask scheduler answers at {address} ({error}). "
            "Correct the config key dask_scheduler, or leave it empty."
        ) from None
