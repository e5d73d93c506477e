"""Splits a frame between Seam and OpenSees, and compares it with the frame whole in OpenSees.

Usage: compare.py [accuracy] [node] [coordinator]
"""

import math
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from figures import chosen, header, read_columns, relative_rmse, seconds_per_step
from harness import SCRATCH, SEAM, made, port_of, serving

OPENSEES = Path(os.environ["SEAM_OPENSEES_DIR"])
STEP = 0.005
REPEATS = 3
QUOTED_OPENFRESCO_STEP = 44e-3
ROOF = 1

Commands = list[tuple[object, ...]]


class Result(NamedTuple):
    roof: list[float]
    seconds_per_step: float


def frame(storeys: int, bays: int) -> Commands:
    """A steel frame with fibre columns, whose roof is node ROOF, with its masses and damping."""
    def tag(level: int, line: int) -> int:
        return ROOF + 100 * (storeys - level) + line

    commands: Commands = [
        ("model", "basic", "-ndm", 2, "-ndf", 3),
        ("uniaxialMaterial", "Steel02", 1, 2.5e8, 2e11, 0.02, 18.0, 0.925, 0.15),
        ("geomTransf", "PDelta", 1),
        ("section", "Fiber", 1, "{"),
        ("patch", "rect", 1, 8, 1, -0.07, -0.025 * storeys, 0.07, 0.025 * storeys), ("}",)]
    for level in range(storeys + 1):
        for line in range(bays + 1):
            node = tag(level, line)
            commands.append(("node", node, 5.0 * line, 3.0 * level, "-mass", 3e3, 3e3, 0.0))
            if level == 0:
                commands.append(("fix", node, 1, 1, 1))
                continue
            commands.append(("element", "nonlinearBeamColumn", node, tag(level - 1, line), node,
                             4, 1, 1, "-iter", 20, 1e-16))
            if line > 0:
                commands.append(("element", "elasticBeamColumn", node + 50, node - 1, node,
                                 0.01, 2e11, 2e-4, 1))
    return commands + [("rayleigh", 0.3, 0.0, 0.001, 0.0)]


# What Seam holds in the split runs: a yielding spring from the roof to the ground.
SPRING_NODE = ('kind = "spring"\nlaw = "bilinear"\n'
               'stiffness = 5e5\nyield_force = 7e3\nhardening = 0.02')


def whole_frame(storeys: int, bays: int) -> Commands:
    return frame(storeys, bays) + [
        ("node", 9999, 0.0, 3.0 * storeys), ("fix", 9999, 1, 1, 1),
        ("uniaxialMaterial", "Steel01", 9, 7e3, 5e5, 0.02),
        ("element", "zeroLength", 9999, 9999, ROOF, "-mat", 9, "-dir", 1)]


def shaking(integrator: tuple[object, ...], algorithm: str) -> Commands:
    return [("timeSeries", "Path", 1, "-dt", STEP, "-filePath", "ground.txt", "-useLast"),
            ("pattern", "UniformExcitation", 1, 1, "-accel", 1),
            ("constraints", "Transformation"), ("numberer", "RCM"), ("system", "BandGeneral"),
            ("test", "NormDispIncr", 1e-9, 25), ("algorithm", algorithm),
            ("integrator", *integrator), ("analysis", "Transient")]


NEWMARK = shaking(("Newmark", 0.5, 0.25), "Newton")

LOOPS = {
    "tcl": """set roof {{}}
set start [clock microseconds]
for {{set i 0}} {{$i < {steps}}} {{incr i}} {{
  if {{[analyze 1 {step}]}} break
  lappend roof [nodeDisp {roof} 1]
}}
puts stdout "[expr {{([clock microseconds] - $start) * 1e-6}}] [join $roof]"
wipe
""",
    "py": """import time
roof = []
start = time.perf_counter()
while len(roof) < {steps} and analyze(1, {step}) == 0:
    roof.append(nodeDisp({roof}, 1))
print(time.perf_counter() - start, *roof)
"""}


def write_script(language: str, commands: Commands, ending: str = "") -> str:
    if language == "tcl":
        lines = [" ".join(map(str, command)) for command in commands]
    else:
        lines = ["from opensees import *"] + [
            f"{name}{tuple(word for word in words if word != '{')!r}"
            for name, *words in commands if name != "}"]
    Path(f"model.{language}").write_text("\n".join(lines) + "\n" + ending)
    return f"model.{language}"


def program(language: str) -> Path:
    return OPENSEES / ("OpenSees" if language == "tcl" else "python3")


