"""A run that outlives its call, and the bounds that keep a node alive."""

import threading

import grpc
import numpy as np
import pytest
from conftest import wait_for
from nodes import Specimen, Spring
from wire import Coordinator, motion, packed, trial

import seam

RUN = {"run_id": "first", "process": 7, "serial": 1}
KEPT = RUN | {"keep_for": 60}
NEXT_STEP = {"commits": [motion(0)], "trials": [trial()]}


def rejoin(channel, old, **changes):
    new = Coordinator(channel, old.number)
    assert new.send(number=0, rejoin=RUN | changes).HasField("rejoined")
    return new


def code_of(action):
    with pytest.raises(grpc.RpcError) as ending:
        action()
    return ending.value.code().name


@pytest.fixture
def watched():
    class Watched(Specimen):
        stopped = threading.Event()

        def stop(self):
            self.stopped.set()

    return Watched


@pytest.mark.parametrize("is_noticed", [True, False])
def test_a_new_call_goes_on_with_the_run_and_nothing_moves_twice(connect, is_noticed):
    channel = connect(Specimen)
    old = Coordinator(channel).start(**KEPT)
    first = old.send(trials=[trial()])
    second = old.send(unanswered=1, **NEXT_STEP)
    if is_noticed:
        old.replies.cancel()
    new = rejoin(channel, old)
    assert new.send(number=first.number, trials=[trial()]) == first
    assert new.send(unanswered=1, **NEXT_STEP) == second
    assert new.send(**NEXT_STEP).answers[0].force == packed(3)
    assert code_of(lambda: new.send(number=second.number, **NEXT_STEP)) == "INVALID_ARGUMENT"


def test_a_call_can_be_mended_in_the_middle_of_a_hold(connect):
    released = threading.Event()

    class Waiting(Specimen):
        def respond(self, trial):
            with seam.holding("waiting for the operator"):
                released.wait(60)
            return super().respond(trial)

    channel = connect(Waiting)
    old = Coordinator(channel).start(**KEPT)
    old.post(trials=[trial()])
    assert next(old.replies).HasField("holding")
    old.replies.cancel()
    new = rejoin(channel, old)
    new.post(number=3, trials=[trial()])
    sign = next(new.replies)
    assert (sign.number, sign.holding.reason) == (3, b"waiting for the operator")
    released.set()
    answer = next(reply for reply in new.replies if not reply.HasField("holding"))
    assert answer.answers[0].force == packed(1)
    assert new.send(**NEXT_STEP).answers[0].force == packed(2)


def test_a_run_is_kept_no_longer_than_the_node_allows(connect, watched):
    channel = connect(watched, bounds=seam.Bounds(keep=0.05))
    old = Coordinator(channel)
    assert old.open(**KEPT).opened.keeps_for == 0.05
    old.send(start={})
    old.replies.cancel()
    assert watched.stopped.wait(30)
    assert code_of(lambda: rejoin(channel, old)) == "NOT_FOUND"


def test_a_real_time_run_is_not_kept(connect):
    node = type("Fast", (Specimen,), {"is_real_time": True})
    assert Coordinator(connect(node)).open(**KEPT).opened.keeps_for == 0


def test_only_the_run_that_is_named_is_given(connect):
    channel = connect(Spring)
    old = Coordinator(channel).start(**KEPT)
    for change in ({"run_id": "other"}, {"process": 8}, {"serial": 2}):
        assert code_of(lambda: rejoin(channel, old, **change)) == "NOT_FOUND"
    assert old.send(trials=[trial()]).answers


def test_close_ends_a_kept_run_at_once(connect, watched):
    coordinator = Coordinator(connect(watched)).start(**KEPT)
    coordinator.post(number=0, close={})
    assert not list(coordinator.replies) and watched.stopped.is_set()


def test_a_resumed_run_takes_the_place_of_its_dead_coordinators(connect, watched):
    channel = connect(watched, bounds=seam.Bounds(max_runs=1))
    Coordinator(channel).start(**KEPT).replies.cancel()
    assert code_of(lambda: Coordinator(channel).open(run_id="other")) == "RESOURCE_EXHAUSTED"
    assert not Coordinator(channel).open(**KEPT | {"process": 8}).failures
    assert watched.stopped.is_set()


