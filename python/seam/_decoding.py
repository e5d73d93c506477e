"""Checks what a coordinator sends, and reads it into arrays.

A wrong size is a ProtocolBreach. A value that is not finite only fails its substructure, so the
readers leave that to `check_finite`.
"""

import math

import numpy as np

from ._encoding import DOUBLE, all_finite
from ._errors import Error, ErrorKind
from ._messages import MOST_MESSAGE_BYTES, Message
from ._node import Array, History, Setup, Trial

_MOTION = ("displacement", "velocity", "acceleration")


class ProtocolBreach(Exception):
    """A command breaks the rules of node.proto."""


def check_finite(values: Array) -> None:
    if not all_finite(values):
        raise Error("A value sent to the node is not finite.", ErrorKind.NUMERICAL)


def _check_sizes(message: Message, sizes: dict[str, int]) -> None:
    for name, size in sizes.items():
        if (found := len(getattr(message, name))) != 8 * size:
            raise ProtocolBreach(f"'{name}' has {found / 8:.15g} values; expected {size}")


def _check_time(seconds: float, name: str) -> None:
    if not 0.0 <= seconds < math.inf:
        raise ProtocolBreach(f"'{name}' is {seconds}; expected 0 or more seconds")


class Decoder:
    """For the substructures of one description. The arrays are read-only views of bytes."""

    def __init__(self, description: Message) -> None:
        self.dofs = sum(len(point.dofs) for point in description.points)
        self.outputs = len(description.outputs)
        self._commit_sizes = dict.fromkeys(_MOTION, self.dofs)
        self._row_sizes = self._commit_sizes | {
            "ground_acceleration": 3,
            "inputs": len(description.inputs),
        }
        self._input_bytes = 8 * len(description.inputs)

    def setup(self, message: Message) -> Setup:
        _check_time(message.step, "step")
        if message.present_displacement:
            _check_sizes(message, {"present_displacement": self.dofs})
        present = np.frombuffer(message.present_displacement or bytes(8 * self.dofs), DOUBLE)
        return Setup(message.step, message.allow_extrapolation, message.rehearsal, present)

    def trial(self, message: Message) -> tuple[Trial, Array]:
        """The trial, and all its values in one vector."""
        u, v, a = message.displacement, message.velocity, message.acceleration
        ground, gravity, inputs = message.ground_acceleration, message.gravity, message.inputs
        time, time_step, stage, n = message.time, message.time_step, message.stage, self.dofs
        # The usual case costs one condition; the calls only find the words for a fault.
        if not (
            len(u) == len(v) == len(a) == 8 * n
            and len(ground) == len(gravity) == 24
            and len(inputs) == self._input_bytes
            and 0.0 <= time < math.inf
            and 0.0 <= time_step < math.inf
            and 0 <= stage <= 1
        ):
            _check_sizes(message, self._row_sizes | {"gravity": 3})
            _check_time(time, "time")
            _check_time(time_step, "time_step")
            raise ProtocolBreach("'stage' is unknown")
        values = np.frombuffer(b"".join((ground, gravity, u, v, a, inputs)), DOUBLE)
        v_at, a_at, inputs_at = 6 + n, 6 + 2 * n, 6 + 3 * n
        trial = Trial(
            values[6:v_at],
            values[v_at:a_at],
            values[a_at:inputs_at],
            values[:3],
            values[3:6],
            values[inputs_at:],
            time,
            time_step,
            stage == 1,
            message.final,
            message.wants_tangent,
        )
        return trial, values

    def commit(self, message: Message) -> Array:
        """The displacement, the velocity and the acceleration, one after another."""
        u, v, a = message.displacement, message.velocity, message.acceleration
        if not len(u) == len(v) == len(a) == 8 * self.dofs:
            _check_sizes(message, self._commit_sizes)
        return np.frombuffer(u + v + a, DOUBLE)

    def history(self, message: Message) -> History:
        _check_time(message.step, "step")
        if not 0 <= message.first_step <= 1 << 53:
            raise ProtocolBreach(f"'first_step' is {message.first_step}; expected 0 to 2^53")
        rows = len(message.ground_acceleration) // 24
        _check_sizes(message, {name: rows * size for name, size in self._row_sizes.items()})
        if 8 * rows * (self.dofs + self.outputs) > MOST_MESSAGE_BYTES:
            raise ProtocolBreach(f"the answers to {rows} rows do not fit in one message")
        u, v, a, ground, inputs = (
            np.frombuffer(getattr(message, name), DOUBLE).reshape(rows, size)
            for name, size in self._row_sizes.items()
        )
        return History(
            u, v, a, ground, inputs, message.step, message.first_step, message.provisional
        )
