"""Runs the built program, named by SEAM_PROGRAM, against the package in python/."""

import contextlib
import itertools
import os
import subprocess
import sys
import time
from pathlib import Path

import grpc
import pytest

import seam

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
PROGRAM = os.environ.get("SEAM_PROGRAM", str(ROOT / "build/bin/seam"))
ANY_PORT = "127.0.0.1:0"


def run_seam(*arguments, status=0):
    command = [PROGRAM, *map(str, arguments)]
    outcome = subprocess.run(command, capture_output=True, text=True, timeout=200)
    assert outcome.returncode == status, outcome.stdout + outcome.stderr
    return outcome


def wait_for(condition, seconds=60):
    """Returns the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came"
        time.sleep(0.02)
    return value


def relative_error(found, expected):
    return abs(found - expected).max() / abs(expected).max()


@pytest.fixture
def serve():
    """Serves a class in this process until the test ends, and returns its address."""
    with contextlib.ExitStack() as stack:

        def start(make_node, **options):
            listen = None if "join" in options else ANY_PORT
            return stack.enter_context(seam.Server(make_node, listen, **options)).address

        yield start


@pytest.fixture
def connect(serve):
    """Serves a class, and returns a channel to it without TLS."""
    with contextlib.ExitStack() as stack:
        yield lambda make_node, **options: stack.enter_context(
            grpc.insecure_channel(serve(make_node, **options), [("grpc.enable_http_proxy", 0)])
        )


@pytest.fixture
def launch():
    """Starts a command, and kills it if it outlives the test."""
    with contextlib.ExitStack() as stack:

        def start(*command):
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
            process = stack.enter_context(subprocess.Popen(list(map(str, command)), **pipes))
            stack.callback(process.kill)
            return process

        yield start


@pytest.fixture
def serve_script(launch):
    """Returns the script's process and its address."""

    def start(script):
        process = launch(sys.executable, script, ANY_PORT)
        return process, process.stdout.readline().strip()

    return start


@pytest.fixture
def simulate(tmp_path):
    """Runs an experiment, and returns what it wrote."""
    numbers = itertools.count()

    def run(experiment, *options, command="run", status=0):
        out = tmp_path / f"run{next(numbers)}"
        run_seam(command, experiment, "--out", out, *options, status=status)
        return seam.read_run(out)

    return run


@pytest.fixture
def oscillator(tmp_path):
    """Writes an experiment: 7000 kg on the given substructures, shaken for a second."""

    def write(*substructures):
        text = (
            "[analysis]\nstep = 0.01\nduration = 1\n"
            '[[ground_motion]]\nsynthetic = { seed = 1, pga = 30 }\ndirection = "ux"\n'
            '[[point]]\nname = "top"\ndofs = ["ux"]\nmass = 7000\n'
        )
        for i, keys in enumerate(substructures):
            text += f'[[substructure]]\nname = "s{i}"\npoints = ["top"]\n{keys}\n'
        file = tmp_path / "experiment.toml"
        file.write_text(text)
        return file

    return write
