"""Prints what each command and node kind costs, small and large, beside its floor.

Usage: measure.py [WORDS...] [-WORDS...], for the rows whose first cell holds any of the first, and
none of the second.
"""

import os
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

import inputs
import protocols
import python_nodes
from bench import HEADINGS, Rows, floor_of, measure, print_cost, remove, start_up, write
from figures import header, summary_of
from harness import PROGRAMS, SCRATCH, SEAM, Cost, address_of, cost_of, made, megabytes_of
from harness import processor_seconds_of, running, seam
from inputs import STEP, masses, points, substructures
from seam import Channel, write_lstm

STRUCTURE = '[iteration]\nstructure = ["s0"]\n'


class Size(NamedTuple):
    steps: int = 1000
    dofs: int = 1
    nodes: int = 1

    def __str__(self) -> str:
        wide = f", {self.dofs:,} DOFs" if self.dofs > 1 else ""
        return f"{self.steps:,} steps{wide}" + (f", {self.nodes} nodes" if self.nodes > 1 else "")

    def files(self, *more: str) -> list[str]:
        """An experiment and its node files: chains of springs, and `more` at their end."""
        nodes = [write(f"chain{i}.toml", inputs.chain(self.dofs)) for i in range(self.nodes)]
        held = points(self.dofs)
        parts = [(node, held) for node in nodes] + [(node, held[-1:]) for node in more]
        text = masses(self.steps, self.dofs) + substructures(parts) + STRUCTURE
        return [write("experiment.toml", text), *nodes, *more]


SMALL, LONG, WIDE, MANY = Size(), Size(steps=10_000_000), Size(300, dofs=10_000), Size(nodes=64)
RUN = "run experiment.toml --embedded"


def check(size: Size, label: str) -> None:
    measure(label, "check experiment.toml", size.files(), 1 + size.nodes)


def run(size: Size, label: str) -> None:
    measure(label, f"{RUN} --out out", size.files())


def iterate(size: Size, label: str) -> None:
    measure(label, "iterate experiment.toml --embedded --out out", size.files("bilinear.toml"))


