"""Python nodes under the real coordinator."""

import signal
import sys
import threading
import time

import numpy as np
import pytest
from conftest import EXAMPLES, PROGRAM, relative_error, run_seam
from nodes import Plastic, Spring, VectorisedPlastic

import seam

EXAMPLE = EXAMPLES / "python-spring"


def at(address):
    return f'address = "{address}"'


def test_the_example_spring_equals_the_built_in_one(serve_script, simulate, tmp_path):
    _, address = serve_script(EXAMPLE / "spring.py")
    (tmp_path / "spring.toml").write_text('kind = "spring"\nstiffness = 5e5\n')
    ours, built_in = (
        simulate(EXAMPLE, "--duration", 3, f"--node=spring={node}").response.array
        for node in (address, tmp_path / "spring.toml")
    )
    assert relative_error(ours, built_in) < 1e-12  # The probed stiffness is rounded.


@pytest.mark.parametrize(
    "command, integrator", [("run", "alpha-os"), ("run", "newmark"), ("iterate", "alpha-os")]
)
def test_the_example_column_yields_as_the_built_in_one(serve_script, simulate, command, integrator):
    _, address = serve_script(EXAMPLE / "column.py")
    options = (EXAMPLES / "two-column", "--integrator", integrator, "--duration", 4, "--step", 0.02)
    ours = simulate(*options, f"--node=left_column={address}", command=command).response
    built_in = simulate(*options, "--embedded", command=command).response
    assert abs(ours["left_column_slip_m"]).max() > 0.001
    force = "left_column_left_ux_force_N"
    assert relative_error(ours[force], built_in[force]) < 1e-8  # Rounding, through iterations.


def test_substructures_and_runs_keep_their_own_states(serve, oscillator, launch, tmp_path):
    node = at(serve(Plastic))
    experiment = oscillator(node, node, node)
    runs = [launch(PROGRAM, "run", experiment, "--out", tmp_path / name) for name in "abc"]
    assert [run.wait() for run in runs] == [0, 0, 0]
    first, *others = (seam.read_run(tmp_path / name).response for name in "abc")
    assert abs(first["s0_top_ux_force_N"]).max() > 2400  # It yielded.
    assert (first["s0_top_ux_force_N"] == first["s2_top_ux_force_N"]).all()
    assert all((other.array == first.array).all() for other in others)


def test_inputs_outputs_ground_motion_and_remarks_arrive(serve, oscillator, simulate):
    class Block(seam.Node):
        inputs = [seam.Signal("voltage", "V"), seam.Signal("gain", default=3.0)]
        outputs = [seam.Signal("product", "V"), seam.Signal("ground", "m/s2")]
        own_mass = (100.0, 0.0, 0.0)
        needs_ground_motion = True
        state = 0

        def start(self, setup):
            self.step = setup.step
            return seam.Declaration(seam.Matrices(5e5, mass=100), seam.Matrices(5e5, mass=100))

        def respond(self, trial):
            self.state += trial.time_step > 0
            ground = trial.ground_acceleration[0]
            force = 5e5 * trial.displacement + 100 * (trial.acceleration + ground)
            return seam.Answer(force, [trial.inputs.prod(), ground])

        def stop(self):
            return seam.Remarks({"seconds": self.state * self.step}, ["It is only a block."])

    run = simulate(oscillator(at(serve(Block)) + "\ninputs = { voltage = 2 }"))
    assert (run.response["s0_product_V"] == 6).all()
    assert (run.response["s0_ground_m_s2"] == run.response["ground_motion_ux_m_s2"]).all()
    assert list(run.summary["figures"].values()) == [1.0]
    assert "It is only a block." in run.summary["warnings"][0]


def test_a_long_history_is_played_alike_by_a_loop_and_at_once(serve, tmp_path):
    tables = []
    for node in (Plastic, VectorisedPlastic):
        out = tmp_path / f"{node.__name__}.csv"
        run_seam("drive", serve(node), "--sine", 2, "--amplitude", "10mm", "--out", out)
        tables.append(np.loadtxt(out, delimiter=",", skiprows=1))
    assert (tables[0] == tables[1]).all()
    assert tables[0][:, -1].max() == pytest.approx(5e5 * 0.005)


def refuse(node, trial):
    raise seam.Error("The stroke is used up.", seam.ErrorKind.SAFETY)


def remember_outside_state(node, trial):
    node.last = trial.displacement


