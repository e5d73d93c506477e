"""The same network in PyTorch and in ONNX Runtime."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import lstm_pb2  # type: ignore[import]
import numpy as np
import onnx  # type: ignore[import]
import onnxruntime  # type: ignore[import]
import torch  # type: ignore[import]
from onnx import helper

CHANNELS = 3
LANES = 16
Array = Any


def best_time(action: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


class Network:
    def __init__(self, window: int, units: Sequence[int]) -> None:
        torch.manual_seed(1)
        self.window = window
        widths = [window * CHANNELS, *units]
        self.layers = [torch.nn.LSTM(a, b) for a, b in zip(widths, units)]
        self.output = torch.nn.Linear(units[-1], 1)

    def run(self, windows: Array, states: list[Any]) -> Array:
        for index, layer in enumerate(self.layers):
            windows, states[index] = layer(windows, states[index])
        return self.output(windows)[..., 0]

    def from_rest(self, windows: Array) -> Array:
        with torch.inference_mode():
            return self.run(windows, [None] * len(self.layers)).numpy()

    def with_lead(self, samples: Array) -> Array:
        """Of [series][row][channel]."""
        return np.pad(samples, ((0, 0), (self.window - 1, 0), (0, 0)), "edge")

    def windows(self, samples: Array) -> Array:
        """As [row][series][input]."""
        unfolded = torch.tensor(self.with_lead(samples)).float().unfold(1, self.window, 1)
        return unfolded.permute(1, 0, 3, 2).flatten(2).contiguous()

    def for_seam(self) -> bytes:
        def flat(tensor: Array) -> Array:
            return tensor.detach().flatten().tolist()

        return bytes(lstm_pb2.Lstm(
            window=self.window, channel_offset=[0] * CHANNELS, channel_gain=[1] * CHANNELS,
            layers=[lstm_pb2.LstmLayer(units=layer.hidden_size,
                                       input_weight=flat(layer.weight_ih_l0),
                                       recurrent_weight=flat(layer.weight_hh_l0),
                                       bias=flat(layer.bias_ih_l0 + layer.bias_hh_l0))
                    for layer in self.layers],
            output_weight=flat(self.output.weight), output_bias=flat(self.output.bias),
            output_scale=[1]).SerializeToString())


def torch_history(network: Network, windows: Array, threads: int) -> float:
    """Seconds a step, with oneDNN or without, whichever is faster."""
    torch.set_num_threads(threads)
    times = []
    for enabled in (False, True):
        torch.backends.mkldnn.enabled = enabled
        times.append(best_time(lambda: network.from_rest(windows)))
    return min(times) / len(windows)


def torch_training(network: Network, samples: Array, targets: Array, held_out: int,
                   updates: int, steps: int, rate: float) -> tuple[float, float]:
    """Seconds, without validation, and the validation error after them."""
    windows = network.windows(samples)
    expected = torch.tensor(targets.T).float()
    weights = [w for part in (*network.layers, network.output) for w in part.parameters()]
    adam = torch.optim.Adam(weights, betas=(0.9, 0.99), fused=True)
    stretches = len(windows) // steps
    series = torch.arange(held_out, held_out + LANES)
    stretch = torch.arange(LANES) % stretches
    states = [[torch.zeros(1, LANES, layer.hidden_size)] * 2 for layer in network.layers]
    start = time.perf_counter()
    for update in range(1, updates + 1):
        adam.param_groups[0]["lr"] = rate * min(update / min(100, 0.1 * updates),
                                                1 - update / (updates + 1))
        rows = stretch * steps + torch.arange(steps)[:, None]
        error = network.run(windows[rows, series], states) - expected[rows, series]
        adam.zero_grad()
        error.square().mean().backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        adam.step()
        stretch = (stretch + 1) % stretches
        series = torch.where(stretch == 0, torch.randint(held_out, len(targets), (LANES,)), series)
        states = [[part.detach() * (stretch > 0)[:, None] for part in state] for state in states]
    seconds = time.perf_counter() - start
    errors = network.from_rest(windows[:, :held_out]) - targets[:held_out].T
    return seconds, float(np.abs(errors).mean())


class Graph:
    """One step in ONNX. Inputs are x, h0, c0, h1, ...; outputs are y, new_h0, new_c0, ..."""

    def __init__(self, network: Network, form: str) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self.states = {f"{part}{index}": layer.hidden_size
                       for index, layer in enumerate(network.layers) for part in "hc"}
        self.inputs = network.window * CHANNELS
        if form == "empty":
            for name in self.states:
                self.add("Identity", [name], [f"new_{name}"])
            self.add("Identity", [self.constant(torch.zeros(1, 1, 1))], ["y"])
            return
        x = "x"
        for index, layer in enumerate(network.layers):
            (self.operator if form == "operator" else self.products)(layer, x, index)
            x = f"new_h{index}"
        self.add("Add", [self.add("MatMul", [x, self.constant(network.output.weight.T)]),
                         self.constant(network.output.bias)], ["y"])

    def add(self, kind: str, inputs: list[str], outputs: Sequence[str] = (), **rest: int) -> str:
        outputs = outputs or [f"value{len(self.nodes)}"]
        self.nodes.append(helper.make_node(kind, inputs, outputs, **rest))
        return outputs[0]

    def constant(self, tensor: Array) -> str:
        name = f"constant{len(self.constants)}"
        self.constants.append(onnx.numpy_helper.from_array(tensor.detach().numpy(), name))
        return name

    def operator(self, layer: Any, x: str, index: int) -> None:
        def reordered(tensor: Array) -> Array:
            i, f, g, o = tensor.chunk(4)
            return torch.cat([i, o, f, g])[None]

        bias = torch.cat([reordered(layer.bias_ih_l0), reordered(layer.bias_hh_l0)], 1)
        self.add("LSTM", [x, self.constant(reordered(layer.weight_ih_l0)),
                          self.constant(reordered(layer.weight_hh_l0)), self.constant(bias), "",
                          f"h{index}", f"c{index}"],
                 ["", f"new_h{index}", f"new_c{index}"], hidden_size=layer.hidden_size)

    def products(self, layer: Any, x: str, index: int) -> None:
        weights = self.constant(torch.cat([layer.weight_ih_l0, layer.weight_hh_l0], 1).T)
        sums = self.add("MatMul", [self.add("Concat", [x, f"h{index}"], axis=2), weights])
        i, f, g, o = (f"gate_{gate}{index}" for gate in "ifgo")
        self.add("Split", [self.add("Add", [sums, self.constant(
            layer.bias_ih_l0 + layer.bias_hh_l0)])], [i, f, g, o], axis=2)
        kept = self.add("Mul", [self.add("Sigmoid", [f]), f"c{index}"])
        added = self.add("Mul", [self.add("Sigmoid", [i]), self.add("Tanh", [g])])
        cell = self.add("Add", [kept, added], [f"new_c{index}"])
        self.add("Mul", [self.add("Sigmoid", [o]), self.add("Tanh", [cell])], [f"new_h{index}"])

    def session(self, threads: int) -> Any:
        def values(widths: dict[str, int]) -> list[Any]:
            return [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 1, width])
                    for name, width in widths.items()]

        new_states = {f"new_{name}": width for name, width in self.states.items()}
        graph = helper.make_graph(self.nodes, "step", values({"x": self.inputs} | self.states),
                                  values({"y": 1} | new_states), self.constants)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        return onnxruntime.InferenceSession(model.SerializeToString(), options)


def onnx_steps(graph: Graph, windows: Array, threads: int) -> tuple[float, Array]:
    """Seconds a step, and the outputs. Two bindings pass the state back and forth uncopied."""
    session = graph.session(threads)
    x = np.zeros((1, 1, graph.inputs), np.float32)
    y = np.zeros((1, 1, 1), np.float32)
    states = [{name: np.zeros((1, 1, width), np.float32) for name, width in graph.states.items()}
              for _ in range(2)]
    bindings = [session.io_binding(), session.io_binding()]
    for binding, before, after in zip(bindings, states, reversed(states)):
        for name, array in ({"x": x} | before).items():
            binding.bind_ortvalue_input(name, onnxruntime.OrtValue.ortvalue_from_numpy(array))
        for name, array in ({"y": y} | {f"new_{n}": a for n, a in after.items()}).items():
            binding.bind_ortvalue_output(name, onnxruntime.OrtValue.ortvalue_from_numpy(array))
    rows = windows.numpy()
    outputs = np.zeros(len(rows))

    def run() -> None:
        for array in states[0].values():
            array[:] = 0
        for row, window in enumerate(rows):
            x[0] = window
            session.run_with_iobinding(bindings[row % 2])
            outputs[row] = y[0, 0, 0]

    return best_time(run) / len(rows), outputs


def onnx_step(network: Network, windows: Array, threads: int) -> float:
    """Seconds a step in the faster of two graphs, less what an empty one takes from Python."""
    times = []
    for form in ("operator", "products"):
        seconds, outputs = onnx_steps(Graph(network, form), windows, threads)
        np.testing.assert_allclose(outputs, network.from_rest(windows)[:, 0], atol=1e-5)
        times.append(seconds)
    return min(times) - onnx_steps(Graph(network, "empty"), windows, threads)[0]