def resume(size: Size, label: str) -> None:
    files = size.files()
    seam(*RUN.split(), "--out", "out")
    remove("out/summary.json", "out/final_state.json")
    os.truncate("out/journal.bin", Path("out/journal.bin").stat().st_size * 9 // 10)
    measure(label, "resume out", [*files, "out/journal.bin"])


@cache
def result(size: Size, scale: float = 1.0) -> Path:
    size.files()
    folder = made(*RUN.split(), "--scale", scale)
    remove(folder / "journal.bin")  # To spare the disk.
    return folder


def report(size: Size, label: str) -> None:
    measure(label, f"report {result(size)} --out out", [result(size) / "response.csv"])


def compare(size: Size, label: str) -> None:
    a, b = result(size), result(size, 1.01)
    measure(label, f"compare {a} {b} --out out", [a / "response.csv", b / "response.csv"])


def suite(size: Size, label: str) -> None:
    """Of 100 runs. Its peer is one run of all their steps, which writes a journal and no table."""
    runs = 100
    file = size.files()[0]
    cost = cost_of(SEAM, "suite", file, "--scale", f"1:{runs}:1", "--out", "out")
    write(file, Path(file).read_text() + "[output]\nevery = 1_000_000_000\n")
    whole = cost_of(SEAM, *RUN.split(), "--duration", runs * size.steps * STEP, "--out", "a")
    print_cost(label, cost, whole.processor)
    remove("a", "out")


def serve(size: Size, label: str) -> None:
    """Until it prints its address."""
    node = size.files()[1]
    with running(SEAM, "serve", node, "--listen", "127.0.0.1:0") as server:
        address_of(server)
        cost = Cost(processor_seconds_of(server.pid), 0.0, megabytes_of(server.pid))
    print_cost(label, cost, start_up(SEAM, "--version") + floor_of("read", [node]))


def read_run(size: Size, label: str) -> None:
    python, folder = (sys.executable, "-c"), result(size)
    cost = cost_of(*python, f"import seam; seam.read_run('{folder}').response")
    floor = start_up(*python, "import numpy") + floor_of("read", [folder / "response.csv"])
    print_cost(label, cost, floor)


def experiments() -> Rows:
    for job, sizes in [
        (check, [SMALL, WIDE, MANY]),
        (serve, [SMALL, WIDE]),
        (run, [SMALL, LONG, WIDE, MANY]),
        (resume, [SMALL, LONG, WIDE, MANY]),
        (iterate, [SMALL, Size(steps=1_000_000), LONG, WIDE, MANY]),
        (suite, [SMALL, Size(steps=100_000), Size(dofs=300), MANY]),
        (report, [SMALL, LONG, WIDE]),
        (compare, [SMALL, LONG, WIDE]),
        (read_run, [SMALL, LONG, WIDE]),
    ]:
        for size in sizes:
            yield f"{job.__name__}: {size}", partial(job, size)


def noise(rows: int, amplitude: str = "20mm") -> str:
    return f"drive bilinear.toml --noise 0.1:8 --amplitude {amplitude} --duration {rows / 1000}"


@cache
def table(rows: int) -> Path:
    seam(*noise(rows).split(), "--out", f"table{rows}.csv")
    return Path(f"table{rows}.csv")


@cache
def lssvm() -> Path:
    return made("train", made(*noise(2000, amplitude="30mm").split()), "--recipe", "paper")


def lstm() -> str:
    """Two layers of 32 units. Their weights are random, as a step costs the same with any."""
    normal = np.random.default_rng(1).normal
    widths = {"ih_l0": 2, "hh_l0": 32, "ih_l1": 32, "hh_l1": 32}
    layers = {f"weight_{name}": normal(0, 0.2, (128, width)) for name, width in widths.items()}
    motion = [Channel(name, (-10, 10), scale=0.01) for name in ("displacement", "velocity")]
    linear = {"weight": normal(0, 0.2, (1, 32))}
    force = Channel("force", (-100, 100))
    write_lstm("lstm.model", layers, linear, inputs=motion, outputs=[force], step=STEP)
    return "lstm.model"


def on_table(command: str, rows: int, label: str) -> None:
    reads = [table(rows) for _ in range(command.count("{table}"))]
    model = lssvm() if "{model}" in command else None
    measure(label, command.format(table=reads and reads[0], model=model, noise=noise(rows)), reads)


def tables() -> Rows:
    for name, command in {
        "inspect": "inspect {table}",
        "compare, tables": "compare {table} {table} --out out",
        "drive, a table": "drive bilinear.toml --table {table} --out out.csv",
        "drive, noise": "{noise} --out out.csv",
        "train": "train {table} --recipe paper --out out",
        "evaluate": "evaluate {model} {table}",
    }.items():
        is_slow = name in ("train", "evaluate")
        for rows in (1000, 1_000_000, 10_000_000) if is_slow else (1000, 10_000_000):
            yield f"{name}: {rows:,} rows", partial(on_table, command, rows)
    for sites in (1, 64):
        command = f"certs new out {' '.join(points(sites))}"
        yield f"certs: {sites} site(s)", partial(measure, command=command)


def of_file(node: str, steps: int, label: str, options: str = "", keys: str = "") -> None:
    parts = [("bilinear.toml", ["p1"]), (node, ["p1"])]
    write("experiment.toml", masses(steps, 1) + substructures(parts) + keys)
    measure(label, f"{RUN} {options} --out out", ["experiment.toml", node])


def of_kind(text: str, steps: int, label: str, options: str = "", keys: str = "") -> None:
    of_file(write("node.toml", text), steps, label, options, keys)


def of_model(make: Callable[[], object], label: str) -> None:
    of_file(str(make()), 200_000, label, "--allow-extrapolation")


def batch(steps: int, label: str) -> None:
    """Its floor also holds each pass: the solver, and the writing and reading of its files."""
    solver = PROGRAMS / "sizes_oscillator"
    node = write("node.toml", inputs.BATCH.replace("PROGRAM", str(solver)))
    parts = [(node, ["p1"]), (write("damper.toml", inputs.TUNED_MASS), ["p1"])]
    point = '[[point]]\nname = "p1"\ndofs = ["ux"]\n'
    write("experiment.toml", inputs.shaking(steps) + point + substructures(parts) + STRUCTURE)
    write("loads.csv", inputs.LOADS)
    os.mkdir("passes")

    def passes() -> float:
        [last] = Path("passes").glob("*/*/")
        files = floor_of("write", [last / "loads.csv"]) + floor_of("read", [last / "motion.csv"])
        solving = cost_of("env", "-C", last, solver).processor
        return float(summary_of(Path("out"))["solver_runs"]) * (solving + files)

    measure(label, "iterate experiment.toml --embedded --out out", other_floor=passes)
    remove("passes")


def kinds() -> Rows:
    for name, text in {
        "spring, bilinear": inputs.BILINEAR,
        "spring, Bouc-Wen": inputs.BILINEAR.replace("bilinear", "bouc-wen"),
        "dashpot": 'kind = "dashpot"\ndamping = 2e3\n',
        "mass": 'kind = "mass"\nmass = 70\n',
        "tuned-mass": inputs.TUNED_MASS,
        "mr-damper": 'kind = "mr-damper"\nvoltage = 0.7\n',
        "housner-tank": 'kind = "housner-tank"\n' + inputs.TANK,
        "sloshing-tank": 'kind = "sloshing-tank"\n' + inputs.TANK,
    }.items():
        yield f"{name}: 200,000 steps", partial(of_kind, text, 200_000)
    controller = partial(of_kind, inputs.CONTROLLER, 200_000, keys=inputs.CONTROLLED_DAMPER)
    write("mr.toml", 'kind = "mr-damper"\n')
    yield "clipped-optimal, with its mr-damper: 200,000 steps", controller
    yield "an LS-SVM, the paper's: 200,000 steps", partial(of_model, lssvm)
    yield "an LSTM, 2 x 32 units: 200,000 steps", partial(of_model, lstm)
    for steps in (1000, 200_000):
        yield f"batch, iterated: {steps:,} steps", partial(batch, steps)
    rehearsal = partial(of_kind, inputs.RIG, 20_000, options="--rehearse")
    yield "laboratory, rehearsed: 20,000 steps", rehearsal
    for size in (100, 10_000):
        write(f"K{size}.mtx", inputs.matrix_market(size, 6e5 * size, -3e5 * size))
        write(f"M{size}.mtx", inputs.matrix_market(size, 1000 / size, 0))
        model = write(f"matrices{size}.toml", inputs.matrices(size))
        for name, text in {
            "shear-building": inputs.building(size) + f"inner_step = {STEP}\n",
            "structure": inputs.frame(size // 18),
            "matrices": inputs.matrices(size),
            "reduced": f'kind = "reduced"\nmodel = "{model}"\nfrequency = 50\n',
        }.items():
            yield f"{name}: 1,000 steps, {size:,} DOFs inside", partial(of_kind, text, 1000)


def is_chosen(label: str) -> bool:
    wanted = [words for words in sys.argv[1:] if not words.startswith("-")]
    unwanted = [words[1:] for words in sys.argv[1:] if words.startswith("-")]
    return any(w in label for w in wanted or [""]) and not any(w in label for w in unwanted)


def main() -> None:
    write("bilinear.toml", inputs.BILINEAR)
    for title, headings, rows in [
        ("Experiments", HEADINGS, experiments()),
        ("Tables", HEADINGS, tables()),
        ("Node kinds", HEADINGS, kinds()),
        ("Python nodes", protocols.HEADINGS, python_nodes.rows()),
        ("The older protocols", protocols.HEADINGS, protocols.rows()),
    ]:
        chosen = [one for one in rows if is_chosen(one[0])]
        if chosen:
            print(f"\n{title}")
            header(*headings)
        for label, job in chosen:
            job(label)


os.chdir(SCRATCH)
main()
