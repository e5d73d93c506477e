"""Paces examples/rig at each rate, a step a tick, and prints a Markdown table.

Usage: measure.py SECONDS RATE...
"""

import os
import sys
from contextlib import ExitStack

from figures import header, summary_of
from harness import EXAMPLES, PROGRAMS, SCRATCH, SEAM, address_of, cost_of, new_path, running
from harness import written

EXAMPLE = EXAMPLES / "rig"


def listen(stack: ExitStack, command: str, node: str, typed: str = "") -> str:
    """Starts a server on a node file with this text, and returns its address."""
    server = stack.enter_context(running(SEAM, command, written(node), "--listen", "127.0.0.1:0"))
    print(typed, file=server.stdin, flush=True)
    return address_of(server)


def measure(seconds: str, rate: int) -> str:
    node = (EXAMPLE / "over-udp.toml").read_text().replace('"../', f'"{EXAMPLE}/../')
    node = node.replace("rate = 1000", f"rate = {rate}")
    # The benchmark counts the misses, so they must not end it.
    node = node.replace("[setup]", "max_missed = 1\n[setup]")
    with ExitStack() as stack:
        controller = listen(stack, "simulate", node)
        rig = listen(stack, "serve", node.replace("127.0.0.1:7420", controller), "arm")
        floor = stack.enter_context(running(PROGRAMS / "timer_loop", rate, seconds))
        out = new_path()
        cost_of(SEAM, "run", EXAMPLE, "--node", f"left_column={rig}", "--embedded",
                "--step", 1 / rate, "--duration", seconds, "--out", out, may_fail=True)
        missed_by_floor = floor.communicate()[0].strip()
    summary = summary_of(out)
    if summary["status"] != "completed":
        return f"| {rate} | {summary['reason']} |"
    figure = {name.split(".")[1]: value for name, value in summary["figures"].items()}
    median = figure["turnaround_median_s"]
    return (f"| {rate} | {1e6 * median:.0f} / {1e6 * figure['turnaround_p99_s']:.0f} "
            f"| {median * rate:.1%} | {figure['missed_deadlines']:.0f} | {missed_by_floor} "
            f"| {figure['specimen_ux_tracking_error']:.2%} |")


os.chdir(SCRATCH)  # A rig keeps its records in the working folder.
header("cores", "rate, Hz", "turnaround, us: median / p99", "of a tick", "missed",
       "by the empty loop", "tracking error")
every_core = os.sched_getaffinity(0)
for cores in (every_core, {max(every_core)}):
    os.sched_setaffinity(0, cores)
    for word in sys.argv[2:]:
        print(f"| {len(cores)}", measure(sys.argv[1], int(word)), flush=True)
