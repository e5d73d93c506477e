"""Writes PyTorch networks as models, and compares what `seam evaluate` makes of them with PyTorch.
"""

import json

import numpy as np
import torch  # type: ignore[import]

import seam
from figures import header, row
from harness import SEAM, new_path, output_of

STEP = 0.005
TIME = np.arange(20_000) * STEP
DISPLACEMENT = 0.02 * np.sin(7 * TIME) * np.sin(0.3 * TIME)
VELOCITY = np.gradient(DISPLACEMENT, STEP)
VOLTAGE = 1 + np.cos(0.7 * TIME)
FORCE = 900 * VOLTAGE * np.tanh(30 * VELOCITY) + 2e4 * DISPLACEMENT
TRAINING_STEPS = 100


def channel(name: str, values: seam.Array, unit: str | None = None) -> seam.Channel:
    return seam.Channel(name, values, float(values.mean()), float(values.std()), unit)


def normalised(channels: list[seam.Channel]) -> torch.Tensor:
    columns = [(np.asarray(c.trained) - c.mean) / c.scale for c in channels]
    return torch.tensor(np.column_stack(columns), dtype=torch.float32)


def relative_rmse(units: int, layers: int) -> float:
    inputs = [
        channel("voltage", VOLTAGE, "V"),
        channel("displacement", DISPLACEMENT),
        channel("velocity", VELOCITY),
    ]
    force = channel("force", FORCE)
    x, y = normalised(inputs), normalised([force])
    lstm, linear = torch.nn.LSTM(3, units, layers, batch_first=True), torch.nn.Linear(units, 1)
    optimiser = torch.optim.Adam([*lstm.parameters(), *linear.parameters()], 0.003)
    for first in torch.randint(len(TIME) - 100, (TRAINING_STEPS, 4, 1)):
        rows = first + torch.arange(100)
        optimiser.zero_grad()
        torch.nn.functional.mse_loss(linear(lstm(x[rows])[0]), y[rows]).backward()
        optimiser.step()
    with torch.no_grad():
        answered = linear(lstm(x)[0]).double().numpy() * force.scale + force.mean

    model, table = new_path("network.model"), new_path("answers.csv")
    seam.write_lstm(model, lstm, linear, inputs=inputs, outputs=[force], step=STEP)
    names = "time_s,displacement_m,velocity_m_s,voltage_V,force_N"
    columns = np.column_stack([TIME, DISPLACEMENT, VELOCITY, VOLTAGE, answered])
    np.savetxt(table, columns, delimiter=",", header=names, comments="")
    report = output_of(SEAM, "evaluate", model, table, "--json")
    return float(json.loads(report)["relative_rmse"])


torch.manual_seed(1)
torch.set_num_threads(1)
header("network", f"relative RMSE from PyTorch {torch.__version__}")
for units, layers in [(10, 1), (50, 2), (100, 3)]:
    row(f"{layers} x {units} units", f"{relative_rmse(units, layers):.1e}")
