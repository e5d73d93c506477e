"""Prints the cost of a step of `seam run --embedded` beside OpenSees', and as the DOFs grow."""

import shutil
from pathlib import Path

from contenders import Run, fastest, gap, opensees, seam, shaking
from figures import header
from harness import EXAMPLES, SCRATCH

SETTINGS = [(system, algorithm) for system in ("FullGeneral", "BandSPD", "ProfileSPD")
            for algorithm in ("Linear -factorOnce", "Linear", "Newton")]


def compare(name: str, point: str, step: float, steps: int) -> None:
    motion = shaking(4.0, step, steps)
    example = EXAMPLES / name
    script = Path(__file__).with_name(name + ".tcl")
    column = point + "_ux_displacement_m"
    terse = Path(shutil.copytree(example, SCRATCH / name))
    with open(terse / "experiment.toml", "a") as file:
        file.write(f"\n[output]\ncolumns = '{column}'\n")

    def print_row(experiment: Path, written: str, peer: Run) -> None:
        ours, iterated = (
            fastest(seam(experiment, motion, "--integrator", integrator) for _ in range(5))
            for integrator in ("alpha-os", "newmark"))
        print(f"| {name} | {written} | {1e6 * ours.seconds_per_step:.2f} "
              f"| {1e6 * iterated.seconds_per_step:.2f} | {1e6 * peer.seconds_per_step:.2f} "
              f"| {peer.settings} | {peer.seconds_per_step / ours.seconds_per_step:.1f} "
              f"| {gap(ours.columns[column], peer.columns['']):.0e} |")

    converged = seam(terse, motion, "--integrator", "newmark").columns[column]
    best = fastest((opensees(script, motion, *settings, "Plain") for settings in SETTINGS),
                   lambda run: gap(run.columns[""], converged) < 0.01)
    system, algorithm = best.settings.split(", ")
    print_row(example, "all",
              fastest([opensees(script, motion, system, algorithm, "Plain", "all")]))
    print_row(terse, "one column", best)


def grow(floors: int) -> None:
    names = [f"p{i}" for i in range(floors)]
    (SCRATCH / "building.toml").write_text(
        f"kind = 'shear-building'\nstoreys = {floors}\nlaw = 'bilinear'\nstiffness = 1e7\n"
        "yield_force = 1e4\nhardening = 0.1\n")
    (SCRATCH / "experiment.toml").write_text(
        f"substructure = {{ name = 'building', file = 'building.toml', points = {names} }}\n"
        "output.columns = 'p0_*'\n"
        + "".join(f"[[point]]\nname = '{name}'\ndofs = 'ux'\nmass = 1e3\n" for name in names))
    motion = shaking(4.0, 0.001, max(100, 1_000_000 // floors))
    step = fastest(seam(SCRATCH, motion) for _ in range(2)).seconds_per_step
    print(f"| {floors:,} | {1e6 * step:,.1f} | {1e9 * step / floors:.0f} |")


header("example", "results", "Seam, alpha-os, us a step", "Seam, newmark", "OpenSees",
       "its best settings", "OpenSees over alpha-os", "gap")
compare("two-column", "left", 0.005, 100_000)
compare("nine-storey-tmd", "roof", 0.002, 50_000)
header("yielding storeys", "us a step", "ns a step and DOF")
for count in (10, 100, 1000, 10_000, 100_000):
    grow(count)
