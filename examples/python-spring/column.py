"""The yielding column of examples/two-column: bilinear, with kinematic hardening."""

import math
import sys

import seam

STIFFNESS = 5e5
YIELD_FORCE = 7000.0
HARDENING = 0.02


class Column(seam.Node):
    outputs = [seam.Signal("slip", "m")]
    state = 0.0  # The slip of an elastic-plastic spring, which acts beside an elastic one.

    def start(self, setup: seam.Setup) -> seam.Matrices:
        return seam.Matrices(stiffness=STIFFNESS)

    def respond(self, trial: seam.Trial) -> seam.Answer:
        u = float(trial.displacement[0])
        excess = abs(u - self.state) - YIELD_FORCE / STIFFNESS
        if excess > 0:
            self.state += math.copysign(excess, u - self.state)
        force = STIFFNESS * (u - (1 - HARDENING) * self.state)
        tangent = STIFFNESS * (HARDENING if excess > 0 else 1)
        return seam.Answer(force, outputs=[self.state], tangent=seam.Matrices(tangent))


seam.serve(Column, *sys.argv[1:])
