"""The floor: a grpcio stream with the package's settings, which sends a ready reply to each step.

It decodes, checks and computes nothing. The reply takes its number from the bytes of the command.

Usage: echo.py listen|join ADDRESS DOFS. Joining, it is grpcio's client, and otherwise its server.
"""

import contextlib
import queue
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

import grpc  # type: ignore[import]

from seam import Bounds
from seam._call import grpc_options
from seam._joining import _CLIENT_OPTIONS
from seam._messages import Command, Reply

OPTIONS = grpc_options(Bounds(), is_secured=False)
WAY, ADDRESS, DOFS = sys.argv[1], sys.argv[2], int(sys.argv[3])
POINTS = [{"name": f"p{i}", "dofs": [0]} for i in range(DOFS)]
OPENED = {"protocol_version": 1, "description": {"points": POINTS}}
DECLARATION = {"step": {"stiffness": {"rows": [0], "columns": [0], "values": bytes(8)}}}
NO_FORCE = Reply(answers=[{"force": bytes(8 * DOFS)}]).SerializeToString()
LONGEST_STOP = 36 + 24 * DOFS  # In bytes for each substructure, with a commit. A trial is longer.


def run(commands: Iterator[bytes], context: object = None) -> Iterator[bytes]:
    answers = b""
    substructures = 0
    for count, data in enumerate(commands):
        if count > substructures and len(data) > LONGEST_STOP * substructures:
            yield data[: 2 if data[1] < 128 else 3 if data[2] < 128 else 4] + answers
            continue
        command = Command.FromString(data)
        if count == 0:
            substructures = command.open.substructures
            answers = NO_FORCE * substructures
        results = {"open": {"opened": OPENED}, "start": {"declaration": DECLARATION}}
        result = results.get(command.WhichOneof("action"), {})
        yield Reply(number=command.number, **result).SerializeToString()


def listen() -> None:
    handler = grpc.stream_stream_rpc_method_handler(run)
    service = grpc.method_handlers_generic_handler("seam.v1.Node", {"Run": handler})
    server = grpc.server(ThreadPoolExecutor(), [service], options=OPTIONS)
    port = server.add_insecure_port(ADDRESS)
    server.start()
    print(f"127.0.0.1:{port}", flush=True)
    server.wait_for_termination()


def join() -> None:
    print(ADDRESS, flush=True)
    while True:
        replies: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        with grpc.insecure_channel(ADDRESS, OPTIONS + _CLIENT_OPTIONS) as channel:
            call = channel.stream_stream("/seam.v1.Coordinator/Join")(iter(replies.get, None))
            with contextlib.suppress(grpc.RpcError):
                for reply in run(call):
                    replies.put(reply)
            replies.put(None)
        time.sleep(0.25)


join() if WAY == "join" else listen()
