"""What the campaign and the measurements set up: processes, relays, and a laboratory."""

import select
import socket
import struct
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
PATIENCE = 120.0


class Fault(Exception):
    """Seam did not do as it should."""


def await_true(condition: Callable[[], bool]) -> None:
    end = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > end:
            raise Fault("it hangs")
        time.sleep(0.001)


def endpoint(address: str) -> tuple[str, int]:
    return "127.0.0.1", int(address.rsplit(":", 1)[1])


def address_of(bound: socket.socket) -> str:
    return f"127.0.0.1:{bound.getsockname()[1]}"


class Seam:
    """A running `seam`. Someone at its terminal arms a rig whenever a run waits for that."""

    def __init__(self, command: list[str], folder: Path) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            command, cwd=folder, stdin=pipe, stdout=pipe, stderr=pipe, text=True
        )
        self.log = ""
        self.reader = threading.Thread(target=self._attend)
        self.reader.start()

    def _attend(self) -> None:
        assert self.process.stderr and self.process.stdin
        for line in self.process.stderr:
            self.log += line
            if "A run is waiting" in line:
                with suppress(BrokenPipeError):
                    print("arm", file=self.process.stdin, flush=True)

    def address(self) -> str:
        assert self.process.stdout
        address = self.process.stdout.readline().strip()
        if not address:
            raise Fault(f"it did not serve, status {self.wait()}: {self.log}")
        return address

    def has_ended(self) -> bool:
        return self.process.poll() is not None

    def wait(self) -> int:
        await_true(self.has_ended)
        self.reader.join()
        return self.process.returncode

    def complete(self) -> None:
        if self.wait() != 0:
            raise Fault(f"status {self.process.returncode}: {self.log}")

    def kill(self) -> None:
        self.process.kill()
        self.wait()


class Site(ExitStack):
    """A folder to work in. Whatever is started here ends with it."""

    def __init__(self, program: Path, folder: Path) -> None:
        super().__init__()
        self.program = program
        self.folder = folder
        folder.mkdir()

    def write(self, name: str, text: str) -> Path:
        (self.folder / name).write_text(text)
        return self.folder / name

    def start(self, *arguments: str | Path, folder: Path | None = None) -> Seam:
        seam = Seam([str(word) for word in (self.program, *arguments)], folder or self.folder)
        self.callback(seam.kill)
        return seam

    def serve(self, node: Path, command: str = "serve") -> tuple[Seam, str]:
        seam = self.start(command, node, "--listen", "127.0.0.1:0")
        return seam, seam.address()


class Relay:
    """Passes TCP on, and cuts it once after `cut_after` bytes."""

    def __init__(self, site: Site, node: str) -> None:
        self.node = endpoint(node)
        self.passed = 0
        self.cut_after: int | None = None
        self.outage = 0.0
        self.cuts = 0
        self.listener = site.enter_context(socket.create_server(("127.0.0.1", 0)))
        site.callback(self.listener.shutdown, socket.SHUT_RDWR)
        self.address = address_of(self.listener)
        self._back_at = 0.0
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                near, _ = self.listener.accept()
                threading.Thread(target=self._join, args=(near,), daemon=True).start()

    def _join(self, near: socket.socket) -> None:
        with suppress(OSError), near, socket.create_connection(self.node) as far:
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            cuts = self.cuts
            while self.cuts == cuts and time.monotonic() >= self._back_at:
                source = select.select([near, far], [], [])[0][0]
                data = source.recv(1 << 16)
                if not data:
                    return
                (far if source is near else near).sendall(self._until_cut(data))

    def _until_cut(self, data: bytes) -> bytes:
        self.passed += len(data)
        if self.cut_after is None or self.passed < self.cut_after:
            return data
        kept = len(data) - (self.passed - self.cut_after)
        self.cut_after = None
        self.cuts += 1
        self._back_at = time.monotonic() + self.outage
        return data[:kept]


class Witness:
    """Stands on the wire before a UDP controller, and keeps each set point that passes."""

    def __init__(self, site: Site, controller: str) -> None:
        self.controller = endpoint(controller)
        self.set_points: list[float] = []
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.bind(("127.0.0.1", 0))
        self.socket.settimeout(0.05)
        self.address = address_of(self.socket)
        self._has_ended = False
        site.callback(setattr, self, "_has_ended", True)
        threading.Thread(target=self._pass_on, daemon=True).start()

    def _pass_on(self) -> None:
        node = self.controller
        with self.socket:
            while not self._has_ended:
                with suppress(TimeoutError):
                    datagram, sender = self.socket.recvfrom(4096)
                    if sender == self.controller:
                        self.socket.sendto(datagram, node)
                        continue
                    node = sender
                    _, _, moves, set_point = struct.unpack_from("<4d", datagram)
                    if moves:
                        self.set_points.append(set_point)
                    self.socket.sendto(datagram, self.controller)


def goes_once_through(targets: list[float], set_points: list[float]) -> bool:
    """Whether the set points lead from zero to each target in turn, and never back or aside.

    A restarted node sets out from where it measures the rig, which is within a tenth of a micron.
    """
    near = 1e-7
    ahead = targets[::-1]
    place = 0.0
    for point in set_points:
        while len(ahead) > 1 and abs(place - ahead[-1]) <= near:
            ahead.pop()
        if not min(place, ahead[-1]) - near <= point <= max(place, ahead[-1]) + near:
            return False
        place = point
    return all(abs(place - target) <= near for target in ahead)


def slow_rig(controller: str) -> str:
    """The left column of examples/two-column on a quick actuator that ramps and holds."""
    return f"""kind = "laboratory"
controller = {{ {controller}, rate = 1000 }}
motion = {{ ramp_time = 0.004, readings = 1 }}
setup = {{ kind = "one-actuator" }}
actuator = {{ name = "ram", stroke = 0.2, force = 2e4, speed = 5, tolerance = 1e-5 }}
specimen = {{ model = "{EXAMPLES}/two-column/left_column.toml" }}
simulation = {{ bandwidth = 400 }}
"""
