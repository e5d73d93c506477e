"""One run, over as many calls as a broken link makes necessary. See Rejoin in node.proto."""

import threading
import time
from collections.abc import Callable

import grpc  # type: ignore[import]

from ._bounds import LimitReached, MemoryBudget, NoRoomNow
from ._call import Call
from ._decoding import ProtocolBreach
from ._errors import log
from ._holding import SignsOfLife, this_thread
from ._hosted_run import HostedRun
from ._messages import Message, Reply


def _gives_up(command: Message, number: int) -> bool:
    action = command.WhichOneof("action")
    return bool(action == "close" or (action == "stop" and command.number == number + 1))


class Session:
    """All of a run's work is done in the thread that calls `converse`, whichever call it is on."""

    def __init__(
        self,
        call: Call,
        opening: Message,
        memory: MemoryBudget,
        make_run: Callable[[SignsOfLife, MemoryBudget, str], HostedRun],
    ) -> None:
        self.peer = call.peer
        self.open = opening.open
        self.memory = memory
        self.is_over = False
        self.has_ended = threading.Event()
        self._opening = opening
        self._signs = SignsOfLife(self)
        self._run = make_run(self._signs, memory, call.peer.name)
        self._changed = threading.Condition()
        self._call = call  # The latest.
        self._is_working = False
        self._broken_since: float | None = None

    def replaces(self, other: "Session") -> bool:
        """For a run of the same coordinator and name: whether the process that opened it has died,
        or never heard that it was opened."""
        new, old = self.open, other.open
        return bool(new.process) and (new.process != old.process or new.serial == old.serial)

    def converse(self, predecessors: "list[Session]") -> None:
        """Carries the run out, once the runs that it replaces have ended."""
        this_thread.signs = self._signs
        ending: tuple[grpc.StatusCode, str] = grpc.StatusCode.OK, ""
        try:
            self._outlast(predecessors)
            self._answer_commands()
        except ProtocolBreach as breach:
            ending = grpc.StatusCode.INVALID_ARGUMENT, breach.sentence()
            log.warning("%s", ending[1])
        except LimitReached as limit:
            code = "RESOURCE_EXHAUSTED" if isinstance(limit, NoRoomNow) else "OUT_OF_RANGE"
            ending = grpc.StatusCode[code], str(limit)
            log.warning("Refused a run. %s", limit)
        finally:
            this_thread.signs = None
            with self._changed:
                self.is_over = True
            self._run.close()
            self.has_ended.set()
            self._call.end(*ending)

    def rejoin(self, call: Call) -> bool:
        """Goes on with `call`, unless the run is over."""
        with self._changed:
            if self.is_over or not self._run.keeps_for:
                return False
            silent_for = self._signs.silent_for() if self._is_working else 0.0
            call.send(Reply(rejoined={"silent_for": silent_for}))
            old, self._call, self._broken_since = self._call, call, None
            self._changed.notify()
        old.cancel()
        log.info("Run %r has its coordinator back.", self.open.run_id)
        return True

    def is_spare(self) -> bool:
        """Whether it only waits for its link, and holds no specimen."""
        return not (self.is_over or self._call.is_active() or self._run.holds_specimen)

    def abandon(self, reason: str) -> None:
        """Ends the run, once its nodes have finished the call that they are in."""
        with self._changed:
            self.is_over = True
            self._changed.notify()
        self._call.end(grpc.StatusCode.ABORTED, reason)

    def await_end(self) -> bool:
        """Waits a moment for an abandoned run, and then breaks a call that may be in its way."""
        if not self.has_ended.wait(0.2):
            self._call.cancel()
        return self.has_ended.is_set()

    def awaits(self, number: int) -> bool:
        call = self._call
        if self.is_over or any(_gives_up(command, number) for command in call.look_ahead()):
            return False
        with self._changed:
            return call is not self._call or call.is_active() or self._seconds_left() > 0.0

    def tell_holding(self, number: int, reason: bytes) -> None:
        self._call.send(Reply(number=number, holding={"reason": reason}))

    def _outlast(self, predecessors: "list[Session]") -> None:
        for session in predecessors:
            session.abandon("Another process has taken the run over.")
        for session in predecessors:
            while not session.await_end() and self.awaits(self._opening.number):
                self.tell_holding(self._opening.number, b"An earlier run is ending.")

    def _answer_commands(self) -> None:
        call, command = self._call, self._opening
        while not self.is_over:
            if command is None:
                if not self._await_rejoin(call):
                    return
                call = self._call
            elif not command.number and command.HasField("close"):
                return
            else:
                self._is_working = True
                reply = self._run.handle(command)
                self._is_working = False
                call.send(reply)
            command = call.receive()

    def _await_rejoin(self, broken: Call) -> bool:
        with self._changed:
            if self._call is broken:
                self._changed.wait_for(
                    lambda: self.is_over or self._call is not broken, self._seconds_left()
                )
            self.is_over = self.is_over or self._call is broken
        if self._call is not broken:
            broken.end()
        return not self.is_over

    def _seconds_left(self) -> float:
        """Of the wait for a call that has broken."""
        keeps_for = min(self._run.keeps_for, threading.TIMEOUT_MAX)
        if self._broken_since is None:
            self._broken_since = time.monotonic()
            if keeps_for and not self.is_over:
                log.warning("Run %r lost its link, and waits %g s.", self.open.run_id, keeps_for)
        return self._broken_since + keeps_for - time.monotonic()
