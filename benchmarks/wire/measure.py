"""Times `seam run`, results and journal on, beside the bare wire, and prints Markdown tables.

Usage: measure.py [one|secure|far|many|crowded|slow|dofs|start ...]
"""

import json
import os
import shutil
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from figures import chosen, header, row
from harness import PROGRAMS, SEAM, Process, address_of, free_port, made, megabytes_of, new_path
from harness import output_of, processor_seconds_of, running, seconds_for, written
from relay import DelayingRelay

STEP = 0.001
ROUNDS = 3
SPRING = 'kind = "spring"\nstiffness = 1e4\n'


class Timing(NamedTuple):
    """Microseconds a step."""

    mean: float
    median: float
    p99: float

    def __str__(self) -> str:
        return " / ".join(f"{value:,.{0 if value >= 100 else 1}f}" for value in self)


def timing_in(text: str) -> Timing:
    report = json.loads(text)
    steps = report["step_seconds"]
    return Timing(1e6 * report["seconds_per_step"], 1e6 * steps["median"], 1e6 * steps["p99"])


def by_file(text: str) -> str:
    return f'file = "{written(text)}"'


def experiment(nodes: list[str], steps: int, dofs: int = 1) -> str:
    """Masses that all the nodes hold, under a synthetic earthquake."""
    names = [f"p{i}" for i in range(dofs)]
    text = f"[analysis]\nstep = {STEP}\nduration = {steps * STEP}\n"
    text += '[[ground_motion]]\nsynthetic = { seed = 1, pga = 3 }\ndirection = "ux"\n'
    text += "".join(f'[[point]]\nname = "{name}"\ndofs = ["ux"]\nmass = 1000\n' for name in names)
    for i, node in enumerate(nodes):
        text += f'[[substructure]]\nname = "n{i}"\npoints = {json.dumps(names)}\n{node}\n'
    return str(written(text))


def springs(nodes: int, steps: int) -> str:
    return experiment([by_file(SPRING) for _ in range(nodes)], steps)


def chain(dofs: int) -> str:
    names = ["ground"] + [f"p{i}" for i in range(dofs)]
    text = f'kind = "structure"\ndofs = ["ux"]\ninterface = {json.dumps(names[1:])}\n'
    for ends in zip(names, names[1:]):
        text += f"[[spring]]\nbetween = {json.dumps(ends)}\nstiffness = 1e6\n"
    return text


def seam(file: str, *flags: str) -> Timing:
    out = made("run", file, *flags)
    timing = timing_in((out / "summary.json").read_text())
    shutil.rmtree(out)
    return timing


def floor(mode: str, nodes: int, steps: int, dofs: int = 1, *bundle: str) -> Timing:
    return timing_in(output_of(PROGRAMS / "wire_floor", mode, nodes, dofs, steps, *bundle))


def middle(timings: list[Timing]) -> Timing:
    return Timing(*(statistics.median(column) for column in zip(*timings)))


def side_by_side(*contenders: Callable[[], Timing]) -> list[Timing]:
    """Takes turns, so that a change in the machine's load falls on all alike."""
    rounds = [[contender() for contender in contenders] for _ in range(ROUNDS)]
    return [middle(list(timings)) for timings in zip(*rounds)]


def table(title: str, *headings: str) -> None:
    print(f"\n{title}")
    header(*headings)


def by_address(node: Process) -> str:
    return f'address = "{address_of(node)}"'


def cpu_shares(*processes: int) -> list[str]:
    """Of one core, over two seconds."""
    before = [processor_seconds_of(process) for process in processes]
    time.sleep(2)
    return [f"{(processor_seconds_of(p) - used) / 2:.1%}" for p, used in zip(processes, before)]


def one() -> None:
    steps = 20_000
    ours, polled, tuned, blocking, tcp = side_by_side(
        partial(seam, springs(1, steps)),
        *(partial(floor, mode, 1, steps) for mode in ("polled", "tuned", "blocking", "tcp")),
    )
    table("One node", "", "us a step", "mean over the polled stream's")
    for name, timing in [
        ("`seam run`", ours),
        ("bare gRPC stream, polled", polled),
        ("the same, with Seam's gRPC settings", tuned),
        ("bare gRPC stream, blocking", blocking),
        ("bare TCP, blocking", tcp),
    ]:
        row(name, timing, f"{timing.mean / polled.mean:.2f}")


@cache
def certs() -> Path:
    folder = new_path()
    output_of(SEAM, "certs", "new", folder, "coordinator", "a", "b", "c")
    return folder


def over_tls(steps: int, round_trips: list[float], joins: bool) -> Timing:
    """A site for each round trip, behind a relay unless that is 0."""
    listen = free_port()
    with ExitStack() as stack:

        def away(port: int, seconds: float) -> str:
            relay = stack.enter_context(DelayingRelay(port, seconds)) if seconds else None
            return relay.address if relay else f"127.0.0.1:{port}"

        places = []
        for site, seconds in zip("abc", round_trips):
            port = listen if joins else free_port()
            far = away(port, seconds)
            how = ["--join", far] if joins else ["--listen", f"127.0.0.1:{port}"]
            trust = ["--certs", str(certs() / site), "--admit", "coordinator"]
            server = running(SEAM, "serve", written(SPRING), "--quiet", *how, *trust)
            address_of(stack.enter_context(server))
            places.append(f'address = "{"join" if joins else far}"\nsite = "{site}"')
        flags = ["--certs", str(certs() / "coordinator"), "--listen", f"127.0.0.1:{listen}"]
        timing = seam(experiment(places, steps), *flags)
    return timing


