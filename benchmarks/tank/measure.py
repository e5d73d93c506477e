"""Sets an LSTM and Housner's model beside the simulated tank, and prints Markdown tables.

Usage: measure.py SEAM DATA_FOLDER [MODEL]
"""

import csv
import json
import math
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "nine-storey-tld"
EXAMPLE_MASS_RATIO = 0.02
STEP = 0.005
DURATION = 60


class Condition(NamedTuple):
    record: Path
    pga: float
    mass_ratio: float
    yield_factor: float | None  # None for an elastic building.


class Response(NamedTuple):
    """The roof's absolute acceleration and its displacement, and the tank's force."""

    acceleration: list[float]
    displacement: list[float]
    force: list[float]


def paper_conditions(data: Path) -> list[Condition]:
    """Table 7 of Gao et al. (2023)."""
    rows = [
        ("elcentro", 0.8, 0.035, 0.3),
        ("kobe", 0.4, 0.015, None),
        ("kobe", 0.4, 0.005, 0.2),
        ("kobe", 2.0, 0.015, 0.3),
        ("sylmar", 0.8, 0.015, 0.3),
        ("hachinohe", 0.5, 0.015, 0.2),
    ]
    return [Condition(data / f"records/csv/{row[0]}_benchmark.csv", *row[1:]) for row in rows]


def seam(*arguments: object) -> None:
    done = subprocess.run([sys.argv[1], *map(str, arguments)], capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"seam {arguments[0]} failed:\n{done.stderr}")


def read_columns(file: Path) -> dict[str, list[float]]:
    with file.open() as lines:
        return {column[0]: [float(x) for x in column[1:]] for column in zip(*csv.reader(lines))}


def errors(signal: list[float], reference: list[float]) -> str:
    """Peak error / relative RMSE, in percent."""
    peak_error = abs(max(abs(x) for x in signal) / max(abs(y) for y in reference) - 1)
    relative_rmse = math.dist(signal, reference) / math.hypot(*reference)
    return f"{100 * peak_error:.2f} / {100 * relative_rmse:.2f}"


class Trial:
    """The example, changed to one condition, in a folder of its own."""

    def __init__(self, condition: Condition, folder: Path) -> None:
        self.condition = condition
        self.folder = folder
        self.force_factor = condition.mass_ratio / EXAMPLE_MASS_RATIO
        folder.mkdir()
        (folder / "building.toml").write_text(self.building())
        (folder / "damper.toml").write_text((EXAMPLE / "damper.toml").read_text())
        damper = 'file = "damper.toml"\n'
        scaled = damper + f"scale = {{ force = {1 / self.force_factor} }}\n"
        experiment = (EXAMPLE / "experiment.toml").read_text().replace(damper, scaled)
        (folder / "experiment.toml").write_text(experiment)
        self.reference = self.solve("run", folder / "damper.toml")

    def building(self) -> str:
        text = (EXAMPLE / "building.toml").read_text()
        factor = self.condition.yield_factor
        if factor is None:
            return re.sub(r"^(law|yield_displacement|hardening) .*", "", text, flags=re.M)
        drifts = re.findall(r"yield_displacement = (.*)", text)[0]
        return text.replace(drifts, str([factor * drift for drift in json.loads(drifts)]))

    def solve(self, command: str, tank: Path) -> Response:
        out = self.folder / f"{command}-{tank.stem}"
        seam(
            *(command, self.folder / "experiment.toml", "--node", f"damper={tank}"),
            *("--record", self.condition.record, "--pga", self.condition.pga),
            *("--step", STEP, "--duration", DURATION, "--embedded", "--out", out),
        )
        table = read_columns(out / "response.csv")
        parts = zip(table["roof_ux_acceleration_m_s2"], table["ground_motion_ux_m_s2"])
        return Response(
            [relative + ground for relative, ground in parts],
            table["roof_ux_displacement_m"],
            table["damper_roof_ux_force_N"],
        )

    def open_loop(self, tank: Path) -> str:
        """The force's errors under the roof's true motion."""
        shaking = self.folder / "roof.csv"
        rows = (f"{i * STEP:.3f},{a}\n" for i, a in enumerate(self.reference.acceleration))
        shaking.write_text("time_s,acceleration_m_s2\n" + "".join(rows))
        out = self.folder / f"drive-{tank.stem}.csv"
        seam("drive", tank, "--record", shaking, "--step", STEP, "--out", out)
        force = next(column for name, column in read_columns(out).items() if "force" in name)
        return errors([self.force_factor * value for value in force], self.reference.force)

    def closed_loop(self, tank: Path) -> str:
        """The solver runs of the iteration, and the errors of its result."""
        response = self.solve("iterate", tank)
        summary = json.loads((self.folder / f"iterate-{tank.stem}/summary.json").read_text())
        return " | ".join([str(summary["solver_runs"]), *map(errors, response, self.reference)])


def trained_model(folder: Path) -> Path:
    seam("run", EXAMPLE / "training.toml", "--embedded", "--out", folder / "training")
    seam("train", folder / "training", "--model", "lstm", "--out", folder / "lstm.model")
    return folder / "lstm.model"


def report(conditions: list[Condition], model: Path, folder: Path) -> None:
    housner = EXAMPLE / "housner.toml"
    trials = [Trial(one, folder / str(number)) for number, one in enumerate(conditions, 1)]
    print("The force under the roof's true motion: peak error / relative RMSE, in %.\n")
    print("| condition | LSTM | Housner |\n|---|---|---|")
    for trial in trials:
        print(f"| {trial.folder.name} | {trial.open_loop(model)} | {trial.open_loop(housner)} |")
    print("\nThe iteration's result, against stepping with the simulated tank.\n")
    print("| condition | model | solver runs | acceleration | displacement | force |")
    print("|---|---|---|---|---|---|")
    for name, tank in (("LSTM", model), ("Housner", housner)):
        for trial in trials:
            print(f"| {trial.folder.name} | {name} | {trial.closed_loop(tank)} |", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        model = Path(sys.argv[3]).resolve() if len(sys.argv) > 3 else trained_model(folder)
        report(paper_conditions(Path(sys.argv[2]).resolve()), model, folder)


if __name__ == "__main__":
    main()
