"""Times the training and serving of LS-SVMs, and prints Markdown tables.

Usage: measure.py FOLDER_OF_PROGRAMS [paper|default|million ...]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

PROGRAMS = Path(sys.argv[1]).resolve()
HERE = Path(__file__).resolve().parent
DAMPER = HERE.parents[1] / "examples/mr-frame/damper.toml"


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, capture_output=True, text=True).stdout


def noise_table(rows: int) -> str:
    name = f"noise{rows}.csv"
    output_of(PROGRAMS / "seam", "drive", DAMPER, "--noise", "0.5:8", "--amplitude", "1,3,6,12mm",
              "--duration", rows / 4000, "--step", 0.001, "--out", name)
    return name


def train(table: str, recipe: str) -> tuple[str, str]:
    """The model, and the cells for its time, memory, validation error and step."""
    model = f"{table}.{recipe}.model"
    start = time.perf_counter()
    process = subprocess.Popen(
        [PROGRAMS / "seam", "train", table, "--model", "lssvm", "--recipe", recipe, "--out", model],
        stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, _, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    [errors] = json.loads(output_of(PROGRAMS / "seam", "inspect", model, "--json"))[
        "validation"].values()
    step = float(output_of(PROGRAMS / "lssvm_step", model))
    return model, (f"{seconds:.2f} | {usage.ru_maxrss / 1024:.0f} | {errors['rmse']:.3g} | "
                   f"{step:.2f}")


def print_header(title: str) -> None:
    print(f"\n| {title} | training, s | memory, MB | validation RMSE, N | a served step, us |")
    print("|---" * 5 + "|")


def paper() -> None:
    table = noise_table(20_000)
    print_header("the paper's recipe")
    print(f"| Seam | {train(table, 'paper')[1]} |", flush=True)
    for search in "annealing", "grid":
        seconds, rmse = json.loads(output_of(sys.executable, HERE / "peer.py", table, search))
        print(f"| scikit-learn, {search} | {seconds:.2f} | | {rmse:.3g} | |", flush=True)


def step_of_building(model: str, dampers: int) -> float:
    """Microseconds a step, with the model in a process of its own."""
    Path("frame.toml").write_text('kind = "spring"\nstiffness = 2.42e7\n')
    places = [("frame", "frame.toml")] + [(f"damper{i}", model) for i in range(dampers)]
    Path("building.toml").write_text(
        'analysis = { step = 0.0002, duration = 2 }\n'
        'ground_motion = [{ synthetic = { pga = 2 }, direction = "ux" }]\n'
        'point = [{ name = "roof", dofs = ["ux"], mass = 16880 }]\n' + "".join(
            f'[[substructure]]\nname = "{name}"\npoints = ["roof"]\nfile = "{file}"\n'
            for name, file in places))
    output_of(PROGRAMS / "seam", "run", "building.toml", "--out", f"run{dampers}")
    return 1e6 * float(json.loads(Path(f"run{dampers}/summary.json").read_text())[
        "seconds_per_step"])


def default() -> None:
    print_header("the default")
    model, cells = train(noise_table(100_000), "default")
    print(f"| 100,000 rows | {cells} |")
    print("\n| dampers on one served model | us a step |\n|---|---|")
    for dampers in 1, 40:
        print(f"| {dampers} | {step_of_building(model, dampers):.0f} |")


def million() -> None:
    print_header("the default")
    print(f"| 1,000,000 rows | {train(noise_table(1_000_000), 'default')[1]} |")


def main() -> None:
    tables = {table.__name__: table for table in (paper, default, million)}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for name in sys.argv[2:] or tables:
            tables[name]()


main()
