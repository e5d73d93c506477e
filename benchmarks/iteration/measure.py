"""Measures `seam iterate`: measure.py [runs] [accuracy] [lstm] [link] [length]

The records are the FEMA P-695 far-field set, under SEAM_DATA_DIR (default ../shared/data).
"""

import itertools
import math
import re
import shutil
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from figures import chosen, header, read_columns, relative_rmse, row, summary_of
from harness import DATA, EXAMPLES, SCRATCH, SEAM, Cost, cost_of, made, new_path, port_of, serving
from relay import DelayingRelay

RECORDS = DATA / "records/fema_p695_far_field"
MASS_PERCENTS = [0.5, 2, 4, 6]
PGAS = {"nine-storey-tmd": [0.3, 1, 3, 9], "nine-storey-tld": [0.3, 0.6, 1.2, 2.5]}
ROUND_TRIP = 0.05


class Result(NamedTuple):
    summary: dict[str, Any]
    cost: Cost
    columns: dict[str, list[float]]

    @property
    def runs(self) -> float:
        return float(self.summary["solver_runs"]) if self.summary["converged"] else math.inf


def seam(*words: str, columns: tuple[str, ...] = ()) -> Result:
    out = new_path()
    cost = cost_of(SEAM, *words, "--embedded", "--out", out, may_fail=True)  # To converge.
    table = read_columns(out / "response.csv", *columns) if columns else {}
    summary = summary_of(out)
    shutil.rmtree(out)
    return Result(summary, cost, table)


def shaken(example: str, record: Path, pga: float) -> list[str]:
    return [str(EXAMPLES / example), "--record", str(record), "--record-units", "g",
            "--pga", str(pga)]


def cases(example: str) -> Iterator[list[str]]:
    """Every mass ratio at every PGA, three times over, each time with the next record."""
    records = itertools.cycle(sorted(RECORDS.iterdir()))
    for _, percent, pga in itertools.product(range(3), MASS_PERCENTS, PGAS[example]):
        damper = SCRATCH / "damper.toml"
        damper.write_text(re.sub(r"(?m)^(mass|stiffness) = (\S+)",
                                 lambda found: f"{found[1]} = {float(found[2]) * percent / 2}",
                                 (EXAMPLES / example / "damper.toml").read_text()))
        yield [*shaken(example, next(records), pga), "--node", f"damper={damper}"]


def spread(values: list[float], form: str) -> str:
    cuts = [min(values), *statistics.quantiles(values, n=4), max(values)]
    return " / ".join(format(value, form) for value in cuts)


def runs() -> None:
    accelerators = ["none", "attached", "forces"]
    counts = {example: [[seam("iterate", *case, "--step", "0.02", "--accelerator", name).runs
                         for name in accelerators] for case in cases(example)]
              for example in PGAS}
    counts["both"] = [case for example in PGAS for case in counts[example]]
    header("example", "accelerator", "converged", "solver runs", "gain", "most runs over plain")
    for (example, found), i in itertools.product(counts.items(), range(len(accelerators))):
        converged = [case[i] for case in found if case[i] < math.inf]
        compared = [case for case in found if case[0] < math.inf]
        row(example, accelerators[i], f"{len(converged)} of {len(found)}", spread(converged, ".0f"),
            spread([case[0] / case[i] for case in compared], ".1f") if i else "",
            f"{max(case[i] - case[0] for case in compared):+.0f}" if i else "")
    print("\nWhere plain iteration never converges, the runs of attached and forces:",
          [case[1:] for case in counts["both"] if case[0] == math.inf] or "no such case")


def accuracy() -> None:
    columns = ("roof_ux_displacement_m", "roof_ux_acceleration_m_s2", "damper_roof_ux_force_N")

    def compare(example: str, some: Iterator[list[str]], duration: str) -> None:
        counts = []
        worst = [0.0] * len(columns)
        for case in some:
            words = [*case, "--duration", duration]
            stepped = seam("run", *words, columns=columns).columns
            iterated = seam("iterate", *words, columns=columns)
            counts.append(iterated.runs)
            worst = [max(so_far, relative_rmse(iterated.columns[name], stepped[name]))
                     for so_far, name in zip(worst, columns)]
        row(example, " ".join(f"{count:.0f}" for count in counts),
            *[f"{100 * error:.3f}%" for error in worst])

    header("example", "solver runs", "roof displacement", "roof acceleration", "damper force")
    for example in PGAS:
        compare(example, itertools.islice(cases(example), 0, None, 7), "40")
    records = sorted(RECORDS.iterdir())[::11]
    compare("mr-frame", (shaken("mr-frame", *case) for case in zip(records, [0.3, 1, 3, 9])), "15")


def lstm() -> None:
    noise = made("run", EXAMPLES / "nine-storey-tmd/training.toml", "--embedded")
    model = made("train", noise, "--model", "lstm")
    reference = read_columns(DATA / "reference/nine-storey-tmd-elcentro.csv")
    pairs = {"roof_ux_displacement_m": "roof_displacement_m",
             "damper_roof_ux_force_N": "tmd_restoring_force_N"}
    case = shaken("nine-storey-tmd", DATA / "records/two_column/elcentro_NS_full.dat", 4)
    header("accelerator", "solver runs", "roof displacement", "damper force")
    for accelerator in ("attached", "none"):
        result = seam("iterate", *case, "--node", f"damper={model}", "--accelerator", accelerator,
                      columns=tuple(pairs))
        rows = [round(at / result.summary["step_s"]) for at in reference["time_s"]]
        errors = [relative_rmse([result.columns[ours][i] for i in rows], reference[theirs])
                  for ours, theirs in pairs.items()]
        row(accelerator, f"{result.runs:.0f}", *[f"{100 * error:.2f}%" for error in errors])


def link() -> None:
    example = EXAMPLES / "nine-storey-tmd"
    with (serving(SEAM, "serve", example / "damper.toml", "--listen", "127.0.0.1:0") as node,
          DelayingRelay(port_of(node), ROUND_TRIP) as relay):
        words = [str(example), "--node", f"damper={relay.address}"]
        a_step = seam("run", *words, "--duration", "0.2").summary["seconds_per_step"]
        header("accelerator", "solver runs", "iterating, s", "stepping, s", "times sooner")
        for accelerator in ("attached", "none"):
            result = seam("iterate", *words, "--accelerator", accelerator)
            stepping = a_step * result.summary["steps"]
            row(accelerator, f"{result.runs:.0f}", f"{result.cost.wall:.2f}", f"{stepping:.0f}",
                f"{stepping / result.cost.wall:.0f}")


def length() -> None:
    (SCRATCH / "frame.toml").write_text('kind = "spring"\nstiffness = 6.3e7\n')
    header("steps", "accelerator", "solver runs", "CPU a pass and step, µs", "memory, MB")
    for steps, accelerator in itertools.product((10**4, 10**5, 10**6), ("attached", "forces")):
        experiment = SCRATCH / "long.toml"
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
            file = "{EXAMPLES}/nine-storey-tmd/damper.toml"
            """)
        result = seam("iterate", str(experiment), "--accelerator", accelerator)
        row(f"{steps:,}", accelerator, f"{result.runs:.0f}",
            f"{1e6 * result.cost.processor / result.runs / steps:.1f}",
            f"{result.cost.megabytes:.0f}")


for table in chosen(runs, accuracy, lstm, link, length):
    table()
