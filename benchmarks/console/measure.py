"""Usage: measure.py [embedded] [remote] [large] [page]; by default all."""

import contextlib
import itertools
import json
import re
import shutil
import socket
import statistics
import subprocess
import sys
import threading
from collections.abc import Iterator
from pathlib import Path

from figures import header, seconds_per_step
from harness import EXAMPLES, SCRATCH, SEAM, megabytes_of

# The tests' own harness, which has no annotations.
from browser import Page, start_chromium  # type: ignore[import]
from consoles import Console  # type: ignore[import]

Arguments = list[object]

ROUNDS = 9
MR_FRAME: Arguments = ["run", EXAMPLES / "mr-frame"]


def write_large(folder: Path) -> Arguments:
    """10,000 points: 64 substructures, each a chain of springs with its masses outside."""
    text = "[analysis]\nstep = 0.01\nduration = 15\n[output]\nevery = 100\n"
    text += 'columns = ["*_155_ux_displacement_m"]\n'
    text += "[[ground_motion]]\nsynthetic = { seed = 1, pga = 3 }\n"
    for chain in range(64):
        names = [f"p{chain}_{level}" for level in range(157 if chain < 16 else 156)]
        for level, name in enumerate(names):
            text += f'[[point]]\nname = "{name}"\ndofs = ["ux"]\nmass = 1000\n'
            text += f"at = [{4 * chain}, {level + 1}]\n"
        (folder / f"chain{chain}.toml").write_text(
            f'kind = "shear-building"\nstiffness = {[1e8 + 1e7 * chain] * len(names)}\n')
        text += f'[[substructure]]\nname = "chain{chain}"\nfile = "chain{chain}.toml"\n'
        text += f"points = {json.dumps(names)}\n"
    (folder / "experiment.toml").write_text(text)
    return ["run", folder / "experiment.toml", "--embedded"]


@contextlib.contextmanager
def started(arguments: Arguments, folder: Path) -> Iterator[subprocess.Popen[bytes]]:
    shutil.rmtree(folder / "out", ignore_errors=True)
    with (folder / "errors").open("w") as errors, subprocess.Popen(
            [SEAM, *map(str, arguments), "--out", folder / "out"],
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=errors) as process:
        try:
            yield process
            assert process.wait(600) == 0, (folder / "errors").read_text()
        finally:
            process.kill()


def follow(console: Console, viewer: int, is_open: threading.Event) -> None:
    """Asks and reads as a page does, and draws nothing. It has 16 tracks in view, and wants the
    shape once a second."""
    headers = {"Authorization": f"Bearer {console.watching_token}"}
    path = f"/state?viewer={viewer}&tracks={','.join(map(str, range(16)))}"
    known = ""
    with contextlib.closing(console.connect()) as connection:
        for frame in itertools.count():
            connection.request("GET", f"{path}&shape={frame % 8}{known}", headers=headers)
            state = connection.getresponse().read()
            is_open.set()
            edition, buckets, has_ended = (
                next(re.finditer(b'"%b":(\\w+)' % key, state))[1].decode()
                for key in [b"edition", b"buckets", b"has_ended"])
            if has_ended == "true":
                break
            known = f"&scene=1&message=1000&edition={edition}&buckets={buckets}"
        connection.request("POST", f"/leave?viewer={viewer}", headers=headers)
        connection.getresponse().read()


def stall(console: Console) -> socket.socket:
    """Asks for more than the sockets hold, and reads none of it."""
    client = socket.create_connection(("127.0.0.1", console.port))
    state = f"GET /state HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {console.token}"
    script = "GET /chart.js HTTP/1.1\r\nHost: localhost"
    client.sendall(f"{state}\r\n\r\n{script}\r\n\r\n".encode() * 100)
    return client


def time_step(arguments: Arguments, folder: Path, is_watched: bool) -> float:
    flags: Arguments = ["--console", "--paused"] if is_watched else []
    with contextlib.ExitStack() as clients, started(arguments + flags, folder) as process:
        if is_watched:
            console = Console(process, folder / "errors")
            console.printed("info: Paused before")
            clients.enter_context(stall(console))
            for viewer in range(1, 10):
                is_open = threading.Event()
                thread = threading.Thread(target=follow, args=(console, viewer, is_open))
                thread.start()
                clients.callback(thread.join)
                is_open.wait(60)
            console.act("resume")
    return seconds_per_step(folder / "out")


def compare(name: str, arguments: Arguments, folder: Path) -> None:
    rounds = [[time_step(arguments, folder, is_watched) for is_watched in (False, True)]
              for _ in range(ROUNDS)]
    alone, watched = (1e6 * statistics.median(times) for times in zip(*rounds))
    low, middle, high = statistics.quantiles([100 * (b / a - 1) for a, b in rounds])
    print(f"| {name} | {alone:.3g} us | {watched:.3g} us | {middle:+.1f}% "
          f"| {low:+.1f}% to {high:+.1f}% |", flush=True)


COUNT_FRAMES = """
    window.gaps = [];
    let last = performance.now();
    requestAnimationFrame(function count(now) {
      gaps.push(now - last);
      last = now;
      requestAnimationFrame(count);
    });"""


def watch_page(page: Page, name: str, arguments: Arguments, folder: Path) -> None:
    with started(arguments + ["--console", "--paused"], folder) as process:
        console = Console(process, folder / "errors")
        console.printed("info: Paused before")
        page.open(console.link)
        page.wait(lambda: page.all("canvas[aria-label^=Displacement]"))
        state = console.state()
        page.driver.execute_script(COUNT_FRAMES)
        console.act("resume")
        sizes = []
        for share in (0.1, 0.9):
            while state["step"] < share * state["last_step"]:
                state = console.state(
                    "scene=1&viewer=1&edition={edition}&buckets={buckets}".format(**state))
            sizes.append(megabytes_of(process.pid, "VmRSS"))
        console.ask("/leave?viewer=1", "POST")
        page.wait(lambda: page.text("#state") == "COMPLETED")
    gaps = page.driver.execute_script("return gaps")
    page.driver.execute_cdp_cmd("HeapProfiler.collectGarbage", {})
    heap = page.driver.execute_cdp_cmd("Runtime.getHeapUsage", {})["usedSize"] / 1e6
    print(f"| {name} | {1e3 * len(gaps) / sum(gaps):.0f} | {max(gaps):.0f} ms | {heap:.0f} MB "
          f"| {sizes[0]:.0f} MB, {sizes[1]:.0f} MB |", flush=True)


def main(tables: set[str], folder: Path) -> None:
    million = MR_FRAME + ["--step", 3e-5]
    large = write_large(folder)
    cases = {"embedded": ("mr-frame, embedded, a million steps", million + ["--embedded"]),
             "remote": ("mr-frame, two nodes, 30,000 steps", MR_FRAME + ["--step", 1e-3]),
             "large": ("10,000 points, 64 substructures, embedded", large)}
    if cases.keys() & tables:
        header("run", "a step alone", "with ten consoles", "slower by", "quartiles")
        for key, (name, arguments) in cases.items():
            if key in tables:
                compare(name, arguments, folder)
    if "page" in tables:
        header("run", "frames a second", "longest frame", "page's heap", "seam at 10% and 90%")
        with start_chromium() as driver:
            page = Page(driver, folder)
            watch_page(page, "mr-frame, two nodes, a million steps", million, folder)
            watch_page(page, "10,000 points, 64 substructures", large + ["--duration", 100], folder)


main(set(sys.argv[1:] or ["embedded", "remote", "large", "page"]), SCRATCH)
