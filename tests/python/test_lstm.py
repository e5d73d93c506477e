"""Written models against the equations in the documentation of torch.nn.LSTM.

benchmarks/python compares with PyTorch itself. The tolerance of 1e-5 is for single precision.
"""

import json

import numpy as np
import pytest
from conftest import relative_error, run_seam

import seam
from seam import Channel

STEP = 0.01
TIME = np.arange(400) * STEP
U = 0.02 * np.sin(7 * TIME) * np.sin(TIME)
V = np.gradient(U, STEP)
VOLTAGE = 1 + np.cos(2 * TIME)


def random_lstm(inputs, units, layers=1, bias=True):
    random = np.random.default_rng(inputs + units)
    weights = {}
    for k in range(layers):
        shapes = {"weight_ih": (4 * units, units if k else inputs), "weight_hh": (4 * units, units)}
        shapes |= {"bias_ih": 4 * units, "bias_hh": 4 * units} if bias else {}
        weights |= {f"{key}_l{k}": random.uniform(-0.5, 0.5, s) for key, s in shapes.items()}
    return weights


def random_linear(units, outputs):
    random = np.random.default_rng(units)
    return {"weight": random.normal(size=(outputs, units)), "bias": random.normal(size=outputs)}


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def through_lstm(weights, rows):
    for k in range(sum(key.startswith("weight_ih") for key in weights)):
        w_ih, w_hh = weights[f"weight_ih_l{k}"], weights[f"weight_hh_l{k}"]
        bias = weights.get(f"bias_ih_l{k}", 0) + weights.get(f"bias_hh_l{k}", 0)
        h = c = np.zeros(w_hh.shape[1])
        hidden = []
        for x in rows:
            i, f, g, o = np.split(w_ih @ x + w_hh @ h + bias, 4)
            c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
            h = sigmoid(o) * np.tanh(c)
            hidden.append(h)
        rows = np.array(hidden)
    return rows


def write_model(file, lstms, inputs, output_names, **options):
    """Returns the forces that the network gives for the inputs' training data."""
    rows = np.column_stack([(c.trained - c.mean) / c.scale for c in inputs])
    for lstm in lstms:
        rows = through_lstm(lstm, rows)
    linear = random_linear(rows.shape[1], len(output_names))
    forces = (rows @ linear["weight"].T + linear["bias"]) * 2000 + 150
    outputs = [Channel(name, force, 150, 2000) for name, force in zip(output_names, forces.T)]
    seam.write_lstm(file, lstms, linear, inputs=inputs, outputs=outputs, **options)
    return forces


def write_table(file, **columns):
    rows = np.column_stack(list(columns.values()))
    np.savetxt(file, rows, delimiter=",", header=",".join(columns), comments="")
    return file


def error_on(model, **columns):
    table = write_table(model.with_suffix(".csv"), **columns)
    facts = json.loads(run_seam("evaluate", model, table, "--json").stdout)
    assert not facts["extrapolated"]
    return facts["relative_rmse"]


@pytest.fixture
def model(tmp_path):
    return tmp_path / "network.model"


@pytest.fixture
def damper_forces(model):
    inputs = [
        Channel("voltage", VOLTAGE, 1.0, 0.7, unit="V"),
        Channel("velocity", V, 0.01, 0.1),
        Channel("displacement", U, -0.002, 0.01),
    ]
    lstms = [random_lstm(3, 13, layers=2), random_lstm(13, 5, bias=False)]
    return write_model(model, lstms, inputs, ["force"], step=STEP)[:, 0]


def test_a_model_gives_the_networks_outputs(model, damper_forces, tmp_path):
    motion = {"time_s": TIME, "displacement_m": U, "velocity_m_s": V, "voltage_V": VOLTAGE}
    assert error_on(model, **motion, force_N=damper_forces) < 1e-5
    run_seam("drive", model, "--table", model.with_suffix(".csv"), "--out", tmp_path / "out.csv")
    driven = np.loadtxt(tmp_path / "out.csv", delimiter=",", skiprows=1)
    assert relative_error(driven[:, -1], damper_forces) < 1e-5