@pytest.mark.parametrize(
    "respond, message",
    [
        (lambda node, trial: None, "The force from Faulty.respond is None; expected real"),
        (lambda node, trial: [1, 2], "has the shape (2,); expected (1,)"),
        (lambda node, trial: "1", "is '1'; expected real numbers"),
        (lambda node, trial: 1j, "is 1j; expected real numbers"),
        (lambda node, trial: np.nan, "The force from Faulty.respond is nan at [0]"),
        (lambda node, trial: [-np.inf], "is -inf at [0]"),
        (lambda node, trial: np.full(1, np.inf), "is inf at [0]"),
        (lambda node, trial: seam.Answer(0, [1]), "'outputs' from Faulty.respond has the shape"),
        (lambda node, trial: 1 / 0, "in <lambda>: ZeroDivisionError: division by zero"),
        (lambda node, trial: np.linalg.inv([[0]]), "test_node.py:"),
        (lambda node, trial: sys.exit("Enough"), "SystemExit: Enough"),
        (lambda node, trial: trial.displacement.fill(0), "read-only"),
        (refuse, "Substructure 's0': The stroke is used up."),
        (remember_outside_state, "Faulty.respond sets self.last"),
    ],
)
def test_a_fault_in_respond_reaches_the_user(serve, oscillator, tmp_path, respond, message):
    experiment = oscillator(at(serve(type("Faulty", (Spring,), {"respond": respond}))))
    assert message in run_seam("run", experiment, "--out", tmp_path / "out", status=1).stderr


@pytest.mark.parametrize(
    "attributes, message",
    [
        ({"points": {"top": ["UX"]}}, "the DOF 'UX'"),
        ({"points": {"top": ["ux", "ux"]}}, "none twice"),
        ({"points": ["top"]}, "expected names with DOFs"),
        ({"inputs": ["voltage"]}, "seam.Signal"),
        ({"outputs": [seam.Signal("a"), seam.Signal("a")]}, "distinct"),
        ({"own_mass": 5.0}, r"own_mass has the shape \(\); expected \(3,\)"),
    ],
)
def test_a_wrong_description_is_refused_before_listening(serve, attributes, message):
    with pytest.raises(seam.Error, match=message):
        serve(type("Faulty", (Spring,), attributes))


def test_one_instance_cannot_serve_twice(serve):
    node = Spring()
    with pytest.raises(seam.Error, match="not an instance"):
        serve(node)
    assert "same Spring twice" in run_seam("check", serve(lambda: node), status=2).stderr


def call_in_a_loop():
    for _ in range(60):
        time.sleep(0.05)
        seam.report_holding("warming up")


def wait_in_a_block():
    with seam.holding("warming up"):
        time.sleep(3)


@pytest.mark.parametrize("wait", [call_in_a_loop, wait_in_a_block])
def test_holding_outlasts_the_deadline(serve, wait):
    node = type("Slow", (Spring,), {"start": lambda node, setup: wait()})
    assert "is holding: warming up" in run_seam("check", serve(node), "--deadline", 2).stderr


def test_a_node_that_hangs_misses_its_deadline(serve):
    released = threading.Event()
    node = type("Hung", (Spring,), {"start": lambda node, setup: released.wait() and None})
    try:
        assert "deadline" in run_seam("check", serve(node), "--deadline", 0.3, status=1).stderr
    finally:
        released.set()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_hold_ends_with_its_coordinator(serve, oscillator, launch, tmp_path, ending):
    holds, stopped = threading.Event(), threading.Event()

    class Waiting(Spring):
        def respond(self, trial):
            while True:
                seam.report_holding("waiting for the operator")
                holds.set()
                time.sleep(0.01)

        def stop(self):
            stopped.set()

    address = serve(Waiting, bounds=seam.Bounds(keep=0.1))
    run = launch(PROGRAM, "run", oscillator(at(address)), "--out", tmp_path / "out")
    assert holds.wait(60)
    run.send_signal(ending)
    assert stopped.wait(60)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_ctrl_c_stops_the_substructures_and_exits_with_0(serve_script, launch, tmp_path, ending):
    node, address = serve_script(EXAMPLE / "column.py")
    options = ("--step", 1e-5, f"--node=spring={address}", "--out", tmp_path / "out")
    run = launch(PROGRAM, "run", EXAMPLE, *options)
    while not (tmp_path / "out/response.csv").exists():
        assert run.poll() is None
        time.sleep(0.01)
    node.send_signal(ending)
    log = node.communicate(timeout=60)[1]
    assert (node.returncode, run.wait(60)) == (0, 1)
    assert "substructures have been stopped" in log and "Traceback" not in log


@pytest.mark.parametrize("listen", ["0.0.0.0:0", "[::]:0", "7410", "127.0.0.1:65536", "unix:x"])
def test_only_a_loopback_address_is_taken(listen):
    with pytest.raises(seam.Error, match="is not a loopback address|is not an address"):
        seam.Server(Spring, listen)


def test_a_port_in_use_is_refused(serve, launch):
    second = launch(sys.executable, EXAMPLE / "spring.py", serve(Spring))
    log = second.communicate(timeout=60)[1]
    assert second.returncode == 1
    assert "the port is in use" in log and "Traceback" not in log
