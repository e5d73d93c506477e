"""Paces examples/rig at each rate, a step a tick, and prints a Markdown table.

Usage: measure.py FOLDER_OF_PROGRAMS SECONDS RATE...
"""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

PROGRAMS = Path(sys.argv[1]).resolve()
EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "rig"


def listen(stack: ExitStack, folder: Path, command: str, node: str, typed: str = "") -> str:
    """Starts a server on a node file with this text, and returns its address."""
    (folder / f"{command}.toml").write_text(node)
    server = stack.enter_context(subprocess.Popen(
        [PROGRAMS / "seam", command, f"{command}.toml", "--listen", "127.0.0.1:0"], cwd=folder,
        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True))
    stack.callback(server.terminate)
    assert server.stdin and server.stdout
    print(typed, file=server.stdin, flush=True)
    return server.stdout.readline().strip()


def measure(seconds: str, rate: int) -> str:
    node = (EXAMPLE / "over-udp.toml").read_text().replace('"../', f'"{EXAMPLE}/../')
    node = node.replace("rate = 1000", f"rate = {rate}")
    # The benchmark counts the misses, so they must not end it.
    node = node.replace("[setup]", "max_missed = 1\n[setup]")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        controller = listen(stack, folder, "simulate", node)
        rig = listen(stack, folder, "serve", node.replace("127.0.0.1:7420", controller), "arm")
        floor = subprocess.Popen([str(PROGRAMS / "timer_loop"), str(rate), seconds],
                                 stdout=subprocess.PIPE, text=True)
        subprocess.run(
            [PROGRAMS / "seam", "run", EXAMPLE, "--node", f"left_column={rig}", "--embedded",
             "--step", repr(1 / rate), "--duration", seconds, "--out", folder / "run"],
            stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        missed_by_floor = floor.communicate()[0].strip()
        summary = json.loads((folder / "run" / "summary.json").read_text())
    if summary["status"] != "completed":
        return f"| {rate} | {summary['reason']} |"
    figure = {name.split(".")[1]: value for name, value in summary["figures"].items()}
    median = figure["turnaround_median_s"]
    return (f"| {rate} | {1e6 * median:.0f} / {1e6 * figure['turnaround_p99_s']:.0f} "
            f"| {median * rate:.1%} | {figure['missed_deadlines']:.0f} | {missed_by_floor} "
            f"| {figure['specimen_ux_tracking_error']:.2%} |")


print("| cores | rate, Hz | turnaround, us: median / p99 | of a tick | missed | by the empty loop "
      "| tracking error |\n|---|---|---|---|---|---|---|")
every_core = os.sched_getaffinity(0)
for cores in (every_core, {max(every_core)}):
    os.sched_setaffinity(0, cores)
    for word in sys.argv[3:]:
        print(f"| {len(cores)}", measure(sys.argv[2], int(word)), flush=True)
