"""Measures a command beside the floor of the files that it reads and writes."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path

from figures import row
from harness import PROGRAMS, SEAM, Cost, cost_of, output_of

HEADINGS = "", "processor, s", "floor, s", "ratio", "MB"

# Each row's label, and the function of that label which measures and prints it.
Rows = Iterator[tuple[str, Callable[[str], None]]]


@cache
def start_up(*command: object) -> float:
    return min(cost_of(*command).processor for _ in range(5))


def floor_of(job: str, paths: Iterable[str | Path]) -> float:
    files = [file for path in map(Path, paths) for file in [path, *path.rglob("*")]]
    return float(output_of(PROGRAMS / "sizes_floor", job, *filter(Path.is_file, files)))


def write(name: str, text: str) -> str:
    Path(name).write_text(text)
    return name


def remove(*names: str | Path) -> None:
    for path in map(Path, names):
        shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def print_cost(label: str, cost: Cost, floor: float) -> None:
    seconds = [f"{each:.{3 if each < 1 else 2}f}" for each in (cost.processor, floor)]
    row(label, *seconds, f"{cost.processor / floor:.1f}", f"{cost.megabytes:,.0f}")


def measure(
    label: str,
    command: str,
    reads: Iterable[str | Path] = (),
    processes: int = 1,
    other_floor: Callable[[], float] = float,
) -> None:
    """Runs `seam COMMAND`, which may write `out` or `out.csv`. It then asks `other_floor`."""
    cost = cost_of(SEAM, *command.split())
    files = floor_of("read", reads) + floor_of("write", ["out", "out.csv"])
    print_cost(label, cost, processes * start_up(SEAM, "--version") + files + other_floor())
    remove("out", "out.csv")
