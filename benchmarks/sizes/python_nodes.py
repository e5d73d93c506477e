"""Springs that Python serves, beside a bare grpcio stream that sends ready replies."""

import sys
from functools import partial

import inputs
from bench import Rows, remove, write
from figures import seconds_per_step
from harness import ROOT, address_of, made, megabytes_of, running
from protocols import print_step


def microseconds(script: str, dofs: int, count: int, steps: int) -> tuple[float, float]:
    """And the node's megabytes."""
    command = sys.executable, ROOT / "benchmarks/python" / script, "listen", "127.0.0.1:0", dofs
    with running(*command) as node:
        parts = [(address_of(node), inputs.points(dofs))] * count
        text = inputs.masses(steps, dofs) + inputs.substructures(parts, "address")
        # A table of 40,000 columns would take longer than the node.
        run = made("run", write("experiment.toml", text + '[output]\ncolumns = "p1_*"\n'))
        figures = 1e6 * seconds_per_step(run), megabytes_of(node.pid)
    remove(run)
    return figures


def measure(dofs: int, count: int, steps: int, label: str) -> None:
    ours, megabytes = microseconds("springs.py", dofs, count, steps)
    print_step(label, ours, microseconds("echo.py", dofs, count, steps)[0], megabytes)


def rows() -> Rows:
    yield "a Python node: 1,000 DOFs", partial(measure, 1000, 1, 2000)
    yield "a Python node: 10,000 DOFs", partial(measure, 10_000, 1, 300)
    yield "a Python node: 64 substructures", partial(measure, 1, 64, 2000)
