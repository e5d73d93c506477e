"""Listens for coordinators, and gives each run a thread."""

import ipaddress
import logging
import re
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import grpc  # type: ignore[import]

from ._decoding import ProtocolBreach
from ._errors import Error, ErrorKind
from ._holding import SignsOfLife, this_thread
from ._hosted_run import HostedRun, log
from ._messages import (
    MOST_MESSAGE_BYTES,
    Command,
    DecodeError,
    HealthCheckRequest,
    HealthCheckResponse,
    Message,
    Reply,
)
from ._node import Node
from ._substructure import Substructure

DEFAULT_ADDRESS = "127.0.0.1:7410"
MOST_RUNS = 256
_SERVICE = "seam.v1.Node"
GRPC_OPTIONS = {
    "grpc.so_reuseport": 0,
    "grpc.max_receive_message_length": MOST_MESSAGE_BYTES,
    # A coordinator may be suspended for hours, and on loopback one that dies is noticed anyway.
    "grpc.keepalive_time_ms": 2**31 - 1,
    "grpc.http2.bdp_probe": 0,
    "grpc.enable_channelz": 0,
}


def _resolve_loopback(address: str) -> tuple[str, int]:
    """The host as a number, in brackets if it is IPv6, and the port."""
    parts = re.fullmatch(r"(?:\[([\w:.]+)\]|([\w.-]+)):([0-9]{1,5})", str(address))
    if not parts or int(parts[3]) > 65535:
        raise Error(
            f"{address!r} is not an address; expected HOST:PORT with a port up to 65535, such as "
            f"'{DEFAULT_ADDRESS}' or '[::1]:7410'."
        )
    try:
        found = socket.getaddrinfo(parts[1] or parts[2], None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as failure:
        raise Error(f"Cannot find the host of {address}: {failure}. Check its spelling.") from None
    hosts = [ipaddress.ip_address(entry[4][0]) for entry in found]
    if not all(host.is_loopback for host in hosts):
        raise Error(
            f"{address} is not a loopback address. Links are not encrypted or authenticated, so "
            f"they stay on this machine: use 127.0.0.1:{parts[3]}, and an SSH tunnel to reach "
            "another one."
        )
    host = min(hosts, key=lambda host: host.version)
    return (str(host) if host.version == 4 else f"[{host}]"), int(parts[3])


class _Call:
    """One call of Node.Run."""

    def __init__(
        self, commands: Iterator[bytes], context: Any, send: Callable[[Message], None]
    ) -> None:
        self._commands = commands
        self._context = context
        self.send = send
        self._ahead: Future[Message] | None = None

    def receive(self) -> Message:
        """None when the coordinator has closed the call, or vanished."""
        ahead, self._ahead = self._ahead, None
        return ahead.result() if ahead else self._read()

    def is_waiting(self) -> bool:
        if not self._ahead:
            # grpcio cannot look for a `stop` without blocking.
            reader = ThreadPoolExecutor(1)
            self._ahead = reader.submit(self._read)
            reader.shutdown(wait=False)
        command = self._ahead.result() if self._ahead.done() else None
        return bool(self._context.is_active()) and not (command and command.HasField("stop"))

    def _read(self) -> Message:
        try:
            return Command.FromString(next(self._commands))
        except (StopIteration, grpc.RpcError):
            return None
        except DecodeError:
            raise ProtocolBreach("a message is not a Command") from None


def _check_health(request: Message, context: Any) -> Message:
    if request.service not in ("", _SERVICE):
        context.abort(grpc.StatusCode.NOT_FOUND, "This node has no such service.")
    return HealthCheckResponse(status="SERVING")


class Server:
    """Serves in the background until it is closed, as by the end of a `with` block.

    `make_node` is a subclass of Node, or a function that returns a new instance. It is called once
    here, to check it, and then for each substructure of each run. Port 0 picks a free one, and
    `address` says which. Raises Error if `listen` is not on loopback, or is taken.
    """

    def __init__(self, make_node: Callable[[], Node], listen: str = DEFAULT_ADDRESS) -> None:
        if not callable(make_node):
            raise Error(
                "Each substructure needs a node of its own, so give serve the class, or a function "
                f"such as lambda: {type(make_node).__name__}(...), and not an instance."
            )
        host, port = _resolve_loopback(listen)
        Substructure(make_node())
        self._make_node = make_node
        self._specimen = threading.Lock()
        self._threads = ThreadPoolExecutor(MOST_RUNS, thread_name_prefix="seam-run")
        self._server = grpc.server(
            self._threads, self._services(), None, list(GRPC_OPTIONS.items()), MOST_RUNS
        )
        try:
            self.address = f"{host}:{self._server.add_insecure_port(f'{host}:{port}')}"
        except RuntimeError:
            raise Error(
                f"Cannot listen on {host}:{port}: the port is in use, or not open to this user. "
                "Choose another; port 0 picks a free one.",
                ErrorKind.SYSTEM,
            ) from None
        self._server.start()

    def close(self) -> None:
        """Ends the runs, each once its nodes have finished the call they are in, and stopped."""
        self._server.stop(grace=None).wait()
        self._threads.shutdown()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _services(self) -> list[Any]:
        def run(commands: Iterator[bytes], context: Any, send_response_callback: Any) -> None:
            self._converse(_Call(commands, context, send_response_callback), context)

        # As in grpcio's own health service, replies then go through a callback and need not be
        # yielded. So Holding can be sent from inside a node's method, with no second thread.
        setattr(run, "experimental_non_blocking", True)
        node = grpc.stream_stream_rpc_method_handler(run, None, Reply.SerializeToString)
        health = grpc.unary_unary_rpc_method_handler(
            _check_health, HealthCheckRequest.FromString, HealthCheckResponse.SerializeToString
        )
        return [
            grpc.method_handlers_generic_handler(_SERVICE, {"Run": node}),
            grpc.method_handlers_generic_handler("grpc.health.v1.Health", {"Check": health}),
        ]

    def _converse(self, call: _Call, context: Any) -> None:
        signs = this_thread.signs = SignsOfLife(call)
        run = HostedRun(self._make_node, signs, self._specimen)
        try:
            while (command := call.receive()) is not None:
                call.send(run.handle(command))
        except ProtocolBreach as breach:
            message = f"The coordinator broke the protocol: {breach}."
            log.warning("%s", message)
            context.set_code(grpc.StatusCode.INVALID_ARGUMENT)
            context.set_details(message)
        finally:
            this_thread.signs = None
            run.close()
            call.send(None)


def serve(make_node: Callable[[], Node], listen: str = DEFAULT_ADDRESS) -> None:
    """A node's main program: prints the address, and serves as Server does until Ctrl-C or SIGTERM.

    If it cannot serve, it prints why and exits: with 2 for bad input, and otherwise with 1.
    """
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    log.setLevel(log.level or logging.INFO)
    try:
        server = Server(make_node, listen)
    except Error as error:
        print(error, file=sys.stderr)
        sys.exit(2 if error.kind is ErrorKind.INPUT else 1)

    received: list[int] = []

    def ask_to_stop(number: int, frame: object) -> None:
        received.append(number)
        signal.signal(number, signal.SIG_DFL)  # A second time, it waits for nothing.

    handlers = {n: signal.signal(n, ask_to_stop) for n in (signal.SIGINT, signal.SIGTERM)}
    with server:
        print(server.address, flush=True)
        log.info("Serving at %s. Ctrl-C stops it.", server.address)
        while not received:
            time.sleep(0.05)
        log.info("Stopping.")
    for number, handler in handlers.items():
        signal.signal(number, handler)
