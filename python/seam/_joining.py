"""The node's end when it dials the coordinator: Coordinator.Join."""

import contextlib
import itertools
import queue
import re
import socket
import threading
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import grpc  # type: ignore[import]

from ._address import address_text, resolve, split_address
from ._bounds import Bounds
from ._call import Call, Peer, grpc_options
from ._encoding import as_text
from ._errors import Error, log, printable
from ._host import Host
from ._messages import Message, Reply, serialize_reply
from ._probing import speaks_tls

if TYPE_CHECKING:
    from ._bundle import Bundle

_PAUSE = 0.25  # Seconds between tries.
_PAUSE_AFTER_REFUSAL = 2.0
_MOST_UNSENT = 32
_CLIENT_OPTIONS = [
    ("grpc.enable_http_proxy", 0),
    ("grpc.enable_retries", 0),
    # A connection of its own, which neither waits behind another run's data nor shares its fate.
    ("grpc.use_local_subchannel_pool", 1),
]


class _JoinedCall(Call):
    def __init__(self, peer: Peer, channel: Any, name: str) -> None:
        self._channel = channel
        self._unsent: queue.SimpleQueue[Message] = queue.SimpleQueue()
        join = channel.stream_stream("/seam.v1.Coordinator/Join", serialize_reply)
        metadata = [("seam-node", name)] if name else []
        self._rpc = join(iter(self._unsent.get, None), metadata=metadata)
        super().__init__(peer, self._rpc, self._send)

    def is_accepted(self) -> bool:
        """Waits until the coordinator has greeted the call, or it has ended."""
        self._rpc.initial_metadata()
        return self.is_active()

    def await_command(self) -> None:
        """Raises grpc.RpcError or StopIteration if the call ends idle."""
        self._commands: Iterator[bytes] = itertools.chain([next(self._rpc)], self._rpc)

    def is_active(self) -> bool:
        return bool(self._rpc.is_active())

    def cancel(self) -> None:
        self._rpc.cancel()

    def _finish(self, code: grpc.StatusCode, reason: str) -> None:
        if code != grpc.StatusCode.OK:
            self._unsent.put(Reply(ending={"code": code.value[0], "message": as_text(reason)}))
        self._unsent.put(None)
        with contextlib.suppress(grpc.FutureTimeoutError, grpc.FutureCancelledError):
            self._rpc.exception(timeout=1.0)
        self._channel.close()

    def _send(self, reply: Message) -> None:
        while self._unsent.qsize() > _MOST_UNSENT and self.is_active():
            time.sleep(0.001)
        self._unsent.put(reply)


class Joiner:
    """Keeps one idle call open to the coordinator, for as long as the node serves."""

    def __init__(
        self, host: Host, address: str, name: str, bundle: "Bundle | None", bounds: Bounds
    ) -> None:
        # With TLS the host may be unknown as yet, as that of a container which starts later.
        split_address(address) if bundle else resolve(address, is_secured=False)
        if not re.fullmatch(r"[\w.-]{0,64}", str(name), re.ASCII):
            raise Error(f"name is {name!r}; expected up to 64 letters, digits, '.', '-' and '_'.")
        self.address = address
        self._host = host
        self._name = name
        self._bundle = bundle
        self._options = grpc_options(bounds, is_secured=bundle is not None) + _CLIENT_OPTIONS
        self._peer = f"coordinator at {address}"
        self._closing = threading.Event()
        self._idle: _JoinedCall | None = None
        self._last_news = ""
        self._thread = threading.Thread(target=self._keep_joining, name="seam-join", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing.set()
        if idle := self._idle:
            idle.cancel()
        self._thread.join(timeout=1.0)

    def _keep_joining(self) -> None:
        while not self._closing.is_set():
            try:
                call = self._await_run()
            except Error as refusal:
                self._tell(log.warning, str(refusal))
                self._closing.wait(_PAUSE_AFTER_REFUSAL)
            except OSError:
                self._tell(log.info, f"Waiting for the {self._peer}.")
                self._closing.wait(_PAUSE)
            except Exception as failure:  # Such as a stranger's malformed certificate.
                self._tell(log.warning, printable(f"Cannot join the {self._peer}: {failure!r}"))
                self._closing.wait(_PAUSE_AFTER_REFUSAL)
            else:
                threading.Thread(target=self._host.take, args=(call,), name="seam-run").start()

    def _tell(self, write: Any, news: str) -> None:
        # A message may give the time, which is no news.
        gist = re.sub(r"says [^.]*\.", "", news)
        if gist != self._last_news:
            self._last_news = gist
            write("%s", news)

    def _await_run(self) -> Call:
        """Raises Error if either end refuses the other, and OSError if nobody is there."""
        host, port = resolve(self.address, is_secured=self._bundle is not None)
        call = self._idle = self._dial(host, port)
        try:
            if self._closing.is_set():
                call.cancel()
            if call.is_accepted():
                self._tell(log.info, f"Joined the {self._peer}.")
            call.await_command()
            return call
        except (StopIteration, grpc.RpcError) as ending:
            call.end()
            raise self._explain(ending, host, port) from None
        finally:
            self._idle = None

    def _dial(self, host: str, port: int) -> _JoinedCall:
        target = address_text(host, port)
        if not self._bundle:
            socket.create_connection((host, port)).close()
            return _JoinedCall(Peer(), grpc.insecure_channel(target, self._options), self._name)
        name, certificate, credentials = self._bundle.meet(host, port, self._peer)
        options = [*self._options, ("grpc.ssl_target_name_override", name)]
        channel = grpc.secure_channel(target, credentials, options)
        return _JoinedCall(Peer(name, certificate), channel, self._name)

    def _explain(self, ending: Any, host: str, port: int) -> Exception:
        code = ending.code() if isinstance(ending, grpc.RpcError) else grpc.StatusCode.OK
        if code == grpc.StatusCode.UNIMPLEMENTED:
            return Error(f"The {self._peer} is a gRPC server, but no coordinator. Check the port.")
        if code == grpc.StatusCode.UNAVAILABLE and not self._bundle and speaks_tls(host, port):
            return Error(
                f"The {self._peer} demands TLS, and this end has no certificate. Give this site's "
                "bundle as certs."
            )
        if code.name in ("OK", "CANCELLED", "UNAVAILABLE", "UNKNOWN", "INTERNAL"):
            return ConnectionError()
        return Error(f"The {self._peer} refused this node: {printable(ending.details() or '')}")
