"""Runs one structure under one motion in Seam and in OpenSees, and times both."""

import csv
import json
import math
import os
import random
import re
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
SCRATCH = tempfile.TemporaryDirectory()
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
    record = Path(tempfile.mkdtemp(dir=SCRATCH.name)) / "record.txt"
    scale = peak / max(abs(value) for value in values)
    record.write_text("".join(f"{scale * value}\n" for value in values))
    return Motion(record, step, steps)


def execute(command: list[object]) -> tuple[str, float, float]:
    """Returns what it printed, its seconds and its peak megabytes."""
    start = time.perf_counter()
    # GNU time's own small process stands between, so that this one's memory is not counted.
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *map(str, command)], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode != 0:
        raise SystemExit(done.stdout)
    return done.stdout, time.perf_counter() - start, float(done.stdout.split()[-1]) / 1024


def seam(experiment: Path, motion: Motion, *options: str) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder) / "run"
        _, seconds, megabytes = execute([
            ROOT / "build/bin/seam", "run", experiment, "--embedded", "--out", out,
            "--record", motion.record, "--record-units", "m/s2", "--record-step", RECORD_STEP,
            "--step", motion.step, "--duration", motion.steps * motion.step, *options])
        step = json.loads((out / "summary.json").read_text())["seconds_per_step"]
        with open(out / "response.csv") as file:
            names, _, *values = islice(csv.reader(file), 10_002)
    columns = {name: [float(row[i]) for row in values] for i, name in enumerate(names)}
    return Run(step, seconds - step * motion.steps, megabytes, columns)


def opensees(script: Path, motion: Motion, system: str, algorithm: str,
             numberer: str, wanted: str = "one") -> Run | None:
    """None if it does not converge. Its one column is named ''."""
    results = Path(SCRATCH.name) / "results.txt"
    text, seconds, megabytes = execute([
        Path(os.environ["SEAM_OPENSEES_DIR"]) / "OpenSees", script, motion.record, RECORD_STEP,
        motion.step, motion.steps, results, numberer, system, algorithm, wanted])
    found = re.search(r"seconds_per_step (\S+)", text)
    if not found:
        return None
    step = float(found[1])
    return Run(step, seconds - step * motion.steps, megabytes,
               {"": list(map(float, results.read_text().split()))}, f"{system}, {algorithm}")


def gap(values: list[float], reference: list[float]) -> float:
    """The relative RMSE, over the steps that both have."""
    pairs = list(zip(values, reference))
    return math.sqrt(sum((x - y) ** 2 for x, y in pairs) / sum(y * y for _, y in pairs))


def fastest(runs: Iterable[Run | None], accept: Callable[[Run], bool] = lambda _: True) -> Run:
    return min((run for run in runs if run and accept(run)), key=lambda run: run.seconds_per_step)
