"""Runs and measures programs for the benchmarks. A program that fails ends the benchmark.

SEAM_PROGRAM names another build's `seam`, and SEAM_DATA_DIR the folder of records and specimens.
"""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples"
SEAM = Path(os.environ.get("SEAM_PROGRAM", ROOT / "build/bin/seam")).resolve()
PROGRAMS = SEAM.parent
DATA = Path(os.environ.get("SEAM_DATA_DIR", ROOT.parent / "shared/data")).resolve()
SCRATCH = Path(tempfile.mkdtemp(prefix="seam-bench-"))
atexit.register(shutil.rmtree, SCRATCH)

Process = subprocess.Popen[str]


class Cost(NamedTuple):
    processor: float  # The seconds of all its processes.
    wall: float
    megabytes: float  # The peak of its largest process.
    printed: str = ""


def new_path(name: str = "out") -> Path:
    return Path(tempfile.mkdtemp(dir=SCRATCH)) / name


def written(text: str, name: str = "file.toml") -> Path:
    path = new_path(name)
    path.write_text(text)
    return path


def _failed(command: tuple[object, ...], printed: str) -> SystemExit:
    return SystemExit(f"{' '.join(map(str, command))} failed:\n{printed[-4000:]}")


def output_of(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    if done.returncode != 0:
        raise _failed(command, done.stderr)
    return done.stdout


def seam(*arguments: object) -> str:
    return output_of(SEAM, *arguments)


def made(*arguments: object) -> Path:
    """What a command of seam writes to --out."""
    path = new_path()
    seam(*arguments, "--out", path)
    return path


def seconds_for(job: Callable[[], object]) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def cost_of(*command: object, may_fail: bool = False) -> Cost:
    # Without GNU time's small process between, the peak would be at least this interpreter's.
    with tempfile.NamedTemporaryFile("r") as peak, tempfile.TemporaryFile("w+") as log:
        words = ["/usr/bin/time", "-q", "-f", "%M", "-o", peak.name, *map(str, command)]
        began = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(words, stdout=log, stderr=log).pid, 0)
        wall = time.perf_counter() - began
        log.seek(0)
        if status != 0 and not may_fail:
            raise _failed(command, log.read())
        return Cost(usage.ru_utime + usage.ru_stime, wall, int(peak.read()) / 1024, log.read())


@contextmanager
def running(*command: object) -> Iterator[Process]:
    words, pipe = list(map(str, command)), subprocess.PIPE
    with subprocess.Popen(
        words, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def address_of(server: Process) -> str:
    """The line that it prints once it serves."""
    assert server.stdout
    address: str = server.stdout.readline().strip()
    if not address:
        sys.exit(f"{server.args!r} ended without serving.")
    return address


@contextmanager
def serving(*command: object) -> Iterator[str]:
    with running(*command) as server:
        yield address_of(server)


def port_of(address: str) -> int:
    return int(address.rpartition(":")[2])


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def megabytes_of(process: int, kind: str = "VmHWM") -> float:
    """By default its peak so far. "VmRSS" is what it holds now."""
    return int(Path(f"/proc/{process}/status").read_text().split(f"{kind}:")[1].split()[0]) / 1024


def processor_seconds_of(process: int) -> float:
    threads = Path(f"/proc/{process}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9
