"""Serves a node to the coordinators that it admits, whether they dial it or it joins them."""

import logging
import os
import signal
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ._address import DEFAULT_ADDRESS
from ._bounds import Bounds, check_bounds
from ._errors import Error, ErrorKind, log
from ._host import Host
from ._joining import Joiner
from ._listening import Listener
from ._node import Node
from ._substructure import Substructure

if TYPE_CHECKING:
    from ._bundle import Bundle


def _load_bundle(
    certs: str | os.PathLike[str] | None, admit: str | Sequence[str], use: str
) -> "Bundle | None":
    admitted = [admit] if isinstance(admit, str) else list(admit)
    if certs is None:
        if admitted:
            raise Error("admit needs certs: without TLS, a coordinator cannot prove its name.")
        return None
    if not admitted or not all(isinstance(name, str) and name for name in admitted):
        raise Error(
            f"admit is {admit!r}; expected the name in the certificate of each coordinator that "
            "may use this node, as in admit='coordinator'."
        )
    from ._bundle import Bundle  # A node on loopback does without the cryptography package.

    return Bundle(Path(certs), admitted, use)


class Server:
    """Serves in the background until it is closed, as by the end of a `with` block.

    `make_node` is a subclass of Node, or a function that returns a new instance. It is called once
    here, to check it, and then for each substructure of each run.

    The node listens at `listen`, by default 127.0.0.1:7410. Port 0 picks a free one, and `address`
    says which. Or it dials the coordinator at `join`, under a `name` if its site has several nodes.
    Off loopback it needs `certs`, the folder of its site's bundle, and `admit`, the names of the
    coordinators that may use it. Raises Error if any of these is wrong, or the port is taken.
    """

    def __init__(
        self,
        make_node: Callable[[], Node],
        listen: str | None = None,
        *,
        join: str | None = None,
        name: str = "",
        certs: str | os.PathLike[str] | None = None,
        admit: str | Sequence[str] = (),
        bounds: Bounds = Bounds(),
    ) -> None:
        if not callable(make_node):
            raise Error(
                "Each substructure needs a node of its own, so give serve the class, or a function "
                f"such as lambda: {type(make_node).__name__}(...), and not an instance."
            )
        if listen is not None and join is not None:
            raise Error("A node either listens or joins. Give listen or join, and not both.")
        if name and join is None:
            raise Error("name is for a node that joins. Give join too, or leave name out.")
        check_bounds(bounds)
        bundle = _load_bundle(certs, admit, "listen" if join is None else "dial")
        Substructure(make_node())
        self._host = Host(make_node, bounds)
        self._end: Listener | Joiner
        if join is None:
            listen = DEFAULT_ADDRESS if listen is None else listen
            self._end = Listener(self._host, listen, bundle, bounds)
        else:
            self._end = Joiner(self._host, join, name, bundle, bounds)
        self.address = self._end.address

    def close(self) -> None:
        """Ends the runs, each once its nodes have finished the call they are in, and stopped."""
        self._host.close()
        self._end.close()

    def __enter__(self) -> "Server":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def _stop_signals() -> list[int]:
    """A terminal that closes must stop the nodes too, unless the script runs under nohup."""
    signals: list[int] = [signal.SIGINT, signal.SIGTERM]
    if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
        signals.append(signal.SIGHUP)
    return signals


def serve(
    make_node: Callable[[], Node],
    listen: str | None = None,
    *,
    join: str | None = None,
    name: str = "",
    certs: str | os.PathLike[str] | None = None,
    admit: str | Sequence[str] = (),
    bounds: Bounds = Bounds(),
) -> None:
    """A node's main program: prints the address, and serves as Server does.

    It ends on Ctrl-C, SIGTERM or SIGHUP. If it cannot serve, it prints why and exits: with 2 for
    bad input, and otherwise with 1.
    """
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    log.setLevel(log.level or logging.INFO)
    try:
        server = Server(
            make_node, listen, join=join, name=name, certs=certs, admit=admit, bounds=bounds
        )
    except Error as error:
        print(error, file=sys.stderr)
        sys.exit(2 if error.kind is ErrorKind.INPUT else 1)

    received: list[int] = []

    def ask_to_stop(number: int, frame: object) -> None:
        received.append(number)
        signal.signal(number, signal.SIG_DFL)  # A second time, it waits for nothing.

    handlers = {n: signal.signal(n, ask_to_stop) for n in _stop_signals()}
    with server:
        print(server.address, flush=True)
        doing = "Serving at" if join is None else "Joining"
        log.info("%s %s. Ctrl-C stops it.", doing, server.address)
        while not received:
            time.sleep(0.05)
        log.info("Stopping.")
    for number, handler in handlers.items():
        signal.signal(number, handler)
