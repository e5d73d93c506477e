"""Whom the console answers, and what it tells them."""

import contextlib
import json
import signal
import socket

import numpy as np
import pytest
from conftest import ANY_PORT, EXAMPLES, PROGRAM, run_seam, wait_for
from consoles import floats

import seam

pytest_plugins = ["consoles"]

RUN = ["run", EXAMPLES / "two-column", "--embedded", "--out", "out"]


@pytest.fixture
def paused(console):
    run = console(*RUN, "--paused")
    run.wait_until("paused")
    return run


def watch_to_the_end(run):
    """Resumes a paused run as an open page, for which the program then waits."""
    run.state("viewer=1")
    run.act("resume")
    wait_for(lambda: run.state("viewer=1")["has_ended"])
    state = run.state()
    run.ask("/leave?viewer=1", "POST")
    return state


def test_nothing_of_a_run_is_told_or_done_without_the_token(paused):
    wrong = paused.token[:-1] + ("0" if paused.token[-1] != "0" else "1")
    for token in ["", wrong, paused.token[:-1], paused.token + "0"]:
        for path in ["/", f"/?token={token}", "/state"]:
            assert paused.ask(path, token=token).status == 403
        assert paused.act("stop", token=token).status == 403
    assert paused.ask(f"/?token={paused.token}", token="").status == 200
    assert paused.state()["state"] == "paused"


def test_the_second_link_can_only_watch(paused):
    state = json.loads(paused.ask("/state", token=paused.watching_token).text)
    assert (state["state"], state["may_act"], state["actions"]) == ("paused", False, [])
    assert paused.token not in json.dumps(state)
    assert paused.act("resume", token=paused.watching_token).status == 403
    assert paused.state()["state"] == "paused"


def test_other_pages_cannot_drive_or_frame_it(paused):
    for headers in [{"Origin": "http://other.test"}, {"Origin": "null"},
                    {"Origin": f"http://127.0.0.1:{paused.port + 1}"},
                    {"Host": f"other.test:{paused.port}"}, {"Host": "127.0.0.1.other.test"}]:
        assert paused.act("stop", **headers).status == 403
    # A form or an image can send no header.
    assert paused.ask(f"/action?do=stop&token={paused.token}", "POST", token="").status == 403
    assert paused.ask("/action?do=stop").status == 404
    assert paused.ask("/action", "OPTIONS").getheader("Access-Control-Allow-Origin") is None
    page = paused.ask(f"/?token={paused.token}")
    assert "frame-ancestors 'none'" in page.getheader("Content-Security-Policy")
    assert page.getheader("Referrer-Policy") == "no-referrer"
    # As through an SSH tunnel.
    assert paused.act("step", Host="localhost:9000", Origin="http://localhost:9000").status == 200
    assert paused.state()["state"] == "paused"


def test_actions_are_logged_with_the_run_and_the_tokens_are_not(paused, tmp_path):
    assert paused.act("fly").status == 409
    assert paused.act("step\nforged line").status == 400
    for action in ["step", "stop"]:
        assert paused.act(action).status == 200
    assert paused.process.wait(60) == 1
    log = (tmp_path / "out/run.log").read_text()
    for line in ["The command line: pause", "127.0.0.1: step", "127.0.0.1: stop"]:
        assert line in log
    for file in (tmp_path / "out").rglob("*.*"):
        assert paused.token.encode() not in file.read_bytes()
        assert paused.watching_token.encode() not in file.read_bytes()


def test_idle_and_stalled_clients_keep_nobody_from_stopping_it(paused):
    greedy = b"GET /chart.js HTTP/1.1\r\nHost: localhost\r\n\r\n" * 100
    with contextlib.ExitStack() as stack:
        for opening in [b"", b"GET /sta"] * 150 + [greedy] * 3:
            client = stack.enter_context(socket.create_connection(("127.0.0.1", paused.port)))
            client.sendall(opening)
        assert paused.act("stop").status == 200
        # They would hold their connections for 30 s.
        assert paused.process.wait(25) == 1


@pytest.mark.parametrize("request_text", [
    b"GET /" + b"a" * 100_000,
    b"GET / HTTP/1.1\r\n" + b"Name: value\r\n" * 10_000,
    b"POST /action HTTP/1.1\r\nContent-Length: 1000000000000\r\n\r\n",
    b"POST /action HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\nffffffff\r\n",
    b"\x16\x03\x01\x00\r\n\r\n"], ids=["path", "headers", "body", "chunks", "binary"])
def test_a_request_that_is_too_long_or_malformed_ends_its_connection(paused, request_text):
    with socket.create_connection(("127.0.0.1", paused.port), timeout=25) as client:
        with contextlib.suppress(ConnectionError):
            client.sendall(request_text)
            assert b" 200 " not in client.makefile("rb").read()
    assert paused.state()["state"] == "paused"


def test_beyond_loopback_it_needs_tls_and_bad_flags_are_refused(paused, tmp_path):
    command = [*RUN[:-1], tmp_path / "refused"]
    for flags, words in [
            (["--console-listen", "0.0.0.0:0"], "needs TLS"),
            (["--console-listen", "7480"], "expected HOST:PORT"),
            (["--console-listen", f"127.0.0.1:{paused.port}"], "already in use"),
            (["--console-certs", tmp_path], "No such file"),
            (["--console-host", "a b"], "expected HOST")]:
        assert words in run_seam(*command, *flags, status=2).stderr
    assert not (tmp_path / "refused").exists()
    spring = EXAMPLES / "two-column/frame.toml"
    assert "a laboratory's node" in run_seam("serve", spring, "--console", status=2).stderr


