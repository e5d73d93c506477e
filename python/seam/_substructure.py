"""One instance of an author's class, kept to the contract of node.proto."""

import copy
import time
from typing import Any

import numpy as np

from ._decoding import Decoder, check_finite
from ._encoding import DOUBLE, describe, numbers, packed, put_declaration, put_matrices, put_remarks
from ._errors import Error, ErrorKind
from ._holding import SignsOfLife
from ._messages import AnswerMessage, Message
from ._node import Answer, History, Node, Setup, Trial, overrides

# The shape that the force must have and its name in an error, and the same for the outputs.
_Form = tuple[tuple[int, ...], str, tuple[int, ...], str]


def _copied(state: Any) -> Any:
    return state if state is None or isinstance(state, float) else copy.deepcopy(state)


class Substructure:
    def __init__(self, node: object) -> None:
        if not isinstance(node, Node):
            raise Error(f"What was given to serve made {node!r}; expected a seam.Node.")
        self._kind = type(node).__name__
        if node._is_hosted:
            raise Error(
                f"What was given to serve returned the same {self._kind} twice, so substructures "
                "would share a state. Make a new one in each call."
            )
        node._is_hosted = True
        self.description = describe(node)
        self.decoder = Decoder(self.description)
        self._node = node
        # Written directly, past Node.__setattr__, which would cost a microsecond a trial.
        self._attributes = vars(node)
        self._can_revert = bool(self.description.can_revert)
        self._has_commit = overrides(node, "commit")
        self._measures_motion = bool(self.description.measures_motion)
        self._limits = len(self.description.limits)
        self._step_form = self._form_of("respond")
        self._at_rest: Any = None
        self._committed: Any = None
        if "state" not in self._attributes:
            node.state = _copied(node.state)  # The class's own would be shared by all instances.
        self._last: Trial

    def start(self, setup: Setup, declaration: Message) -> None:
        check_finite(setup.present_displacement.tobytes())
        if setup.resumed_after is not None and self._node.is_hardware and not self._node.can_resume:
            raise Error(
                f"{self._kind} keeps no record of its commands, so it cannot go on after a cut "
                "without the risk of moving twice.",
                ErrorKind.SAFETY,
            )
        put_declaration(self._node.start(setup), self.decoder.dofs, declaration, self._kind)
        self._committed = self._node.state
        if self.description.can_reset:
            self._at_rest = self._committed
            self._restore_rest()

    def answer(self, trial: Trial, answers: Message) -> None:
        self._last = trial
        result = self._respond(trial)
        force, outputs = self._encode(result, self._step_form)
        if not (trial.wants_tangent or self._measures_motion or self._limits):
            plain = answers.add()
            plain.force = force
            if outputs:
                plain.outputs = outputs
            return
        answer = result if isinstance(result, Answer) else Answer(result)
        message, dofs = AnswerMessage(force=force, outputs=outputs), self.decoder.dofs
        if self._measures_motion:
            what = f"The measured motion from {self._kind}.respond"
            u, v, a = numbers(answer.measured, (3, dofs), what).reshape(3, dofs)
            message.measured_displacement = u.tobytes()
            message.measured_velocity = v.tobytes()
            message.measured_acceleration = a.tobytes()
        if self._limits and answer.nearness is not None:
            what = f"'nearness' from {self._kind}.respond"
            message.nearness = packed(answer.nearness, (self._limits,), what)
        if trial.wants_tangent and answer.tangent is not None:
            what = f"The tangent from {self._kind}.respond"
            put_matrices(answer.tangent, dofs, message.tangent, what)
        answers.append(message)

    def commit(self, doubles: bytes) -> None:
        check_finite(doubles)
        remembers = self._can_revert and not (self._committed is self._node.state is None)
        if not (remembers or self._has_commit):
            return
        motion, n = np.frombuffer(doubles, DOUBLE), self.decoder.dofs
        up_to_is_static = self._last[3:9]
        corrected = Trial(motion[:n], motion[n:-n], motion[-n:], *up_to_is_static)
        if remembers:
            self._respond(corrected)
        self._keep(corrected)

    def reset(self) -> None:
        if not self.description.can_reset:
            raise Error(f"{self._kind} cannot be reset to rest. Give it a method reset.")
        self._restore_rest()
        self._node.reset()
        self._committed = self._node.state

    def play(self, history: History, played: Message, signs: SignsOfLife) -> None:
        """Plays in pieces, so that signs of life between them prove progress."""
        for values in history[:5]:
            check_finite(values.tobytes())
        if history.first_step == 0:
            self.reset()
        play = self._play_at_once if overrides(self._node, "play") else self._play_row_by_row
        pieces = []
        first, count = 0, 1
        while first < len(history.displacement):
            began = time.monotonic()
            u, v, a, ground, inputs = (values[first:][:count] for values in history[:5])
            first_step = history.first_step + first
            pieces += play(
                History(u, v, a, ground, inputs, history.step, first_step, history.provisional)
            )
            first += count
            signs.report("")
            taken = time.monotonic() - began
            if taken < signs.interval / 4:
                count *= 4
            elif taken > signs.interval:
                count = (count + 3) // 4
        played.SetInParent()
        played.force = b"".join(force for force, _ in pieces)
        played.outputs = b"".join(outputs for _, outputs in pieces)

    def stop(self, remarks: Message) -> None:
        if self._can_revert and self._committed is not None:
            self._node.state = self._committed
        put_remarks(self._node.stop(), remarks, self._kind)

    def _restore_rest(self) -> None:
        self._node.state = self._committed = _copied(self._at_rest)

    def _respond(self, trial: Trial) -> Any:
        if not self._can_revert:
            return self._node.respond(trial)
        self._attributes["state"] = _copied(self._committed)
        self._attributes["_is_on_trial"] = True
        try:
            return self._node.respond(trial)
        finally:
            self._attributes["_is_on_trial"] = False

    def _keep(self, trial: Trial) -> None:
        if self._has_commit:
            self._node.commit(trial)
        self._committed = self._node.state

    def _form_of(self, method: str, *rows: int) -> _Form:
        source = f"from {self._kind}.{method}"
        dofs, outputs = self.decoder.dofs, self.decoder.outputs
        return (*rows, dofs), f"The force {source}", (*rows, outputs), f"'outputs' {source}"

    def _encode(self, result: Any, form: _Form) -> tuple[bytes, bytes]:
        """The force and the outputs."""
        force_shape, force_name, outputs_shape, outputs_name = form
        if isinstance(result, Answer):
            force, outputs = result.force, result.outputs
        elif self.decoder.outputs:
            force, outputs = result, ()
        else:
            return packed(result, force_shape, force_name), b""
        return packed(force, force_shape, force_name), packed(outputs, outputs_shape, outputs_name)

    def _play_at_once(self, history: History) -> list[tuple[bytes, bytes]]:
        if self._can_revert:
            self._node.state = self._committed
        form = self._form_of("play", len(history.displacement))
        encoded = self._encode(self._node.play(history), form)
        self._committed = self._node.state
        return [encoded]

    def _play_row_by_row(self, history: History) -> list[tuple[bytes, bytes]]:
        rows = []
        for trial in history.trials():
            rows.append(self._encode(self._respond(trial), self._step_form))
            self._keep(trial)
        return rows
