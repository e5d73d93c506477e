"""Writes a trained PyTorch LSTM as a Seam model: see model.proto and lstm.proto."""

import itertools
import math
import os
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._encoding import DOUBLE, packed
from ._errors import Error
from ._messages import DOF_NAMES, Message, Model, ModelFile
from ._node import Array

_MOST_LAYERS = 8
_MOST_UNITS = 1024
_MOTIONS = ("displacement", "velocity", "acceleration")
_LAYER_KEYS = ("weight_ih", "weight_hh", "bias_ih", "bias_hh")


class Channel(NamedTuple):
    """An input or output of a network, which works on (SI value - mean) / scale."""

    name: str
    trained: ArrayLike  # The training data in SI, or just its least and greatest values.
    mean: float = 0.0
    scale: float = 1.0
    unit: str | None = None  # Only for a named input: "V", or "" for a pure number.


class _Axis(NamedTuple):
    """A DOF. Its channels' names are `prefix` and then the quantity."""

    prefix: str
    point: str
    dof: str

    @property
    def turns(self) -> bool:
        return self.dof.startswith("r")


def felt_acceleration(step: float, *, velocity: ArrayLike = 0.0, base: ArrayLike = 0.0) -> Array:
    """The acceleration that Seam feeds a model, and so the one to train on. Time is the first axis.

    Give a deformation's `velocity`, or the `base` acceleration. Seam takes the mean acceleration
    over each step, and extrapolates it from the last two steps to the end of this one.
    """
    v, ground = np.broadcast_arrays(np.asarray(velocity, DOUBLE), np.asarray(base, DOUBLE))
    mean = np.diff(v, axis=0) / step + (ground[1:] + ground[:-1]) / 2
    felt = np.zeros(v.shape)
    felt[1:] = mean
    felt[2:] += np.diff(mean, axis=0) / 2
    return felt


def write_lstm(
    file: "str | os.PathLike[str]",
    lstm: Any,
    linear: Any,
    *,
    inputs: Sequence[Channel],
    outputs: Sequence[Channel],
    step: float | None = None,
    travel: float | None = None,
    mass: float = 0.0,
) -> None:
    """Writes linear(lstm(inputs)), whose state starts at zero and carries from step to step.

    `lstm` is a torch.nn.LSTM or a list of them, and `linear` a torch.nn.Linear; their state_dicts
    do as well. `inputs` and `outputs` are in the network's order. With one DOF, the output is
    "force", and the inputs are any of "displacement", "velocity" and "acceleration", or else
    "base_acceleration". With more, each name begins with a point and a DOF, as "top_ux_force" and
    "top_rz_moment" do. Any other input is a named one, and needs a unit.

    Give the `step` between the training samples, in seconds; or, for a network that knows no time,
    the `travel` between them. `mass` is all that a shaken specimen holds. Raises Error if the parts
    do not fit, or the file exists.
    """
    axes = [_axis_of(output.name, len(outputs)) for output in outputs]
    places = _place_inputs(inputs, axes)
    model = Model(axes=len(axes), sources=["written from Python"])
    model.base_motion = _is_base_motion(inputs, places, len(axes))
    _put_layout(model, axes, inputs, places, outputs)
    _put_ranges(model, inputs, places, outputs)
    _put_pace(model, step, travel, places)
    if model.base_motion:
        whole = [0.0 if axis.turns else mass for axis in axes]
        model.whole_mass = packed(whole, (len(axes),), "mass")
        model.rigid_mass = bytes(len(model.whole_mass))
    units = _put_layers(model, lstm, inputs, places)
    _put_linear(model.lstm, linear, units, outputs)

    body = model.SerializeToString()
    envelope = ModelFile(
        signature="seam.v1.Model", format_version=1, checksum=zlib.crc32(body), model=body
    )
    try:
        with open(file, "xb") as stream:
            stream.write(envelope.SerializeToString())
    except FileExistsError:
        raise Error(f"{file} exists, and is never overwritten. Give another name.") from None


def _axis_of(output: str, outputs: int) -> _Axis:
    if outputs == 1 and output in ("force", "moment"):
        return _Axis("", "point", "ux" if output == "force" else "rz")
    parts = re.fullmatch(r"(.+)_(u[xyz](?=_force)|r[xyz](?=_moment))_(force|moment)", output)
    if not parts:
        raise Error(
            f"An output is named '{output}'; expected a name such as 'top_ux_force' or "
            "'top_rz_moment', or just 'force' if it is the only one."
        )
    return _Axis(f"{parts[1]}_{parts[2]}_", parts[1], parts[2])