def test_with_a_bundle_it_speaks_tls_under_the_name_that_it_is_given(console, tmp_path):
    run_seam("certs", "new", tmp_path / "certs", "lab")
    run = console(*RUN, "--paused", "--console-certs", "certs/lab", "--console-host", "Lab.test")
    assert run.link.startswith(f"https://lab.test:{run.port}/?token=")
    with pytest.raises(ConnectionError):
        run.state()
    run.authority = tmp_path / "certs/lab/authority.pem"
    assert run.act("step", Host="other.test").status == 403
    assert run.act("resume", Host="lab.test", Origin="https://lab.test").status == 200
    assert run.process.wait(60) == 0


def test_a_run_that_nobody_watches_just_ends(tmp_path):
    assert "With --paused" in run_seam(*RUN[:-1], tmp_path / "out", "--console").stderr


def test_thinned_histories_keep_the_peaks_of_the_results(console, tmp_path):
    run = console(*RUN, "--paused", "--step", 0.0005)
    state = watch_to_the_end(run)
    assert (state["state"], state["step"]) == ("completed", 60_000)
    assert state["buckets"] <= 2048
    assert run.process.wait(60) == 0
    extremes = np.concatenate([floats(state["closed"]), floats(state["open"])])
    extremes = extremes.reshape(-1, len(state["scene"]["tracks"]), 4, 3)
    response = seam.read_run(tmp_path / "out").response
    for track, point in enumerate(["left", "right"]):
        for side, column in [(1, "displacement_m"), (2, "acceleration_m_s2")]:
            every_step = response[f"{point}_ux_{column}"].astype("f4")
            assert extremes[:, track, 2 * side - 2, side].min() == every_step.min()
            assert extremes[:, track, 2 * side - 1, side].max() == every_step.max()


def test_a_resumed_run_shows_its_whole_history(paused, console):
    for _ in range(5):
        paused.act("step")
    wait_for(lambda: paused.state()["step"] == 4)
    paused.act("stop")
    assert paused.process.wait(60) == 1
    resumed = console("resume", "out", "--paused")
    wait_for(lambda: resumed.state().get("step") == 4)
    state = watch_to_the_end(resumed)
    assert (state["state"], state["step"], floats(state["closed"])[0]) == ("completed", 6000, 0)


@pytest.mark.parametrize("ending", ["kill", "terminate"])
def test_a_node_that_ends_during_a_pause_raises_the_alarm(console, launch, ending):
    node = launch(PROGRAM, "serve", EXAMPLES / "two-column/left_column.toml", "--listen", ANY_PORT)
    run = console(*RUN, "--paused", "--node", f"left_column={node.stdout.readline().strip()}")
    run.wait_until("paused")
    for step in range(3):
        run.act("step")
        wait_for(lambda: run.state()["step"] == step)
    assert run.state()["state"] == "paused"
    getattr(node, ending)()
    assert "during the pause" in str(run.wait_until("link lost"))


def test_a_silence_during_a_pause_raises_the_alarm_and_changes_no_result(console, launch, tmp_path):
    node = launch(PROGRAM, "serve", EXAMPLES / "two-column/left_column.toml", "--listen", ANY_PORT)
    remote = ["--duration", 1, "--node", f"left_column={node.stdout.readline().strip()}"]
    run = console("run", EXAMPLES / "two-column", *remote, "--paused", "--out", "paused")
    run.wait_until("paused")
    run.act("step")
    wait_for(lambda: run.state()["step"] == 0)
    for goes_on in (False, True):
        node.send_signal(signal.SIGSTOP)
        assert "fallen silent" in str(run.wait_until("link lost"))
        if goes_on:
            run.act("resume")
        node.send_signal(signal.SIGCONT)
        if not goes_on:
            run.wait_until("paused")
    assert run.process.wait(60) == 0
    run_seam("run", EXAMPLES / "two-column", *remote, "--out", tmp_path / "plain")
    tables = [(tmp_path / name / "response.csv").read_text() for name in ("paused", "plain")]
    assert tables[0] == tables[1]


def test_a_rig_that_holds_during_a_pause_raises_the_alarm(console, tmp_path):
    (tmp_path / "rig.toml").write_text(f"""
        kind = "laboratory"
        controller = {{ protocol = "simulated", rate = 200 }}
        setup = {{ kind = "one-actuator" }}
        specimen = {{ model = "{EXAMPLES}/two-column/left_column.toml" }}
        actuator = [{{ name = "ram", stroke = 0.1, force = 2e5, speed = 0.5 }}]""")
    lab = console("serve", "rig.toml", "--listen", ANY_PORT)
    address = lab.process.stdout.readline().strip()
    run = console(*RUN, "--paused", "--node", f"left_column={address}")
    run.wait_until("paused")
    assert lab.act("arm").status == 200
    lab.act("hold")
    assert "left_column is holding" in str(run.wait_until("holding"))
    lab.act("release")
    run.wait_until("paused")


def test_a_real_time_run_cannot_pause(console, oscillator):
    file = oscillator(f'file = "{EXAMPLES}/two-column/left_column.toml"')
    paced = "duration = 600\nreal_time = true\nmax_missed = 1"
    file.write_text(file.read_text().replace("duration = 1", paced).replace("pga = 30", "pga = 1"))
    run = console("run", file, "--embedded")
    wait_for(lambda: run.state().get("step", 0) > 2)
    assert run.state()["actions"] == ["stop"]
    assert "cannot pause" in run.act("pause").text
