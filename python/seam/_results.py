"""Reads a run's folder into arrays."""

import csv
import functools
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO

from ._errors import Error, suggest_name
from ._node import Array
from ._rows import read_rows

_SUMMARY_FORMAT = 1


class Table(Mapping[str, Array]):
    """Columns by their headers. `array` holds them all, with a row for each step."""

    def __init__(self, names: Sequence[str], array: Array) -> None:
        self.array = array
        self._places = {name: place for place, name in enumerate(names)}

    def __getitem__(self, name: str) -> Array:
        if name not in self._places:
            raise KeyError(f"There is no column '{name}'. {suggest_name(self._places, name)}")
        return self.array[:, self._places[name]]

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __repr__(self) -> str:
        return f"<Table of {len(self.array)} rows: {', '.join(self)}>"


class Run:
    """Each table is read when it is first used."""

    def __init__(self, folder: Path, columns: Sequence[str] | None) -> None:
        self.folder = folder
        self._columns = columns

    @functools.cached_property
    def summary(self) -> dict[str, Any]:
        file = self.folder / "summary.json"
        try:
            summary = dict(json.loads(file.read_bytes()))
        except FileNotFoundError:
            raise Error(f"There is no {file}: the run is still going, or was killed.") from None
        except (OSError, ValueError, TypeError) as failure:
            raise Error(f"Cannot read {file}: {failure}.") from None
        if (found := summary.get("format_version")) != _SUMMARY_FORMAT:
            raise Error(f"{file} has format {found}; this package reads format {_SUMMARY_FORMAT}.")
        return summary

    @functools.cached_property
    def response(self) -> Table:
        return self._read("response.csv", "dynamic")

    @functools.cached_property
    def static(self) -> Table:
        return self._read("static.csv", "static")

    def _read(self, name: str, stage: str) -> Table:
        file = self.folder / name
        has_ended = (self.folder / "summary.json").exists()
        try:
            with open(file, "rb") as lines:
                return _read_table(lines, self._columns, has_ended)
        except FileNotFoundError:
            raise Error(f"There is no {file}: the run took no {stage} step.") from None
        except (OSError, ValueError, csv.Error) as failure:
            raise Error(f"Cannot read {file}: {failure}") from None


def _read_table(file: BinaryIO, wanted: Sequence[str] | None, is_complete: bool) -> Table:
    first_line = file.readline().decode("utf-8-sig")
    headers = [name.strip() for name in next(csv.reader([first_line]))]
    if len(headers) == 1 and set(headers[0]) & set(";\t") or not headers:
        raise ValueError("expected a first line of names between commas, as Seam writes it.")
    places = {name: place for place, name in enumerate(headers)}
    names = headers if wanted is None else wanted
    for name in names:
        if name not in places:
            raise ValueError(f"there is no column '{name}'. {suggest_name(headers, name)}")
    chosen = None if wanted is None else [places[name] for name in wanted]
    return Table(names, read_rows(file, len(headers), chosen, is_complete))


def read_run(folder: "str | os.PathLike[str]", columns: Sequence[str] | None = None) -> Run:
    """A run's `response`, `static` and `summary`, to the last digit. Naming the `columns` saves
    most of the time and memory that a wide table takes."""
    path = Path(folder)
    if not any((path / name).exists() for name in ("summary.json", "response.csv", "static.csv")):
        raise Error(f"{path} holds no run. Give the folder that seam run wrote.")
    if columns is not None and len(columns) == 0:
        raise Error("columns is empty; expected the names of some, or None for all.")
    return Run(path, [columns] if isinstance(columns, str) else columns)
