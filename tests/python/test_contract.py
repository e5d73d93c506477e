"""`seam check NODE --contract`, on sound nodes and on ones broken in one way each."""

import itertools
import re

import numpy as np
import pytest
from conftest import EXAMPLES, run_seam
from nodes import CommittingPlastic, Plastic, Spring, VectorisedPlastic, slip_after

import seam


def check(node, status=0):
    """At a long step, which makes few round trips."""
    return run_seam("check", node, "--contract", "--step", 0.025, status=status).stdout


def verdicts(output, verdict):
    return re.findall(rf"^  (\S.*?)  +{verdict}:", output, re.MULTILINE)


class Frame(seam.Node):
    points = {"top": ["ux", "rz"]}
    stiffness = declared = np.array([[12e6, -6e6], [-6e6, 4e6]])

    def start(self, setup):
        return seam.Matrices(self.declared)

    def respond(self, trial):
        return self.stiffness @ trial.displacement


class Friction(Spring):
    """Its secant stiffness falls from 1e6 to 1e3 over the sizes of the probes."""

    def start(self, setup):
        return seam.Matrices(2e5)

    def respond(self, trial):
        return np.tanh(1e6 * trial.displacement)


@pytest.mark.parametrize("node", [Friction, Plastic, VectorisedPlastic, CommittingPlastic, Frame])
def test_a_sound_node_keeps_every_clause(serve, node):
    assert len(verdicts(check(serve(node)), "kept")) == 8


class Unseeded(Spring):
    numbers = itertools.count()

    def start(self, setup):
        self.stiffness = 5e5 + 100 * next(self.numbers)

    def respond(self, trial):
        return self.stiffness * trial.displacement


class CountsTimeInTrials(Spring):
    def start(self, setup):
        self.age = np.zeros(1)

    def respond(self, trial):
        self.age[:] += trial.time_step
        return (5e5 + 1e4 * self.age) * trial.displacement

    def reset(self):
        self.age[:] = 0


class SlipsInTrials(Spring):
    def __init__(self):
        self.slip = np.zeros(1)

    def respond(self, trial):
        self.slip[:] = slip_after(self.slip, trial.displacement)
        return 5e5 * (trial.displacement - self.slip)

    def reset(self):
        self.slip[:] = 0


class CommitsItsLastTrial(CommittingPlastic):
    def __init__(self):
        self.last = [None]

    def respond(self, trial):
        self.last[0] = trial
        return super().respond(trial)

    def commit(self, trial):
        super().commit(self.last[0])


class ResetsNothing(CommittingPlastic):
    def reset(self):
        pass


class FailsToReset(CommittingPlastic):
    def reset(self):
        raise OSError("no licence")


class PlaysEachPieceFromRest(VectorisedPlastic):
    def play(self, history):
        self.state = {"slip": np.zeros(1)}
        return super().play(history)


class SharesItsSlip(CommittingPlastic):
    def start(self, setup):
        self.reset()

    def commit(self, trial):
        SharesItsSlip.slip = slip_after(self.slip, trial.displacement)

    def reset(self):
        SharesItsSlip.slip = 0.0


class DeclaresKilonewtons(Plastic):
    def start(self, setup):
        return seam.Matrices(500)


class DeclaresTheWrongCoupling(Frame):
    declared = abs(Frame.stiffness)


@pytest.mark.parametrize(
    "node, clause, words",
    [
        (Unseeded, "repeatable runs", "Seed any random numbers"),
        (CountsTimeInTrials, "repeatable trials", "in plain stepping"),
        (SlipsInTrials, "revert", "must leave no trace"),
        (CommitsItsLastTrial, "corrected commit", "at the motion in the commit"),
        (ResetsNothing, "reset", "the force at point ux"),
        (FailsToReset, "reset", "OSError: no licence"),
        (PlaysEachPieceFromRest, "play equals stepping", "from the committed state"),
        (SharesItsSlip, "independent states", "share something"),
        (DeclaresKilonewtons, "declared stiffness", "it declares 500, and probing finds 500000"),
        (DeclaresTheWrongCoupling, "declared stiffness", "(top ux, top rz) it declares 6000000"),
    ],
)
def test_a_broken_node_breaks_its_clause_and_no_other(serve, node, clause, words):
    output = check(serve(node), status=1)
    assert verdicts(output, "BROKEN") == [clause]
    assert words in output


def test_what_a_node_does_not_claim_is_not_checked(serve):
    node = type("Irreversible", (SlipsInTrials,), {"can_revert": False})
    output = check(serve(node))
    assert verdicts(output, "not checked") == ["repeatable trials", "revert", "corrected commit"]


def test_a_trained_model_keeps_the_contract(tmp_path):
    table, model = tmp_path / "test.csv", tmp_path / "column.model"
    history = ("--noise", "0.5:4", "--amplitude", "20mm", "--duration", 3, "--step", 0.01)
    run_seam("drive", EXAMPLES / "two-column/left_column.toml", *history, "--out", table)
    run_seam("train", table, "--model", "lssvm", "--out", model)
    assert len(verdicts(check(model), "kept")) == 8


def watched(calls, **attributes):
    def note(name):
        return lambda node, argument: calls.append(name)

    return type("Watched", (seam.Node,), {m: note(m) for m in ("start", "respond")} | attributes)


@pytest.mark.parametrize("attributes", [{"is_hardware": True}, {"can_revert": False}])
def test_what_may_be_a_specimen_is_described_and_never_started(serve, attributes):
    calls = []
    address = serve(watched(calls, **attributes))
    assert "cannot revert" in run_seam("check", address).stdout
    assert "Nothing has moved" in run_seam("check", address, "--contract", status=2).stderr
    assert not calls


def test_without_the_flag_a_node_is_described_and_not_moved(serve):
    calls = []
    output = run_seam("check", serve(watched(calls, inputs=[seam.Signal("voltage", "V")]))).stdout
    assert "point (ux)" in output and "voltage (V)" in output
    assert calls == ["start"]


@pytest.mark.parametrize(
    "file",
    [
        "two-column/left_column.toml",
        "two-column/frame.toml",
        "mr-frame/damper.toml",
        "nine-storey-tmd/damper.toml",
        "nine-storey-tmd/building.toml",
        "nine-storey-tld/damper.toml",
        "nine-storey-tld/housner.toml",
    ],
)
def test_the_examples_nodes_keep_the_contract(file):
    assert len(verdicts(run_seam("check", EXAMPLES / file, "--contract").stdout, "kept")) == 8


@pytest.mark.parametrize(
    "target, option, message",
    [
        ("two-column", "--contract", "--contract is for a node"),
        ("two-column/frame.toml", "--pga=3", "--pga is for an experiment"),
        ("two-column/frame.toml", "--amplitude=5mm", "--amplitude needs --contract"),
        ("two-column/frame.toml", "--step=0", "expected seconds above 0"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(target, option, message):
    assert message in run_seam("check", EXAMPLES / target, option, status=2).stderr