def in_opensees(language: str, commands: Commands, steps: int) -> Result:
    loop = LOOPS[language].format(steps=steps, step=STEP, roof=ROOF)
    printed = subprocess.run([program(language), write_script(language, commands, loop)],
                             check=True, capture_output=True, text=True)
    seconds, *roof = map(float, printed.stdout.split())
    if len(roof) != steps:
        sys.exit("OpenSees stopped early:\n" + printed.stderr)
    return Result([0.0, *roof], seconds / steps)


def in_seam(language: str, commands: Commands, steps: int, *options: str) -> Result:
    Path("frame.toml").write_text(f"""kind = "opensees"
script = "{write_script(language, commands)}"
program = "{program(language)}"
point = {{ name = "roof", node = {ROOF}, dofs = "ux" }}""")
    Path("split.toml").write_text(f"""analysis = {{ step = {STEP}, duration = {steps * STEP} }}
ground_motion = {{ record = "ground.txt", units = "m/s2", step = {STEP} }}
point = {{ name = "roof", dofs = "ux" }}
substructure = [{{ name = "frame", points = "roof", file = "frame.toml" }},
                {{ name = "spring", points = "roof", file = "spring.toml" }}]""")
    run = made("run", "split.toml", *options)
    [roof] = read_columns(run / "response.csv", "roof_ux_displacement_m").values()
    return Result(roof, seconds_per_step(run))


def with_seam_element(commands: Commands, analysis: Commands, steps: int) -> Result:
    options = "--protocol", "openfresco", "--listen", "127.0.0.1:0", "--quiet"
    with serving(SEAM, "serve", "spring.toml", *options) as address:
        element = ("element", "genericClient", 9999, "-node", ROOF, "-dof", 1,
                   "-server", port_of(address), "-noRayleigh")
        return in_opensees("tcl", [*commands, element, *analysis], steps)


def fastest(results: list[Result]) -> float:
    return 1e6 * min(result.seconds_per_step for result in results)


def accuracy() -> None:
    steps = 400
    model = frame(2, 1)
    whole = in_opensees("tcl", whole_frame(2, 1) + NEWMARK, steps).roof
    header("split", "relative RMSE against the whole", "us a step")
    for name, split in {
            "OpenSees as a node, newmark": in_seam("tcl", model, steps, "--integrator", "newmark"),
            "OpenSees as a node, alpha-os": in_seam("tcl", model, steps),
            "OpenSees as the coordinator": with_seam_element(model, NEWMARK, steps)}.items():
        error = relative_rmse(split.roof, whole)
        print(f"| {name} | {error:.1e} | {fastest([split]):.0f} |")


def node() -> None:
    header("frame", "script", "OpenSees alone, us a step", "added, embedded", "added, over gRPC")
    for storeys, bays, steps in (1, 1, 4000), (6, 3, 1000):
        model = frame(storeys, bays)
        for language in "tcl", "py":
            rounds = [(in_opensees(language, whole_frame(storeys, bays) + NEWMARK, steps),
                       in_seam(language, model, steps, "--embedded"),
                       in_seam(language, model, steps)) for _ in range(REPEATS)]
            alone, embedded, served = (fastest(list(column)) for column in zip(*rounds))
            print(f"| {storeys} x {bays} | .{language} | {alone:.0f} | {embedded - alone:.0f} "
                  f"| {served - alone:.0f} |")


def coordinator() -> None:
    steps = 2000
    model = frame(1, 1)
    header("analysis", "OpenSees alone, us a step", "with a Seam node", "times faster than 44 ms")
    for name, analysis in {"Newmark, Newton": NEWMARK,
                           "AlphaOS, Linear": shaking(("AlphaOS", 1.0), "Linear")}.items():
        rounds = [(in_opensees("tcl", whole_frame(1, 1) + analysis, steps),
                   with_seam_element(model, analysis, steps)) for _ in range(REPEATS)]
        alone, served = (fastest(list(column)) for column in zip(*rounds))
        print(f"| {name} | {alone:.0f} | {served:.0f} "
              f"| {1e6 * QUOTED_OPENFRESCO_STEP / served:.0f} |")


if __name__ == "__main__":
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.chdir(SCRATCH)
    Path("spring.toml").write_text(SPRING_NODE)
    Path("ground.txt").write_text("".join(
        f"{8.0 * math.sin(12.0 * STEP * i) * math.sin(1.5 * STEP * i)}\n" for i in range(4002)))
    for part in chosen(accuracy, node, coordinator):
        part()