def test_a_full_node_gives_up_a_run_that_only_waits_for_its_link(connect, caplog):
    channel = connect(Spring, bounds=seam.Bounds(max_runs=1))
    old = Coordinator(channel).start(**KEPT)
    assert code_of(lambda: Coordinator(channel).open()) == "RESOURCE_EXHAUSTED"
    old.replies.cancel()
    wait_for(lambda: "lost its link" in caplog.text)
    assert Coordinator(channel).start().send(trials=[trial()]).answers
    assert code_of(lambda: rejoin(channel, old)) == "NOT_FOUND"


@pytest.mark.parametrize("can_resume", [False, True])
def test_hardware_resumes_only_if_it_says_that_it_can(connect, can_resume):
    setups = []
    attributes = {"can_resume": can_resume, "start": lambda node, setup: setups.append(setup)}
    coordinator = Coordinator(connect(type("Rig", (Specimen,), attributes)))
    coordinator.open(**RUN)
    failures = coordinator.send(start={"resumed_after": 0}).failures
    if can_resume:
        assert not failures and (setups[0].run_id, setups[0].resumed_after) == ("first", 0)
    else:
        assert b"moving twice" in failures[0].message and not setups


def test_a_node_tells_how_near_it_is_to_its_limits(connect):
    class Limited(Spring):
        limits = ["stroke"]

        def respond(self, trial):
            return seam.Answer(0.0, nearness=abs(trial.displacement) / 0.25)

    coordinator = Coordinator(connect(Limited))
    assert coordinator.open().opened.description.limits == ["stroke"]
    coordinator.send(start={})
    assert coordinator.send(trials=[trial(-0.125)]).answers[0].nearness == packed(0.5)


def test_a_message_past_the_bound_ends_its_call_alone(connect):
    channel = connect(Spring, bounds=seam.Bounds(max_message=1))
    first, second = Coordinator(channel).start(), Coordinator(channel).start()
    large = {"displacement": bytes(1 << 20)}
    assert code_of(lambda: first.send(play=large)) == "RESOURCE_EXHAUSTED"
    assert second.send(trials=[trial()]).answers


@pytest.mark.parametrize("method", ["__init__", "start"])
def test_a_run_that_would_outgrow_its_memory_is_refused_early(connect, method):
    made = []

    def allocate(node, *setup):
        node.table = np.empty(1 << 20, np.uint8)
        made.append(None)

    node = type("Large", (Spring,), {method: allocate})
    channel = connect(node, bounds=seam.Bounds(max_memory=8))
    running = [Coordinator(channel).start(7)]
    made.clear()
    with pytest.raises(grpc.RpcError, match="about 10[01] MiB, and the node allows a run 8 MiB"):
        Coordinator(channel).start(100)
    assert len(made) == 2
    running.append(Coordinator(channel).start(7))
    with pytest.raises(grpc.RpcError, match="Other runs hold most of the node's 16 MiB") as refusal:
        Coordinator(channel).start(7)
    assert refusal.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED


def test_the_replies_that_a_run_keeps_count_as_its_memory(connect):
    coordinator = Coordinator(connect(Spring, bounds=seam.Bounds(max_memory=1))).start()
    column = bytes(8 * 50_000)  # The answer is as large: 0.38 MiB.
    history = dict.fromkeys(motion(0), column) | {"ground_acceleration": 3 * column}
    coordinator.post(play=history)
    for _ in range(3):
        coordinator.post(play=history, unanswered=3)
    assert code_of(lambda: list(coordinator.replies)) == "OUT_OF_RANGE"


@pytest.mark.parametrize("bound", [{"max_runs": 0}, {"max_message": 257}, {"keep": float("nan")}])
def test_a_senseless_bound_is_refused(serve, bound):
    with pytest.raises(seam.Error, match=f"Bounds.{next(iter(bound))} is"):
        serve(Spring, bounds=seam.Bounds(**bound))