def secure() -> None:
    steps = 20_000
    timings = side_by_side(
        partial(over_tls, steps, [0.0], joins=False),
        partial(over_tls, steps, [0.0], joins=True),
        partial(floor, "polled", 1, steps, 1, str(certs() / "a")),
    )
    table("One node, with mutual TLS", "", "us a step", "mean over the bare stream's")
    names = ("`seam run`, dialled", "`seam run`, joined", "bare TLS gRPC stream, polled")
    for name, timing in zip(names, timings):
        row(name, timing, f"{timing.mean / timings[-1].mean:.2f}")


def far() -> None:
    round_trips = [0.01, 0.05, 0.1]
    table("Sites 10, 50 and 100 ms away, with mutual TLS", "", "us a step", "mean over 100 ms")
    for name, joins in (("dialled", False), ("joined", True)):
        timing = over_tls(50, round_trips, joins)
        row(name, timing, f"{timing.mean / 1e6 / max(round_trips):.3f}")


def against_blocking(name: str, ours: Callable[[], Timing], bare: Callable[[], Timing]) -> None:
    mine, theirs = side_by_side(ours, bare)
    row(name, mine, theirs, f"{mine.mean / theirs.mean:.2f}", f"{mine.p99 / mine.median:.1f}")


BLOCKING_HEADINGS = ("`seam run`", "bare blocking streams", "ratio of means", "Seam's p99 / median")


def many() -> None:
    table("More processes than cores", "nodes", *BLOCKING_HEADINGS)
    for nodes in (2, 8, 32):
        steps = 24_000 // nodes
        ours = partial(seam, springs(nodes, steps))
        against_blocking(str(nodes), ours, partial(floor, "blocking", nodes, steps))


def crowded() -> None:
    steps = 10_000
    cores = len(os.sched_getaffinity(0))
    ours = partial(seam, springs(1, steps))
    bare = partial(floor, "blocking", 1, steps)

    def together(run: Callable[[], Timing]) -> Timing:
        with ThreadPoolExecutor(2 * cores) as pool:
            return middle(list(pool.map(lambda _: run(), range(2 * cores))))

    table("One node, on cores that are shared", "shared with", *BLOCKING_HEADINGS)
    against_blocking(f"{2 * cores} runs at once", partial(together, ours), partial(together, bare))
    with ExitStack() as stack:
        for loops in range(1, cores + 1):
            stack.enter_context(running(sys.executable, "-c", "while True: pass"))
            if loops in (1, cores):
                against_blocking(f"{loops} busy loop(s)", ours, bare)


def slow() -> None:
    with ExitStack() as stack:
        nodes = [stack.enter_context(running(PROGRAMS / "wire_slow_node")) for _ in range(8)]
        places = [by_address(node) for node in nodes]
        table("Nodes that take 5 ms", "nodes", "us a step")
        for count in (1, 8):
            row(count, seam(experiment(places[:count], 200)))

        file = experiment(places[:1], 10_000)
        run = stack.enter_context(running(SEAM, "run", file, "--out", new_path()))
        time.sleep(1)
        table("Waiting", "process", "share of a core")
        names = ("coordinator of a 5 ms node", "that node", "idle node")
        for cells in zip(names, cpu_shares(run.pid, nodes[0].pid, nodes[1].pid)):
            row(*cells)


def dofs() -> None:
    headings = ("`seam run`", "`--embedded`", "bare polled stream", "Seam's us a DOF")
    table("One node with a chain of springs", "DOFs", *headings)
    for count, steps in [(10, 10_000), (100, 5000), (1000, 1000), (10_000, 100)]:
        file = experiment([by_file(chain(count))], steps, count)
        ours, embedded, bare = side_by_side(
            partial(seam, file),
            partial(seam, file, "--embedded"),
            partial(floor, "polled", 1, steps, count),
        )
        row(f"{count:,}", ours, embedded, bare, f"{ours.mean / count:.2f}")


def start() -> None:
    file = springs(2, 10)
    seconds = [seconds_for(partial(seam, file)) for _ in range(9)]
    table("Start-up and memory", "", "")
    row("start two nodes, take 10 steps and end", f"{statistics.median(seconds):.3f} s")

    with running(SEAM, "serve", written(SPRING), "--listen", "127.0.0.1:0", "--quiet") as node:
        file = experiment([by_address(node)], 10_000_000)
        with running(SEAM, "run", file, "--out", new_path()) as run:
            for elapsed in (2, 4):
                time.sleep(2)
                memory = f"{megabytes_of(run.pid):.0f} MB, {megabytes_of(node.pid):.0f} MB"
                row(f"peak memory of coordinator and node after {elapsed} s", memory)


if __name__ == "__main__":
    print(f"Times are mean / median / 99th percentile, each the middle of {ROUNDS} rounds.")
    for job in chosen(one, secure, far, many, crowded, slow, dofs, start):
        job()
