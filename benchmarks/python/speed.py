"""Times the Python package beside its floors, and prints a Markdown table.

Usage: speed.py [step|sites|play|read ...]
"""

import csv
import statistics
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import numpy as np

import seam
from figures import chosen, header, row, seconds_per_step
from harness import EXAMPLES, SEAM, free_port, made, new_path, output_of, seconds_for, serving
from harness import written

HERE = Path(__file__).parent
EXAMPLE = EXAMPLES / "python-spring"
ANY_PORT = "127.0.0.1:0"
ROUNDS = 7


class Spring(seam.Node):
    def respond(self, trial: seam.Trial) -> seam.Array:
        return 5e5 * trial.displacement


class VectorisedSpring(Spring):
    def play(self, history: seam.History) -> seam.Array:
        return 5e5 * history.displacement


def table(heading: str, contenders: dict[str, Callable[[], float]], rounds: int = ROUNDS) -> None:
    """They take turns, so that a change in the machine's load falls on all alike."""
    times = [[contender() for contender in contenders.values()] for _ in range(rounds)]
    middles = [statistics.median(column) for column in zip(*times)]
    header("", heading, "over the first")
    for name, middle in zip(contenders, middles):
        row(name, f"{middle:.3g}", f"{middle / middles[0]:.2f}")


def time_step(address: str, *options: object) -> float:
    """In microseconds."""
    steps = ("--step", 0.001, "--duration", 4)
    run = made("run", EXAMPLE, *steps, f"--node=spring={address}", *options)
    return 1e6 * seconds_per_step(run)


def step() -> None:
    scripts: dict[str, tuple[object, ...]] = {
        "bare grpcio stream": (HERE / "echo.py", "listen", ANY_PORT, 1),
        "spring.py": (EXAMPLE / "spring.py", ANY_PORT),
        "column.py, with a state and an output": (EXAMPLE / "column.py", ANY_PORT),
    }
    with ExitStack() as stack:
        addresses = {
            name: stack.enter_context(serving(sys.executable, *words))
            for name, words in scripts.items()
        }
        table("us a step", {name: partial(time_step, at) for name, at in addresses.items()})


def sites() -> None:
    certs = new_path("certs")
    output_of(SEAM, "certs", "new", certs, "hub", "lab")
    echo, node = HERE / "echo.py", HERE / "springs.py"
    contenders: dict[str, Callable[[], float]] = {}
    with ExitStack() as stack:
        for name, script, is_secured in [
            ("bare grpcio", echo, False),
            ("a spring", node, False),
            ("a spring, mutual TLS", node, True),
        ]:
            python = sys.executable, script
            bundle = [certs / "lab"] if is_secured else []
            site = "lab@" if bundle else ""
            secured: list[object] = ["--certs", certs / "hub"] if bundle else []
            address = stack.enter_context(serving(*python, "listen", ANY_PORT, 1, *bundle))
            contenders[f"{name}, dialled"] = partial(time_step, site + address, *secured)
            hub = f"127.0.0.1:{free_port()}"
            stack.enter_context(serving(*python, "join", hub, 1, *bundle))
            contenders[f"{name}, joined"] = partial(
                time_step, site + "join", *secured, "--listen", hub
            )
        table("us a step", contenders)


def play() -> None:
    def microseconds(node: object) -> float:
        history = ("--sine", 1, "--amplitude", "10mm", "--duration", 200)
        return 1e6 * seconds_for(partial(made, "drive", node, *history)) / 200_000

    file = written('kind = "spring"\nstiffness = 5e5\n')
    with seam.Server(Spring, ANY_PORT) as looped:
        with seam.Server(VectorisedSpring, ANY_PORT) as vectorised:
            nodes = {
                "the built-in spring, inside seam": file,
                "Python, with its own `play`": vectorised.address,
                "Python, with `respond` alone": looped.address,
            }
            table("us a row", {name: partial(microseconds, n) for name, n in nodes.items()}, 3)


def read() -> None:
    run = made("run", EXAMPLES / "nine-storey-tmd", "--embedded")
    file = run / "response.csv"
    whole = seam.read_run(run).response
    megabytes = file.stat().st_size / 1e6
    print(f"\n{len(whole.array):,} rows of {len(whole)} columns, in {megabytes:.0f} MB")

    def by_csv() -> object:
        with open(file) as lines:
            return np.array(list(csv.reader(lines))[1:], float)

    readers: dict[str, Callable[[], object]] = {
        "`numpy.loadtxt`": lambda: np.loadtxt(file, delimiter=",", skiprows=1),
        "`read_run`": lambda: seam.read_run(run).response,
        "`read_run`, two columns": lambda: seam.read_run(run, list(whole)[:2]).response,
        "`numpy.genfromtxt`": lambda: np.genfromtxt(file, delimiter=",", names=True),
        "`csv.reader`": by_csv,
    }
    table("seconds", {name: partial(seconds_for, reader) for name, reader in readers.items()}, 3)


for job in chosen(step, sites, play, read):
    job()
