"""Prints the tower, whole and reduced, and a frame with hinges, beside OpenSees.

Usage: large_models.py [tower|hinged ...]
"""

import shutil
from pathlib import Path

from contenders import Run, fastest, gap, opensees, seam, shaking
from figures import chosen, header
from harness import EXAMPLES, SCRATCH

HERE = Path(__file__).parent
ROOF = "roof_ux_displacement_m"


def print_row(name: str, run: Run, peer: Run, note: str) -> None:
    print(f"| {name} | {1e3 * run.seconds_per_step:.3g} "
          f"| {peer.seconds_per_step / run.seconds_per_step:,.1f} | {run.other_seconds:.1f} "
          f"| {run.megabytes:.0f} | {note} |")


def tower() -> None:
    example = EXAMPLES / "tower"
    whole_node = ("--node", f"tower={example / 'tower.toml'}")
    motion = shaking(3.0, 0.01, 400)
    peer = fastest([opensees(HERE / "tower.tcl", motion, "BandSPD", "Linear -factorOnce", "Plain")])
    print_row("tower, OpenSees", peer, peer, peer.settings)

    linear = Path(shutil.copytree(example, SCRATCH / "linear"))
    (linear / "damper.toml").write_text("kind = 'spring'\nstiffness = 2e8\ndamping = 2e6\n")
    same = seam(linear, motion._replace(steps=100), *whole_node)
    whole = seam(example, motion, *whole_node)
    print_row("tower, whole", whole, peer,
              f"with linear dampers, {gap(same.columns[ROOF], peer.columns['']):.0e} from OpenSees")

    reduced = seam(example, motion)
    gaps = {name: gap(values, whole.columns[name]) for name, values in reduced.columns.items()
            if name == ROOF or name.startswith("damper")}
    print_row("tower, reduced", reduced, peer,
              f"from whole: roof {gaps.pop(ROOF):.3%}, worst damper {max(gaps.values()):.3%}")


def hinged() -> None:
    motion = shaking(8.0, 0.01, 2000)
    ours = fastest(seam(HERE / "hinged_experiment.toml", motion) for _ in range(3))
    peer = fastest(
        (opensees(HERE / "hinged.tcl", motion, system, algorithm, "RCM")
         for system in ("BandSPD", "ProfileSPD")
         for algorithm in ("Newton", "KrylovNewton", "NewtonLineSearch")),
        lambda run: gap(run.columns[""], ours.columns[ROOF]) < 1e-4)
    print_row("hinged frame, OpenSees", peer, peer, peer.settings)
    print_row("hinged frame", ours, peer,
              f"{gap(ours.columns[ROOF], peer.columns['']):.0e} from OpenSees; "
              f"the roof reaches {max(abs(u) for u in ours.columns[ROOF]):.2f} m")


header("", "ms a step", "times faster", "set-up, s", "MB", "")
for case in chosen(tower, hinged):
    case()
