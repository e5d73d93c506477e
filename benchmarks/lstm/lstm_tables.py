"""Usage: lstm_tables.py [serving] [training]"""

import numpy as np
import onnxruntime  # type: ignore[import]
import torch  # type: ignore[import]

import lstm_peers as peers
from figures import chosen, header, row
from harness import PROGRAMS, SCRATCH, output_of
from lstm_peers import Array, Network


def seam(*arguments: object) -> list[float]:
    printed = output_of(PROGRAMS / "lstm_speed", SCRATCH, *arguments)
    return [float(word) for word in printed.split()]


def describe(window: int, units: tuple[int, ...]) -> str:
    return f"window {window}, units {' and '.join(map(str, units))}"


def serving() -> None:
    header("network", "job", "peer", "Seam, us a step", "peer, one thread", "ratio",
           "peer, two threads", "Seam less PyTorch")
    for window, units in (60, (120, 60)), (240, (240, 120)), (2, (32, 32)), (100, (75, 50, 25)):
        network = Network(window, units)
        (SCRATCH / "weights").write_bytes(network.for_seam())
        for job, rows, peer, measure in (("step", 600, "ONNX Runtime", peers.onnx_step),
                                         ("history", 3000, "PyTorch", peers.torch_history)):
            samples = np.random.default_rng(1).normal(size=(1, rows, peers.CHANNELS))
            samples.tofile(SCRATCH / "samples")
            windows = network.windows(samples)
            ours = 1e6 * seam(job)[0]
            one, two = (1e6 * measure(network, windows, threads) for threads in (1, 2))
            gap = np.abs(np.fromfile(SCRATCH / "outputs") - network.from_rest(windows)[:, 0]).max()
            row(describe(window, units), job, peer, f"{ours:.2f}", f"{one:.2f}",
                f"{one / ours:.1f}", f"{two:.2f}", f"{gap:.0e}")


def tuned_damper(series: int, rows: int) -> tuple[Array, Array]:
    """The damper of nine-storey-tmd on a roof that noise shakes, every 0.04 s, scaled."""
    random = np.random.default_rng(1)
    level = random.uniform(0.3, 3.0, series)
    u, v, d, w, z = np.zeros((5, series))
    samples, targets = np.zeros((series, rows, peers.CHANNELS)), np.zeros((series, rows))
    for index in range(rows):
        shaking = level * random.normal(size=series) * (index > 0)
        for _ in range(8):
            a = shaking - 7.9 * u - 0.56 * v
            pull = 6.97 * (0.2 * d + 0.08 * z) + 0.567 * w
            v, w = v + 0.005 * a, w - 0.005 * (pull + a)
            u, d = u + 0.005 * v, d + 0.005 * w
            z = z + 0.05 * (w - 0.5 * abs(z) ** 0.5 * (abs(w) * z + w * abs(z)))
        samples[:, index], targets[:, index] = np.transpose([u, v, a]), pull
    return 0.3 * samples / samples.std((0, 1)), targets / targets.std()


def training() -> None:
    header("network", "PyTorch's best rate", "validation error", "PyTorch, s", "Seam's method",
           "Seam, s", "ratio")
    series, held_out = 96, 8
    samples, targets = tuned_damper(series, 1024)
    targets.tofile(SCRATCH / "targets")
    torch.set_num_threads(2)
    torch.backends.mkldnn.enabled = True
    torch.set_flush_denormal(True)
    for window, units, updates, steps, rates, rotated_rate in (
            (2, (32, 32), 1000, 128, (0.03, 0.1, 0.2), 0.03),
            (60, (120, 60), 400, 64, (0.003, 0.01, 0.03), 0.02)):
        network = Network(window, units)
        (SCRATCH / "weights").write_bytes(network.for_seam())
        network.with_lead(samples).tofile(SCRATCH / "samples")
        trials = [(*peers.torch_training(Network(window, units), samples, targets, held_out,
                                         updates, steps, rate), rate) for rate in rates]
        theirs = min(seconds for seconds, _, _ in trials)
        goal, rate = min(trial[1:] for trial in trials)
        for method, own_rate in ("rotated", rotated_rate), ("adam", rate):
            # The shortest of these schedules that gets there.
            for share in 0.5, 0.75, 1.0, 1.25, 1.5, 2.0:
                ours, error = seam(method, int(share * updates), steps, own_rate,
                                   series, held_out, goal)
                if error <= goal:
                    break
            row(describe(window, units), rate, f"{goal:.2%}", f"{theirs:.2f}", method,
                f"{ours:.2f}", f"{theirs / ours:.1f}" if error <= goal else "not reached")


if __name__ == "__main__":
    print(f"PyTorch {torch.__version__}, ONNX Runtime {onnxruntime.__version__}")
    for table in chosen(serving, training):
        table()
