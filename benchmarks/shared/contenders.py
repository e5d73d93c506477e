"""Runs one structure under one motion in Seam and in OpenSees, and times both."""

import os
import random
import re
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from figures import read_columns, relative_rmse, seconds_per_step
from harness import SCRATCH, SEAM, cost_of, new_path, written

RECORD_STEP = 0.01


class Motion(NamedTuple):
    record: Path
    step: float
    steps: int


class Run(NamedTuple):
    seconds_per_step: float
    other_seconds: float
    megabytes: float
    columns: dict[str, list[float]]
    settings: str = ""


def shaking(peak: float, step: float, steps: int) -> Motion:
    """Seeded noise from rest, mostly from 0.3 to 2 Hz, which never dies down."""
    noise = random.Random(1)
    low = [0.0, 0.0]
    values = [0.0, 0.0]
    for _ in range(round(steps * step / RECORD_STEP)):
        low.append(1.85 * low[-1] - 0.865 * low[-2] + noise.gauss(0, 1))
        values.append(0.98 * values[-1] + low[-1] - low[-2])
    scale = peak / max(abs(value) for value in values)
    record = written("".join(f"{scale * value}\n" for value in values), "record.txt")
    return Motion(record, step, steps)


def seam(experiment: Path, motion: Motion, *options: str) -> Run:
    out = new_path()
    cost = cost_of(SEAM, "run", experiment, "--embedded", "--out", out,
                   "--record", motion.record, "--record-units", "m/s2",
                   "--record-step", RECORD_STEP, "--step", motion.step,
                   "--duration", motion.steps * motion.step, *options)
    step = seconds_per_step(out)
    # Without the row of t = 0, which OpenSees does not record.
    table = read_columns(out / "response.csv", rows=10_001)
    columns = {name: values[1:] for name, values in table.items()}
    shutil.rmtree(out)
    return Run(step, cost.wall - step * motion.steps, cost.megabytes, columns)


def opensees(script: Path, motion: Motion, system: str, algorithm: str,
             numberer: str, wanted: str = "one") -> Run | None:
    """None if it does not converge. Its one column is named ''."""
    results = SCRATCH / "results.txt"
    cost = cost_of(
        Path(os.environ["SEAM_OPENSEES_DIR"]) / "OpenSees", script, motion.record, RECORD_STEP,
        motion.step, motion.steps, results, numberer, system, algorithm, wanted)
    found = re.search(r"seconds_per_step (\S+)", cost.printed)
    if not found:
        return None
    step = float(found[1])
    return Run(step, cost.wall - step * motion.steps, cost.megabytes,
               {"": list(map(float, results.read_text().split()))}, f"{system}, {algorithm}")


def gap(values: list[float], reference: list[float]) -> float:
    """The relative RMSE, over the steps that both have."""
    steps = min(len(values), len(reference))
    return relative_rmse(values[:steps], reference[:steps])


def fastest(runs: Iterable[Run | None], accept: Callable[[Run], bool] = lambda _: True) -> Run:
    return min((run for run in runs if run and accept(run)), key=lambda run: run.seconds_per_step)
