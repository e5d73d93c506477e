"""Times the training and serving of LS-SVMs, and prints Markdown tables.

Usage: measure.py [paper|default|millions|evaluation ...]
"""

import json
import sys
from pathlib import Path

from figures import chosen, header, row, seconds_per_step
from harness import EXAMPLES, PROGRAMS, SEAM, cost_of, made, new_path, output_of, seam, written

HERE = Path(__file__).resolve().parent
DAMPER = EXAMPLES / "mr-frame/damper.toml"


def noise_table(rows: int) -> Path:
    return made("drive", DAMPER, "--noise", "0.5:8", "--amplitude", "1,3,6,12mm",
                "--duration", rows / 4000, "--step", 0.001)


def train(label: str, table: Path, recipe: str) -> Path:
    """Prints its time, memory, validation error and step, and returns the model."""
    model = new_path("damper.model")
    cost = cost_of(SEAM, "train", table, "--model", "lssvm", "--recipe", recipe, "--out", model)
    [errors] = json.loads(seam("inspect", model, "--json"))["validation"].values()
    step = float(output_of(PROGRAMS / "lssvm_step", model))
    row(label, f"{cost.wall:.2f}", f"{cost.megabytes:.0f}", f"{errors['rmse']:.3g}", f"{step:.2f}")
    return model


def print_header(title: str) -> None:
    header(title, "training, s", "memory, MB", "validation RMSE, N", "a served step, us")


def paper() -> None:
    table = noise_table(20_000)
    print_header("the paper's recipe")
    train("Seam", table, "paper")
    for search in "annealing", "grid":
        seconds, rmse = json.loads(output_of(sys.executable, HERE / "peer.py", table, search))
        row(f"scikit-learn, {search}", f"{seconds:.2f}", "", f"{rmse:.3g}", "")


def step_of_building(model: Path, dampers: int) -> float:
    """Microseconds a step, with the model in a process of its own."""
    frame = written('kind = "spring"\nstiffness = 2.42e7\n')
    places = [("frame", frame)] + [(f"damper{i}", model) for i in range(dampers)]
    building = written(
        'analysis = { step = 0.0002, duration = 2 }\n'
        'ground_motion = [{ synthetic = { pga = 2 }, direction = "ux" }]\n'
        'point = [{ name = "roof", dofs = ["ux"], mass = 16880 }]\n' + "".join(
            f'[[substructure]]\nname = "{name}"\npoints = ["roof"]\nfile = "{file}"\n'
            for name, file in places))
    return 1e6 * seconds_per_step(made("run", building))


def default() -> None:
    print_header("the default")
    model = train("100,000 rows", noise_table(100_000), "default")
    header("dampers on one served model", "us a step")
    for dampers in 1, 40:
        row(dampers, f"{step_of_building(model, dampers):.0f}")


def millions() -> None:
    print_header("the default")
    for rows in 1_000_000, 10_000_000:
        train(f"{rows:,} rows", noise_table(rows), "default")


def evaluation() -> None:
    rows = 400_000
    model = made("train", noise_table(20_000), "--recipe", "paper")
    ours = 1e6 * cost_of(SEAM, "evaluate", model, noise_table(rows)).processor / rows
    floor = float(output_of(PROGRAMS / "lssvm_floor"))
    header("evaluate, by the paper's recipe", "us a row", "its kernels alone", "ratio")
    row(f"{rows:,} rows", f"{ours:.2f}", f"{floor:.2f}", f"{ours / floor:.1f}")


for job in chosen(paper, default, millions, evaluation):
    job()
