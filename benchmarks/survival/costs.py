"""Measures what the journal, a slow test's waits for the disk and a resumption cost.

Usage: costs.py [journal|disk|resume ...]
"""

import os
import shutil
import statistics
import time
from pathlib import Path

from figures import chosen, header, seconds_per_step
from harness import EXAMPLES, PROGRAMS, SEAM, new_path, output_of, port_of
from parts import Site, slow_rig
from relay import DelayingRelay


def springs(site: Site, address: str, count: int, steps: int) -> Path:
    text = f"analysis = {{ step = 0.001, duration = {steps / 1000} }}\n"
    for i in range(count):
        text += f'[[point]]\nname = "p{i}"\ndofs = ["ux"]\nmass = 100\ninitial_velocity = 0.1\n'
        text += f'[[substructure]]\nname = "s{i}"\npoints = ["p{i}"]\naddress = "{address}"\n'
    return site.write(f"springs{count}.toml", text)


def building(site: Site, storeys: int, steps: int) -> Path:
    node = site.write("building.toml", f'kind = "shear-building"\nstiffness = {[1e6] * storeys}\n')
    names = [f"p{i}" for i in range(storeys)]
    text = f"analysis = {{ step = 0.001, duration = {steps / 1000} }}\n"
    for name in names:
        text += f'[[point]]\nname = "{name}"\ndofs = ["ux"]\nmass = 100\ninitial_velocity = 0.1\n'
    text += f'[[substructure]]\nname = "all"\npoints = {names}\naddress = "{site.serve(node)[1]}"\n'
    return site.write("tall.toml", text)


def serve_spring(site: Site) -> str:
    return site.serve(EXAMPLES / "two-column/left_column.toml")[1]


def time_step(site: Site, experiment: Path, journal: str) -> float:
    out = site.folder / "timed"
    printed = output_of(PROGRAMS / "survival_journal", experiment, out, journal)
    shutil.rmtree(out)
    return float(printed)


def journal(site: Site) -> None:
    header("loopback step", "without the journal", "with it", "ratio")
    address = serve_spring(site)
    cases = {
        "1 spring": springs(site, address, 1, 10_000),
        "40 springs on one node": springs(site, address, 40, 3000),
        "a node of 1,000 DOFs": building(site, 1000, 1500),
    }
    for name, experiment in cases.items():
        pairs = [
            (time_step(site, experiment, "without"), time_step(site, experiment, "with"))
            for _ in range(15)
        ]
        bare, whole = (1e6 * statistics.median(times) for times in zip(*pairs))
        ratio = statistics.median(after / before for before, after in pairs)
        print(f"| {name} | {bare:.1f} µs | {whole:.1f} µs | {ratio:.3f} |")


def time_sync(site: Site) -> float:
    with open(site.folder / "floor", "ab", buffering=0) as file:
        started = time.perf_counter()
        for _ in range(1000):
            file.write(bytes(200))
            os.fdatasync(file.fileno())
        return (time.perf_counter() - started) / 1000


def disk(site: Site) -> None:
    header("slow rig in simulated time", "a step")
    rig = site.write("rig.toml", slow_rig('protocol = "simulated"'))
    node = f"left_column={site.serve(rig)[1]}"
    ways: dict[str, list[str]] = {"rehearsed, with no waits": ["--rehearse"], "tested": []}
    for name, options in ways.items():
        out = site.folder / name
        site.start(
            "run", EXAMPLES / "two-column", "--embedded", "--duration", "5", "--node", node,
            "--out", out, *options
        ).complete()
        seconds = seconds_per_step(out)
        print(f"| {name} | {1e3 * seconds:.2f} ms |")
    print(f"| two bare appends, each with `fdatasync` | {2e3 * time_sync(site):.2f} ms |")


def resume(site: Site) -> None:
    header("node", "steps", "to run them", "to resume after them")
    near = serve_spring(site)
    far = site.enter_context(DelayingRelay(port_of(near), round_trip=0.1)).address
    file = str(EXAMPLES / "two-column/left_column.toml")
    cases: list[tuple[str, int, list[str], list[str]]] = [
        ("embedded", 1_000_000, ["--embedded", "--node", f"s0={file}"], []),
        ("on loopback", 1_000_000, [], []),
        ("100 ms away", 100_000, [], ["--node", f"s0={far}"]),
    ]
    for name, steps, first, then in cases:
        out = site.folder / "long"
        started = time.perf_counter()
        site.start("run", springs(site, near, 1, steps), "--out", out, *first).complete()
        (out / "summary.json").unlink()  # As if it were killed after its last step.
        ran = time.perf_counter()
        site.start("resume", out, *then).complete()
        running = f"{0.1 * steps:,.0f} s, by the round trips" if then else f"{ran - started:.1f} s"
        print(f"| {name} | {steps:,} | {running} | {time.perf_counter() - ran:.1f} s |")
        shutil.rmtree(out)


for table in chosen(journal, disk, resume):
    with Site(SEAM, new_path()) as here:
        table(here)