def test_a_model_serves_a_run_within_its_range(model, damper_forces, oscillator, simulate):
    (model.parent / "stiff.toml").write_text('kind = "spring"\nstiffness = 2e6\n')
    experiment = oscillator('file = "stiff.toml"\ninputs = { voltage = 1 }', 'file = "stiff.toml"')
    run = simulate(experiment, f"--node=s0={model}", "--pga", 0.5)
    assert abs(run.response["s0_top_ux_force_N"]).max() > 0
    beyond = simulate(experiment, f"--node=s0={model}", "--pga", 100, status=1)
    assert "outside the model's range" in beyond.summary["reason"]


def test_several_dofs_and_an_acceleration(model):
    turn = np.sin(TIME) * U
    a = seam.felt_acceleration(STEP, velocity=V)
    inputs = [
        Channel("top_rz_displacement", turn, scale=0.01),
        Channel("top_ux_acceleration", a),
        Channel("top_ux_velocity", V, scale=0.1),
    ]
    forces = write_model(
        model, [random_lstm(3, 8)], inputs, ["top_ux_force", "top_rz_moment"], step=STEP
    )
    assert "top (ux rz)" in run_seam("check", model).stdout
    motion = {
        "top_ux_displacement_m": U,
        "top_ux_velocity_m_s": V,
        "top_rz_displacement_rad": turn,
    }
    table = write_table(model.with_suffix(".csv"), time_s=TIME, **motion)
    out = model.with_name("out.csv")
    run_seam("drive", model, "--table", table, "--out", out)
    assert relative_error(np.loadtxt(out, delimiter=",", skiprows=1)[:, -2:], forces) < 1e-5


def test_a_shaken_specimen(model):
    base = 100 * U
    inputs = [Channel("base_acceleration", seam.felt_acceleration(STEP, base=base))]
    forces = write_model(model, [random_lstm(1, 8)], inputs, ["force"], step=STEP, mass=250)
    assert error_on(model, time_s=TIME, base_acceleration_m_s2=base, force_N=forces[:, 0]) < 1e-5
    assert "250, 0, 0 kg" in run_seam("check", model).stdout


def test_a_network_that_knows_no_time(model):
    u = 0.001 * np.r_[0:20, 20:-20:-1, -20:1]
    inputs = [Channel("displacement", u, scale=0.01)]
    forces = write_model(model, [random_lstm(1, 8)], inputs, ["force"], travel=0.001)
    assert error_on(model, displacement_m=u, force_N=forces[:, 0]) < 1e-5


SOUND = random_lstm(1, 4)


@pytest.mark.parametrize(
    "change, message",
    [
        ({"lstm": SOUND | {"weight_ih_l0_reverse": 0}}, "in one direction"),
        ({"lstm": SOUND | {"weight_hr_l0": 0}}, "without a projection"),
        ({"lstm": {key: value[:12] for key, value in SOUND.items()}}, "are an LSTM's"),
        ({"lstm": random_lstm(2, 4)}, r"has the shape \(16, 2\); expected \(16, 1\)"),
        ({"lstm": SOUND | {"bias_ih_l0": np.full(16, np.nan)}}, "not finite"),
        ({"lstm": random_lstm(1, 4, layers=9)}, "up to 8 layers"),
        ({"linear": random_linear(5, 1)}, "The Linear's weight"),
        ({"inputs": [Channel("disp", U)]}, "is named displacement"),
        ({"inputs": [Channel("voltage", U, unit="V")]}, "must hold a deformation's motion"),
        ({"inputs": [Channel("displacement", U, scale=0)]}, "a scale other than 0"),
        ({"inputs": [Channel("displacement", [])]}, "must hold numbers"),
        ({"outputs": [Channel("load", U)]}, "expected a name such as"),
        ({"step": None}, "Give the seconds"),
    ],
)
def test_parts_that_do_not_fit_write_nothing(model, change, message):
    parts = {
        "lstm": SOUND,
        "linear": random_linear(4, 1),
        "inputs": [Channel("displacement", U)],
        "outputs": [Channel("force", U)],
        "step": STEP,
    }
    with pytest.raises(seam.Error, match=message):
        seam.write_lstm(model, **parts | change)
    assert not model.exists()


def test_a_file_is_never_overwritten(model):
    model.write_text("mine")
    with pytest.raises(seam.Error, match="never overwritten"):
        write_model(model, [SOUND], [Channel("displacement", U)], ["force"], step=STEP)
    assert model.read_text() == "mine"
