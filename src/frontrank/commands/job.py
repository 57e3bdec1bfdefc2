"""Run a command on a file."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import frontrank
from frontrank.commands.table import Command
from frontrank.core.errors import blaming
from frontrank.core.kinds import Names
from frontrank.core.messages import Caution
from frontrank.data.reading.names import rejoined
from frontrank.data.reading.options import Reading, UnitColumns
from frontrank.data.reading.reader import read_dataset, read_series
from frontrank.data.roles import ROLES, OtherTable
from frontrank.result import Result

SERIES = ("target", "time", "features")


@dataclass
class Job:
    """`given` has the values that the user chose, by option. `notify` hears the reader's notes."""

    command: Command
    file: str
    given: Mapping[str, Any]
    notify: Callable[[str], None]
    notes: list[str] = field(default_factory=list, init=False)
    source: dict[str, Any] = field(default_factory=dict, init=False)

    @property
    def other_files(self) -> dict[str, str]:
        declared = self.command.options.declared()
        tables = (name for name in declared if isinstance(declared[name].option, OtherTable))
        return {name: self.given[name] for name in tables if name in self.given}

    @property
    def for_reader(self) -> dict[str, Any]:
        """The keywords that read the file."""
        columns = [*UnitColumns.declared(), *ROLES] if self.command.reads_units else SERIES
        return self._given(*columns, *Reading.declared())

    @property
    def for_other_reader(self) -> dict[str, Any]:
        return {name: each for name, each in self.for_reader.items() if name != "prices"}

    @property
    def keywords(self) -> dict[str, Any]:
        """Those of the analysis."""
        spent = {*UnitColumns.declared(), *ROLES, *Reading.declared()}
        return {name: each for name, each in self.given.items() if name not in spent}

    def read(self) -> Callable[[], Result]:
        """Check the options and read the files. Returns the analysis, ready to be called."""
        reading, keywords = self._given(*Reading.declared()), self.keywords
        self.command.options.of(keywords)
        self.source = {
            "file": "standard input" if self.file == "-" else Path(self.file).name,
            **reading,
        }
        own = {"notify": self._note, **self._given("n_jobs")}
        if self.command.reads_units:
            data = read_dataset(self.file, **self.for_reader, **own)
            self.source |= {"units": len(data), "inputs": [*data.input_names]}
            self.source["outputs"] = [*data.output_names]
            for name, each in keywords.items():
                if isinstance(self.command.options.declared()[name].option, Names):
                    keywords[name] = rejoined(each, data.variable_names)
        else:
            data = read_series(self.file, **self.for_reader, **own)
        for name, file in self.other_files.items():
            with blaming(f"In the {name} file"):
                keywords[name] = read_dataset(file, **self.for_other_reader, **own)
        return lambda: getattr(frontrank, self.command.function)(data, **keywords)

    def with_source(self, result: Result) -> Result:
        """The result as it is handed on: with the file's name, and the notes on it."""
        return replace(result.noting(self.notes), settings=self.source | result.settings)

    def _given(self, *names: str) -> dict[str, Any]:
        return {name: self.given[name] for name in names if name in self.given}

    def _note(self, note: str) -> None:
        self.notes.append(Caution(note))
        self.notify(note)