def _place_inputs(inputs: Sequence[Channel], axes: Sequence[_Axis]) -> list[int]:
    """Each input's place among a model's channels."""
    motions: dict[str, int] = {}
    for i, axis in enumerate(axes):
        motions |= {axis.prefix + name: 3 * i + order for order, name in enumerate(_MOTIONS)}
        motions[axis.prefix + "base_acceleration"] = 3 * i + 2
    for channel in inputs:
        if (channel.name in motions) != (channel.unit is None) or not channel.name:
            raise Error(
                f"The input '{channel.name}' has the unit {channel.unit!r}. Motion takes none, and "
                f"is named {', '.join(motions)}. A named input needs its SI unit, such as 'V'."
            )
    if len({channel.name for channel in inputs}) < len(inputs):
        raise Error("Two inputs have the same name.")
    named = itertools.count(3 * len(axes))
    return [motions[c.name] if c.name in motions else next(named) for c in inputs]


def _is_base_motion(inputs: Sequence[Channel], places: Sequence[int], axes: int) -> bool:
    kinds = {c.name.endswith("base_acceleration") for c, i in zip(inputs, places) if i < 3 * axes}
    if len(kinds) != 1:
        raise Error("The inputs must hold a deformation's motion or base_acceleration, not both.")
    return kinds.pop()


def _put_layout(
    model: Message,
    axes: Sequence[_Axis],
    inputs: Sequence[Channel],
    places: Sequence[int],
    outputs: Sequence[Channel],
) -> None:
    for point, group in itertools.groupby(axes, lambda axis: axis.point):
        dofs = [DOF_NAMES.index(axis.dof) for axis in group]
        if any(point == other.name for other in model.points) or len(set(dofs)) < len(dofs):
            raise Error(f"The outputs at '{point}' must stand together, each DOF once.")
        model.points.add(name=point, dofs=dofs)
    for axis, output in zip(axes, outputs):
        model.outputs.add(name=output.name, unit="N*m" if axis.turns else "N")
        for per_time in ("", "/s", "/s2"):
            model.channels.add(unit=("rad" if axis.turns else "m") + per_time)
    for channel, place in zip(inputs, places):
        if channel.unit is not None:
            model.channels.add(unit=channel.unit)
        model.channels[place].name = channel.name


def _put_ranges(
    model: Message, inputs: Sequence[Channel], places: Sequence[int], outputs: Sequence[Channel]
) -> None:
    """With the margins that `seam train` gives: shares of half the range, and of its magnitude."""

    def add(index: int, channel: Channel, of_width: float, of_size: float) -> None:
        values = _as_array(channel.trained)
        if values.size == 0 or not np.isfinite(values).all():
            raise Error(f"'trained' of '{channel.name}' must hold numbers, all of them finite.")
        least, greatest = float(values.min()), float(values.max())
        margin = max(of_width * (greatest - least) / 2, of_size * max(-least, greatest), 1e-12)
        model.ranges.add(index=index, least=least, greatest=greatest, margin=margin)

    for channel, place in sorted(zip(inputs, places), key=lambda pair: pair[1]):
        if channel.unit is not None:
            add(place, channel, 0.1, 0.02)
        elif place % 3 < 2 or model.base_motion:
            add(place, channel, 0.2, 0.0)
    for index, channel in enumerate(outputs, len(model.channels)):
        add(index, channel, 0.3, 0.05)


