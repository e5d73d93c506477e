"""The node's end when the coordinator dials: Node.Run, and gRPC's health check."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING, Any

import grpc  # type: ignore[import]

from ._address import address_text, resolve
from ._bounds import Bounds
from ._call import Call, Peer, grpc_options
from ._errors import Error, ErrorKind, log
from ._host import SPARE_CALLS, Host
from ._messages import HealthCheckRequest, HealthCheckResponse, Message, serialize_reply

if TYPE_CHECKING:
    from ._bundle import Bundle

_SERVICE = "seam.v1.Node"


class _DialledCall(Call):
    def __init__(
        self, peer: Peer, commands: Iterator[bytes], context: Any, send: Callable[[Message], None]
    ) -> None:
        super().__init__(peer, commands, send)
        self._context = context

    def is_active(self) -> bool:
        return bool(self._context.is_active())

    def cancel(self) -> None:
        self._context.cancel()

    def _finish(self, code: grpc.StatusCode, reason: str) -> None:
        self._context.set_code(code)
        self._context.set_details(reason)
        self.send(None)


def _check_health(request: Message, context: Any) -> Message:
    if request.service not in ("", _SERVICE):
        context.abort(grpc.StatusCode.NOT_FOUND, "This node has no such service.")
    return HealthCheckResponse(status="SERVING")


class Listener:
    def __init__(self, host: Host, address: str, bundle: "Bundle | None", bounds: Bounds) -> None:
        numeric, port = resolve(address, is_secured=bundle is not None)
        self._host = host
        self._bundle = bundle
        # A thread for each run, and one for each call that has yet to say what it is for.
        threads = 2 * (bounds.max_runs + SPARE_CALLS)
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix="seam-run")
        options = grpc_options(bounds, is_secured=bundle is not None)
        self._server = grpc.server(self._threads, self._services(), None, options, threads)
        wanted = address_text(numeric, port)
        try:
            if bundle:
                port = self._server.add_secure_port(wanted, bundle.listening_credentials())
            else:
                port = self._server.add_insecure_port(wanted)
        except RuntimeError:
            raise Error(
                f"Cannot listen on {wanted}: the port is in use, or not open to this user, or the "
                "address is not this machine's. Choose another; port 0 picks a free one.",
                ErrorKind.SYSTEM,
            ) from None
        self.address = address_text(numeric, port)
        self._server.start()

    def close(self) -> None:
        self._server.stop(grace=None).wait()
        self._threads.shutdown()

    def _services(self) -> list[Any]:
        def run(commands: Iterator[bytes], context: Any, send_response_callback: Any) -> None:
            self._admit(_DialledCall(Peer(), commands, context, send_response_callback), context)

        # As in grpcio's own health service, replies then go through a callback and need not be
        # yielded. So Holding can be sent from inside a node's method, with no second thread, and a
        # call can be handed to the thread of a run that is kept.
        setattr(run, "experimental_non_blocking", True)
        node = grpc.stream_stream_rpc_method_handler(run, None, serialize_reply)
        health = grpc.unary_unary_rpc_method_handler(
            _check_health, HealthCheckRequest.FromString, HealthCheckResponse.SerializeToString
        )
        return [
            grpc.method_handlers_generic_handler(_SERVICE, {"Run": node}),
            grpc.method_handlers_generic_handler("grpc.health.v1.Health", {"Check": health}),
        ]

    def _admit(self, call: Call, context: Any) -> None:
        if self._bundle:
            certificate = b"".join(context.auth_context().get("x509_pem_cert", ()))
            try:
                call.peer = Peer(self._bundle.admit(certificate), certificate)
            except Error as refusal:
                log.warning("Refused a call from %s. %s", context.peer(), refusal)
                return call.end(grpc.StatusCode.PERMISSION_DENIED, str(refusal))
        self._host.take(call)
