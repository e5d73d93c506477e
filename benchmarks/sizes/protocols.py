"""The older protocols, beside the same client against a server that only sends ready replies."""

import math
import multiprocessing
import socket
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO

import inputs
from bench import Rows, write
from figures import row, seconds_per_step
from harness import SEAM, address_of, made, megabytes_of, port_of, running

HEADINGS = "", "us a step", "floor, us", "ratio", "server's MB"


class OpenFresco:
    """As genericClient steps: a trial, a request for the force, and a commit."""

    name = "openfresco"

    def __init__(self, dofs: int) -> None:
        self.dofs = dofs
        self.frame = max(256, 3 * dofs + 2)
        self.greeting = struct.pack("11i", dofs, dofs, dofs, 0, 1, 0, 0, 0, dofs, 0, self.frame)
        padding = bytes(8 * self.frame - 8)
        self.ask, self.commit = (struct.pack("d", code) + padding for code in (10, 5))

    def step(self, link: socket.socket, replies: BinaryIO, number: int) -> None:
        motion = struct.pack("d", 0.01 * math.sin(number / 50)) * (3 * self.dofs)
        trial = struct.pack("d", 3) + motion + struct.pack("d", number * inputs.STEP)
        link.sendall(trial.ljust(8 * self.frame, b"\0"))
        link.sendall(self.ask)
        assert math.isfinite(struct.unpack_from("d", replies.read(8 * self.frame))[0])
        link.sendall(self.commit)

    def answer(self, link: socket.socket, requests: BinaryIO) -> None:
        requests.read(len(self.greeting))
        while frame := requests.read(8 * self.frame):
            if frame[:8] == self.ask[:8]:
                link.sendall(frame)


class LabView:
    """As UI-SIMCOR steps: propose, execute and get-control-point, each with its reply."""

    name = "labview"
    greeting = b""

    def __init__(self, dofs: int) -> None:
        self.names = inputs.points(dofs)

    def step(self, link: socket.socket, replies: BinaryIO, number: int) -> None:
        move = f"\tx\tdisplacement\t{0.01 * math.sin(number / 50):.6e}\t"
        for request, lines in [
            (f"propose\t1\t{move.join(self.names)}{move[:-1]}\n", 1),
            ("execute\t1\n", 1),
            ("get-control-point\t1\t" + "\t".join(self.names) + "\n", len(self.names)),
        ]:
            link.sendall(request.encode())
            assert all(replies.readline().startswith(b"OK") for _ in range(lines))

    def answer(self, link: socket.socket, requests: BinaryIO) -> None:
        reading = b"OK\t0\t1\tp1\tx\tdisplacement\t1.234567e-03\tx\tforce\t1.234567e+03\n"
        for line in requests:
            for reply in [reading] * len(self.names) if line[:1] == b"g" else [b"OK\t0\t1\n"]:
                link.sendall(reply)


Protocol = OpenFresco | LabView


def microseconds(protocol: Protocol, port: int, steps: int) -> float:
    with socket.create_connection(("127.0.0.1", port)) as link, link.makefile("rb") as replies:
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        link.sendall(protocol.greeting)
        protocol.step(link, replies, 1)
        began = time.perf_counter()
        for number in range(2, steps + 2):
            protocol.step(link, replies, number)
        return 1e6 * (time.perf_counter() - began) / steps


def answer_once(protocol: Protocol, listener: socket.socket) -> None:
    link, _ = listener.accept()
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    protocol.answer(link, link.makefile("rb"))


def floor(protocol: Protocol, steps: int) -> float:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        multiprocessing.Process(target=answer_once, args=(protocol, listener), daemon=True).start()
        return microseconds(protocol, listener.getsockname()[1], steps)


@contextmanager
def served(protocol: Protocol, dofs: int) -> Iterator[tuple[int, int]]:
    """Its port and its process."""
    node = write("node.toml", inputs.chain(dofs))
    options = ("--protocol", protocol.name, "--listen", "127.0.0.1:0", "--step", inputs.STEP)
    with running(SEAM, "serve", node, *options) as server:
        yield port_of(address_of(server)), server.pid


def as_coordinator(protocol: Protocol, port: int, steps: int) -> float:
    node = f'kind = "openfresco"\naddress = "127.0.0.1:{port}"\n'
    node += 'point = [{ name = "p1", dofs = ["ux"] }]\n'
    text = inputs.masses(steps, 1) + inputs.substructures([(write("peer.toml", node), ["p1"])])
    return 1e6 * seconds_per_step(made("run", write("experiment.toml", text), "--embedded"))


def print_step(label: str, ours: float, bare: float, megabytes: float) -> None:
    row(label, f"{ours:,.0f}", f"{bare:,.0f}", f"{ours / bare:.1f}", f"{megabytes:.0f}")


def measure(
    protocol: Protocol, dofs: int, client: Callable[[Protocol, int, int], float], label: str
) -> None:
    steps = 10_000 if dofs == 1 else 200
    with served(protocol, dofs) as (port, process):
        ours, megabytes = client(protocol, port, steps), megabytes_of(process)
    print_step(label, ours, floor(protocol, steps), megabytes)


def rows() -> Rows:
    for dofs, size in [(1, "1 DOF"), (1000, "1,000 DOFs")]:
        both: list[Protocol] = [OpenFresco(dofs), LabView(dofs)]
        for protocol in both:
            label = f"serve --protocol {protocol.name}: {size}"
            yield label, partial(measure, protocol, dofs, microseconds)
    yield "an openfresco node: 1 DOF", partial(measure, OpenFresco(1), 1, as_coordinator)