def _put_pace(
    model: Message, step: float | None, travel: float | None, places: Sequence[int]
) -> None:
    given = [value for value in (step, travel) if value is not None]
    if not given or not all(0.0 < value < math.inf for value in given):
        raise Error(
            f"step is {step} and travel is {travel}. Give the seconds between the training samples "
            "as step, or for a network that knows no time, the displacement between them as travel."
        )
    if step is None and any(place % 3 for place in places if place < 3 * model.axes):
        raise Error("A network that takes a velocity or an acceleration needs a step.")
    model.has_time, model.step = step is not None, step or 0.0
    travels = np.zeros(model.axes, DOUBLE)
    for extent in model.ranges:
        if extent.index in range(0, 3 * model.axes, 3):
            travels[extent.index // 3] = travel or (extent.greatest - extent.least) / 100
    model.travel = travels.tobytes()


def _as_array(tensor: Any) -> Array:
    if hasattr(tensor, "detach"):
        tensor = tensor.detach().cpu().double().numpy()
    return np.asarray(tensor, DOUBLE)


def _weights_of(module: Any, pattern: str, expected: str) -> dict[str, Array]:
    weights = module.state_dict() if hasattr(module, "state_dict") else module
    if not isinstance(weights, Mapping) or not weights:
        raise Error(f"Found a {type(module).__name__} with no weights; expected {expected}.")
    for key in weights:
        if not re.fullmatch(pattern, key):
            raise Error(f"Cannot use the weights '{key}'; expected {expected}.")
    return {key: _as_array(tensor) for key, tensor in weights.items()}


def _checked(weights: Array | None, shape: tuple[int, ...], what: str) -> Array:
    if weights is None and len(shape) == 1:
        return np.zeros(shape)  # bias=False
    if weights is None or weights.shape != shape:
        raise Error(
            f"{what} has the shape {getattr(weights, 'shape', None)}; expected {shape}. Check that "
            "the layers are an LSTM's, and that inputs and outputs list all of the network's."
        )
    if not np.isfinite(weights).all():
        raise Error(f"{what} holds a number that is not finite. Train the network again.")
    return weights


def _layers_of(lstm: Any) -> Iterator[list[Array | None]]:
    for module in lstm if isinstance(lstm, (list, tuple)) else [lstm]:
        weights = _weights_of(
            module, r"(weight|bias)_[ih]h_l\d+", "an LSTM in one direction, without a projection"
        )
        for k in range(len({key.rpartition("_")[2] for key in weights})):
            yield [weights.get(f"{key}_l{k}") for key in _LAYER_KEYS]


def _normalisation(channels: Sequence[Channel]) -> tuple[Array, Array]:
    for name, _, mean, scale, _ in channels:
        if not (math.isfinite(mean) and math.isfinite(scale) and scale != 0):
            raise Error(
                f"'{name}' has the mean {mean} and the scale {scale}; expected finite numbers, and "
                "a scale other than 0."
            )
    means, scales = np.array([(float(c.mean), float(c.scale)) for c in channels], DOUBLE).T
    return means, scales


def _floats(weights: Array) -> bytes:
    return weights.astype("<f4").tobytes()


def _put_layers(model: Message, lstm: Any, inputs: Sequence[Channel], places: list[int]) -> int:
    """Returns the units of the last."""
    message = model.lstm
    offsets, gains = np.zeros((2, len(model.channels)), DOUBLE)
    offsets[places], scales = _normalisation(inputs)
    gains[places] = 1 / scales
    message.window = 1
    message.channel_offset, message.channel_gain = offsets.tobytes(), gains.tobytes()
    width = len(inputs)
    for k, (by_input, by_state, *biases) in enumerate(_layers_of(lstm)):
        units = 0 if by_state is None else by_state.shape[-1]
        if k >= _MOST_LAYERS or not 1 <= units <= _MOST_UNITS:
            raise Error(f"A model has up to {_MOST_LAYERS} layers of 1 to {_MOST_UNITS} units.")
        weight = _checked(by_input, (4 * units, width), f"weight_ih of layer {k}")
        if k == 0:
            weight = weight @ np.eye(len(gains))[places]
        first, second = (_checked(bias, (4 * units,), f"A bias of layer {k}") for bias in biases)
        message.layers.add(
            units=units,
            input_weight=_floats(weight),
            recurrent_weight=_floats(_checked(by_state, (4 * units, units), f"weight_hh_l{k}")),
            bias=_floats(first + second),
        )
        width = units
    if not message.layers:
        raise Error("lstm is an empty list; expected at least one LSTM.")
    return width


def _put_linear(message: Message, linear: Any, units: int, outputs: Sequence[Channel]) -> None:
    weights = _weights_of(linear, "weight|bias", "one Linear")
    means, scales = _normalisation(outputs)
    weight = _checked(weights.get("weight"), (len(outputs), units), "The Linear's weight")
    bias = _checked(weights.get("bias"), (len(outputs),), "The Linear's bias")
    message.output_weight = _floats(weight)
    message.output_bias = _floats(bias + means / scales)
    message.output_scale = scales.tobytes()
