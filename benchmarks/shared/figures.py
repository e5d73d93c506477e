"""Reads what a run wrote, compares histories, and prints the benchmarks' Markdown tables."""

import csv
import json
import math
import sys
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

Table = TypeVar("Table", bound=Callable[..., None])


def summary_of(run: Path) -> Any:
    return json.loads((run / "summary.json").read_text())


def seconds_per_step(run: Path) -> float:
    return float(summary_of(run)["seconds_per_step"])


def read_columns(table: Path, *names: str, rows: int | None = None) -> dict[str, list[float]]:
    """The named columns, or all, of its first `rows` rows, or all."""
    with table.open() as lines:
        cells = csv.reader(lines)
        headers = next(cells)
        places = [headers.index(name) for name in names] or range(len(headers))
        values = [[float(line[place]) for place in places] for line in islice(cells, rows)]
    return {headers[place]: list(column) for place, column in zip(places, zip(*values))}


def relative_rmse(values: Sequence[float], reference: Sequence[float]) -> float:
    return math.dist(values, reference) / math.hypot(*reference)


def peak_error(values: Sequence[float], reference: Sequence[float]) -> float:
    return abs(max(abs(x) for x in values) / max(abs(y) for y in reference) - 1)


def row(*cells: object) -> None:
    print("|" + "".join(f" {cell} |" if cell != "" else " |" for cell in cells), flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def chosen(*tables: Table) -> list[Table]:
    """The functions that the command line names, or all."""
    by_name = {table.__name__: table for table in tables}
    if unknown := set(sys.argv[1:]) - by_name.keys():
        sys.exit(f"There is no table '{unknown.pop()}'; expected {', '.join(by_name)}.")
    return [by_name[name] for name in sys.argv[1:] or by_name]
