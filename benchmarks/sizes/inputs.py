"""Node files and experiments of any size, as text."""

import json
import random

STEP = 0.002
SPRING = 'kind = "spring"\nstiffness = 3e5\n'
BILINEAR = SPRING + 'law = "bilinear"\nyield_force = 900\nhardening = 0.05\n'
TUNED_MASS = 'kind = "tuned-mass"\nmass = 40\nstiffness = 9e3\ndamping_ratio = 0.08\n'
TANK = "length = 3\ndepth = 0.5\nmass = 60\n"
RIG = """kind = "laboratory"
controller = { protocol = "simulated", rate = 1000 }
setup = { kind = "one-actuator" }
actuator = [{ name = "ram", stroke = 0.5, force = 1e6, velocity = 5, tracking = 0.1 }]
specimen = { model = "bilinear.toml" }
"""
CONTROLLER = """kind = "clipped-optimal"
displacement_gain = 0
velocity_gain = 1e4
max_voltage = 2
"""
CONTROLLED_DAMPER = """inputs = { force = { from = "damper.force" } }
[[substructure]]
name = "damper"
file = "mr.toml"
points = ["p1"]
inputs = { voltage = { from = "s1.voltage", initial = 0 } }
"""
BATCH = """kind = "batch"
point = { name = "p1", dofs = "ux" }
templates = ["loads.csv"]
commands = [["PROGRAM"]]
folder = "passes"
output = { file = "motion.csv", motion = "relative", displacement = [2], velocity = [3] }
"""
LOADS = "time,force,ground\n{{time, force p1 ux, ground_acceleration ux}}\n"


def points(count: int) -> list[str]:
    return [f"p{i}" for i in range(1, count + 1)]


def building(storeys: int) -> str:
    text = f'kind = "shear-building"\nstoreys = {storeys}\nstiffness = {3e5 * storeys}\n'
    text += f'law = "bilinear"\nyield_force = {900 * storeys}\nhardening = 0.05\n'
    return text + f"mass = {1000 / storeys}\ninterface = [{storeys}]\n"


def chain(dofs: int) -> str:
    """Springs of random stiffness in a row, each with a table of its own."""
    chance = random.Random(dofs)
    names = points(dofs)
    text = f'kind = "structure"\ndofs = ["ux"]\ninterface = {json.dumps(names)}\n'
    for ends in zip(["ground", *names], names):
        stiffness = chance.uniform(2e5, 4e5) * dofs
        text += f"[[spring]]\nbetween = {json.dumps(ends)}\nstiffness = {stiffness:.0f}\n"
    return text


def frame(storeys: int) -> str:
    """Three bays with hinged girders, held at the roof."""
    return f"""kind = "structure"
dofs = ["ux", "uy", "rz"]
interface = [{{ point = "f{storeys}_x0", dofs = ["ux"] }}]
inner_step = {STEP}
[grid]
bays_x = {{ count = 3, length = 7 }}
storeys = {{ count = {storeys}, length = 3.2 }}
floor_mass = 4e4
columns = "column"
beams = "girder"
[section.column]
modulus = 2e11
area = 0.03
inertia = 9e-4
[section.girder]
modulus = 2e11
area = 0.01
inertia = 4e-4
hinge = {{ law = "bilinear", stiffness = 7e8, yield_moment = 2e5, hardening = 0.002 }}
"""


def matrix_market(size: int, diagonal: float, beside: float) -> str:
    entries = [f"{i} {i} {diagonal}\n" for i in range(1, size + 1)]
    entries += [f"{i + 1} {i} {beside}\n" for i in range(1, size if beside else 0)]
    header = f"%%MatrixMarket matrix coordinate real symmetric\n{size} {size} {len(entries)}\n"
    return header + "".join(entries)


def matrices(size: int) -> str:
    text = f'kind = "matrices"\nstiffness = "K{size}.mtx"\nmass = "M{size}.mtx"\ndofs = ["ux"]\n'
    return text + f"interface = {{ top = [{size}] }}\ninner_step = {STEP}\n"


def shaking(steps: int) -> str:
    duration = f"duration = {steps * STEP}"
    text = f"[analysis]\nstep = {STEP}\n{duration}\n"
    return text + f"[[ground_motion]]\nnoise = {{ seed = 11, rms = 1, {duration} }}\n"


def substructures(parts: list[tuple[str, list[str]]], key: str = "file") -> str:
    """Each part is a node's file, or else its `key`, and the points that it holds."""
    return "".join(
        f'[[substructure]]\nname = "s{i}"\n{key} = "{node}"\npoints = {json.dumps(held)}\n'
        for i, (node, held) in enumerate(parts)
    )


def masses(steps: int, dofs: int) -> str:
    """An experiment under noise, but for its substructures."""
    text = shaking(steps) + '[[damping]]\nkind = "rayleigh"\nmass_factor = 0.6\n'
    for name in points(dofs):
        text += f'[[point]]\nname = "{name}"\ndofs = ["ux"]\nmass = {1000 / dofs}\n'
    return text
