"""Measures `seam iterate`: measure.py SEAM [runs] [accuracy] [lstm] [link] [length]

The records are the FEMA P-695 far-field set, under SEAM_DATA_DIR (default ../shared/data).
"""

import contextlib
import itertools
import json
import math
import os
import queue
import re
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SEAM = str(Path(sys.argv[1]).resolve())
DATA = Path(os.environ.get("SEAM_DATA_DIR", "../shared/data"))
RECORDS = DATA / "records/fema_p695_far_field"
MASS_PERCENTS = [0.5, 2, 4, 6]
PGAS = {"nine-storey-tmd": [0.3, 1, 3, 9], "nine-storey-tld": [0.3, 0.6, 1.2, 2.5]}
ROUND_TRIP = 0.05


@dataclass
class Result:
    summary: dict[str, Any]
    seconds: float
    cpu_seconds: float
    megabytes: float
    columns: dict[str, list[float]]

    @property
    def runs(self) -> float:
        return float(self.summary["solver_runs"]) if self.summary["converged"] else math.inf


def read_column(file: Path, name: str) -> list[float]:
    with file.open() as lines:
        index = next(lines).strip().split(",").index(name)
        return [float(line.split(",")[index]) for line in lines]


def seam(*words: str, columns: tuple[str, ...] = ()) -> Result:
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        process = subprocess.Popen([SEAM, *words, "--embedded", "--out", folder],
                                   stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        usage = os.wait4(process.pid, 0)[2]
        return Result(json.loads(Path(folder, "summary.json").read_text()),
                      time.monotonic() - started, usage.ru_utime + usage.ru_stime,
                      usage.ru_maxrss / 1024,
                      {name: read_column(Path(folder, "response.csv"), name) for name in columns})


def table(*headers: str) -> None:
    print()
    row(*headers)
    row(*["---"] * len(headers))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def shaken(example: str, record: Path, pga: float) -> list[str]:
    return [f"examples/{example}", "--record", str(record), "--record-units", "g",
            "--pga", str(pga)]


def cases(example: str, scratch: Path) -> Iterator[list[str]]:
    """Every mass ratio at every PGA, three times over, each time with the next record."""
    records = itertools.cycle(sorted(RECORDS.iterdir()))
    for _, percent, pga in itertools.product(range(3), MASS_PERCENTS, PGAS[example]):
        damper = scratch / "damper.toml"
        damper.write_text(re.sub(r"(?m)^(mass|stiffness) = (\S+)",
                                 lambda found: f"{found[1]} = {float(found[2]) * percent / 2}",
                                 Path("examples", example, "damper.toml").read_text()))
        yield [*shaken(example, next(records), pga), "--node", f"damper={damper}"]


def spread(values: list[float], form: str) -> str:
    cuts = [min(values), *statistics.quantiles(values, n=4), max(values)]
    return " / ".join(format(value, form) for value in cuts)


def measure_runs(scratch: Path) -> None:
    accelerators = ["none", "attached", "forces"]
    runs = {example: [[seam("iterate", *case, "--step", "0.02", "--accelerator", name).runs
                       for name in accelerators] for case in cases(example, scratch)]
            for example in PGAS}
    runs["both"] = [case for example in PGAS for case in runs[example]]
    table("example", "accelerator", "converged", "solver runs", "gain", "most runs over plain")
    for (example, found), i in itertools.product(runs.items(), range(len(accelerators))):
        converged = [case[i] for case in found if case[i] < math.inf]
        compared = [case for case in found if case[0] < math.inf]
        row(example, accelerators[i], f"{len(converged)} of {len(found)}", spread(converged, ".0f"),
            spread([case[0] / case[i] for case in compared], ".1f") if i else "",
            f"{max(case[i] - case[0] for case in compared):+.0f}" if i else "")
    print("\nWhere plain iteration never converges, the runs of attached and forces:",
          [case[1:] for case in runs["both"] if case[0] == math.inf] or "no such case")


def relative_rmse(values: list[float], reference: list[float]) -> float:
    return math.dist(values, reference) / math.hypot(*reference)


def measure_accuracy(scratch: Path) -> None:
    columns = ("roof_ux_displacement_m", "roof_ux_acceleration_m_s2", "damper_roof_ux_force_N")

    def compare(example: str, chosen: Iterator[list[str]], duration: str) -> None:
        runs = []
        worst = [0.0] * len(columns)
        for case in chosen:
            words = [*case, "--duration", duration]
            stepped = seam("run", *words, columns=columns).columns
            iterated = seam("iterate", *words, columns=columns)
            runs.append(iterated.runs)
            worst = [max(so_far, relative_rmse(iterated.columns[name], stepped[name]))
                     for so_far, name in zip(worst, columns)]
        row(example, " ".join(f"{count:.0f}" for count in runs),
            *[f"{100 * error:.3f}%" for error in worst])

    table("example", "solver runs", "roof displacement", "roof acceleration", "damper force")
    for example in PGAS:
        compare(example, itertools.islice(cases(example, scratch), 0, None, 7), "40")
    records = sorted(RECORDS.iterdir())[::11]
    compare("mr-frame", (shaken("mr-frame", *case) for case in zip(records, [0.3, 1, 3, 9])), "15")


def measure_lstm(scratch: Path) -> None:
    noise, model = str(scratch / "noise"), str(scratch / "tmd.model")
    for words in (["run", "examples/nine-storey-tmd/training.toml", "--embedded", "--out", noise],
                  ["train", noise, "--model", "lstm", "--out", model]):
        subprocess.run([SEAM, *words], check=True, capture_output=True)
    reference = DATA / "reference/nine-storey-tmd-elcentro.csv"
    times = read_column(reference, "time_s")
    pairs = {"roof_ux_displacement_m": "roof_displacement_m",
             "damper_roof_ux_force_N": "tmd_restoring_force_N"}
    case = shaken("nine-storey-tmd", DATA / "records/two_column/elcentro_NS_full.dat", 4)
    table("accelerator", "solver runs", "roof displacement", "damper force")
    for accelerator in ("attached", "none"):
        result = seam("iterate", *case, "--node", f"damper={model}", "--accelerator", accelerator,
                      columns=tuple(pairs))
        rows = [round(at / result.summary["step_s"]) for at in times]
        errors = [relative_rmse([result.columns[ours][i] for i in rows],
                                read_column(reference, theirs)) for ours, theirs in pairs.items()]
        row(accelerator, f"{result.runs:.0f}", *[f"{100 * error:.2f}%" for error in errors])


def relay(source: socket.socket, target: socket.socket) -> None:
    """Passes bytes on, half a round trip late."""
    waiting: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()

    def deliver() -> None:
        with contextlib.suppress(ConnectionError):
            while (piece := waiting.get())[1]:
                time.sleep(max(0.0, piece[0] - time.monotonic()))
                target.sendall(piece[1])

    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    threading.Thread(target=deliver, daemon=True).start()
    with contextlib.suppress(ConnectionError):
        while data := source.recv(1 << 20):
            waiting.put((time.monotonic() + ROUND_TRIP / 2, data))
    waiting.put((0.0, b""))


def delaying_proxy(address: str) -> str:
    listener = socket.create_server(("127.0.0.1", 0))

    def accept() -> None:
        while True:
            near = listener.accept()[0]
            far = socket.create_connection(("127.0.0.1", int(address.rsplit(":", 1)[1])))
            for ends in ((near, far), (far, near)):
                threading.Thread(target=relay, args=ends, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    return f"127.0.0.1:{listener.getsockname()[1]}"


def measure_link(_: Path) -> None:
    serve = [SEAM, "serve", "examples/nine-storey-tmd/damper.toml", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL,
                          text=True) as node:
        try:
            assert node.stdout
            words = ["examples/nine-storey-tmd", "--node",
                     f"damper={delaying_proxy(node.stdout.readline())}"]
            a_step = seam("run", *words, "--duration", "0.2").summary["seconds_per_step"]
            table("accelerator", "solver runs", "iterating, s", "stepping, s", "times sooner")
            for accelerator in ("attached", "none"):
                result = seam("iterate", *words, "--accelerator", accelerator)
                stepping = a_step * result.summary["steps"]
                row(accelerator, f"{result.runs:.0f}", f"{result.seconds:.2f}", f"{stepping:.0f}",
                    f"{stepping / result.seconds:.0f}")
        finally:
            node.terminate()


def measure_length(scratch: Path) -> None:
    (scratch / "frame.toml").write_text('kind = "spring"\nstiffness = 6.3e7\n')
    table("steps", "accelerator", "solver runs", "CPU a pass and step, µs", "memory, MB")
    for steps, accelerator in itertools.product((10**4, 10**5, 10**6), ("attached", "forces")):
        experiment = scratch / "long.toml"
        experiment.write_text(f"""
            analysis = {{ step = 0.002, duration = {0.002 * steps} }}
            ground_motion.noise = {{ seed = 1, rms = 1, duration = {0.002 * steps} }}
            iteration.structure = "frame"
            output.every = 100
            point = {{ name = "roof", dofs = "ux", mass = 9e6 }}
            damping = {{ kind = "modal", ratio = 0.02, substructures = "frame" }}
            [[substructure]]
            name = "frame"
            points = "roof"
            file = "frame.toml"
            [[substructure]]
            name = "damper"
            points = "roof"
            file = "{Path('examples/nine-storey-tmd/damper.toml').resolve()}"
            """)
        result = seam("iterate", str(experiment), "--accelerator", accelerator)
        row(f"{steps:,}", accelerator, f"{result.runs:.0f}",
            f"{1e6 * result.cpu_seconds / result.runs / steps:.1f}", f"{result.megabytes:.0f}")


def main() -> None:
    tables = {"runs": measure_runs, "accuracy": measure_accuracy, "lstm": measure_lstm,
              "link": measure_link, "length": measure_length}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[2:] or tables:
            tables[name](Path(scratch))


if __name__ == "__main__":
    main()
