"""Sets an LSTM and Housner's model beside the simulated tank, and prints Markdown tables.

Usage: measure.py [MODEL]
"""

import json
import re
import sys
from pathlib import Path
from typing import NamedTuple

from figures import header, peak_error, read_columns, relative_rmse, summary_of
from harness import DATA, EXAMPLES, SCRATCH, made, seam

EXAMPLE = EXAMPLES / "nine-storey-tld"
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


def paper_conditions() -> list[Condition]:
    """Table 7 of Gao et al. (2023)."""
    rows = [
        ("elcentro", 0.8, 0.035, 0.3),
        ("kobe", 0.4, 0.015, None),
        ("kobe", 0.4, 0.005, 0.2),
        ("kobe", 2.0, 0.015, 0.3),
        ("sylmar", 0.8, 0.015, 0.3),
        ("hachinohe", 0.5, 0.015, 0.2),
    ]
    return [Condition(DATA / f"records/csv/{row[0]}_benchmark.csv", *row[1:]) for row in rows]


def errors(signal: list[float], reference: list[float]) -> str:
    """Peak error / relative RMSE, in percent."""
    return " / ".join(f"{100 * of(signal, reference):.2f}" for of in (peak_error, relative_rmse))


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
        summary = summary_of(self.folder / f"iterate-{tank.stem}")
        return " | ".join([str(summary["solver_runs"]), *map(errors, response, self.reference)])


def trained_model() -> Path:
    return made("train", made("run", EXAMPLE / "training.toml", "--embedded"), "--model", "lstm")


def report(conditions: list[Condition], model: Path) -> None:
    housner = EXAMPLE / "housner.toml"
    trials = [Trial(one, SCRATCH / str(number)) for number, one in enumerate(conditions, 1)]
    print("The force under the roof's true motion: peak error / relative RMSE, in %.")
    header("condition", "LSTM", "Housner")
    for trial in trials:
        print(f"| {trial.folder.name} | {trial.open_loop(model)} | {trial.open_loop(housner)} |")
    print("\nThe iteration's result, against stepping with the simulated tank.")
    header("condition", "model", "solver runs", "acceleration", "displacement", "force")
    for name, tank in (("LSTM", model), ("Housner", housner)):
        for trial in trials:
            print(f"| {trial.folder.name} | {name} | {trial.closed_loop(tank)} |", flush=True)


report(paper_conditions(), Path(sys.argv[1]).resolve() if sys.argv[1:] else trained_model())
