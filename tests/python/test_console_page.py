"""The console's page, in Chromium."""

import json
import signal
import time

import pytest
from conftest import ANY_PORT, EXAMPLES, PROGRAM, wait_for
from nodes import Spring

pytest_plugins = ["browser", "consoles"]

RUN = ["run", EXAMPLES / "two-column", "--out", "out"]
MARKUP = "<img src=x onerror=\"document.title='run'\"></script><b id='bold'>&amp;"


def text(page, selector):
    """In one step, since the page replaces its elements as it goes."""
    return page.driver.execute_script(
        "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent).join('\\n')",
        selector)


def see(page, selector, words):
    page.wait(lambda: words in text(page, selector))


def press(page, label, confirm=False):
    page.wait(lambda: any(
        button.text == label and button.is_enabled() for button in page.all("#actions button")))
    page.click(label, page.all("#actions")[0])
    if confirm:
        page.all("#confirm")[0].click()


def plotted(page, title):
    """The points of a plot's first line, once it has been drawn in full."""
    script = """
        const canvas = document.querySelector(`canvas[aria-label^="${arguments[0]}"]`);
        return canvas && Chart.getChart(canvas).data.datasets[0].data;"""
    return page.driver.execute_script(script, title) or []


def test_a_run_is_stepped_resumed_and_seen_to_its_end(page, console, tmp_path):
    run = console(*RUN, "--paused")
    page.open(run.link)
    see(page, "#state", "paused")
    for step in range(3):
        press(page, "Step")
        see(page, "#readings", f"Step{step} / 6,000")
    see(page, "#node-list", "left_column.toml")
    see(page, "#node-list", "round trip")
    press(page, "Resume")
    see(page, "#state", "completed")
    assert run.process.wait(60) == 0
    see(page, "#readings", "6,000 / 6,000")
    see(page, "#fact-list", "Energy error")
    see(page, "#magnification", "motion ×")
    see(page, "#messages", "The console at 127.0.0.1: resume")
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    peak = abs(summary["peaks"]["left_ux_displacement_m"]["value"])
    # The page has single precision.
    page.wait(lambda: max((abs(point["y"]) for point in plotted(page, "Displacement")), default=0)
              == pytest.approx(peak, rel=1e-6))
    assert not any(button.is_enabled() for button in page.all("#actions button"))
    assert page.errors() == []


def test_a_paused_run_survives_a_reload_and_stops_only_when_confirmed(
        page, console, serve, oscillator):
    class Slow(Spring):
        def respond(self, trial):
            time.sleep(0.005)
            return super().respond(trial)

    run = console("run", oscillator(f'address = "{serve(Slow)}"'), "--duration", 600, "--pga", 1)
    page.open(run.link)
    page.wait(lambda: len(plotted(page, "Displacement")) > 5)
    page.wait(lambda: text(page, "#readings").endswith((" s", " min")))
    see(page, "#node-list", "connected")
    press(page, "Pause")
    run.wait_until("paused")
    run.printed("info: Paused before")
    end = pytest.approx(run.state()["step"] * 0.01)
    page.wait(lambda: plotted(page, "Displacement")[-1]["x"] == end)
    before = plotted(page, "Displacement")
    page.driver.refresh()
    page.wait(lambda: plotted(page, "Displacement") == before)

    press(page, "Stop")
    page.click("Cancel")
    assert run.state()["state"] == "paused"
    press(page, "Stop", confirm=True)
    see(page, "#notices", "seam resume")
    assert (run.process.wait(60), text(page, "#state")) == (1, "stopped")


def test_the_watching_link_has_no_buttons_and_tells_when_the_program_is_lost(page, console):
    run = console(*RUN, "--paused", "--embedded")
    page.open(run.watching_link)
    see(page, "#state", "paused")
    assert text(page, "#actions") == "Watching only"
    run.process.send_signal(signal.SIGSTOP)
    see(page, "#alarms", "This page has lost the program")
    run.process.send_signal(signal.SIGCONT)
    see(page, "#state", "paused")
    assert text(page, "#alarms") == ""
    run.process.kill()
    see(page, "#state", "no contact")


def test_a_laboratory_is_armed_trips_and_is_released(page, console, tmp_path):
    (tmp_path / "rig.toml").write_text(f"""
        kind = "laboratory"
        units = {{ length = "mm", force = "kN" }}
        controller = {{ protocol = "simulated", rate = 200 }}
        setup = {{ kind = "one-actuator" }}
        specimen = {{ model = "{EXAMPLES}/two-column/left_column.toml" }}
        actuator = [{{ name = "ram", stroke = 15, force = 20, speed = 500 }}]""")
    lab = console("serve", "rig.toml", "--listen", ANY_PORT)
    address = lab.process.stdout.readline().strip()
    run = console(*RUN, "--duration", 8, "--node", f"left_column={address}")
    page.open(lab.link)
    see(page, "#notices", "A run is waiting")
    press(page, "Arm", confirm=True)
    see(page, "#alarms", "stroke")
    assert page.driver.title.startswith("⚠ HOLDING")
    see(page, ".meter.alarm", "stroke of ram")
    page.wait(lambda: len(plotted(page, "Loop of ram")) > 10)

    page.open(run.watching_link)
    see(page, "#alarms", "left_column is holding")
    see(page, "#alarms", "stroke")
    see(page, "#meters", "stroke of ram")
    see(page, "#fact-list", "tracking error")

    page.open(lab.link)
    see(page, "#state", "holding")
    page.all("#limit-least")[0].send_keys("-0.15")
    page.all("#limit-most")[0].send_keys("0.15\n")
    page.all("#confirm")[0].click()
    see(page, "#fact-list", "0.15")
    press(page, "Release", confirm=True)
    assert run.process.wait(120) == 0
    see(page, "#state", "disarmed")
    lab.process.terminate()
    see(page, "#notices", "The node has stopped")
    events = next(tmp_path.rglob("events.log")).read_text()
    for action in ["arm", "limit ram stroke -0.15 0.15", "release"]:
        assert f"The console at 127.0.0.1: {action}" in events


def test_a_cut_node_raises_an_alarm_that_says_what_to_do(page, console, launch):
    node = launch(PROGRAM, "serve", EXAMPLES / "two-column/left_column.toml", "--listen", ANY_PORT)
    address = node.stdout.readline().strip()
    run = console(*RUN, "--paused", "--node", f"left_column={address}", "--reconnect", 600)
    page.open(run.link)
    press(page, "Step")
    see(page, "#readings", "Step0")
    node.kill()
    press(page, "Resume")
    see(page, "#alarms", "The link to left_column is lost")
    see(page, "#alarms", f"Check the node and the network at {address}")
    page.driver.execute_script("scrollTo(0, 10000)")
    assert page.driver.execute_script(
        "return document.querySelector('#alarms').getBoundingClientRect().top") > 0
    press(page, "Stop", confirm=True)
    see(page, "#state", "stopped")


def test_names_and_messages_are_only_ever_text(page, console, serve, oscillator):
    class Hostile(Spring):
        def respond(self, trial):
            if trial.time > 0.1:
                raise ValueError(MARKUP)
            return super().respond(trial)

    Hostile.__name__ = MARKUP  # Which becomes its kind.
    file = oscillator(f'address = "{serve(Hostile)}"')
    file.write_text(f"title = {json.dumps(MARKUP)}\n{file.read_text()}")
    run = console("run", file, "--paused", "--out", "<i>out")
    page.open(run.link)
    press(page, "Resume")
    see(page, "#state", "failed")
    for selector in ["#title", "#node-list", "#alarms", "#messages"]:
        assert MARKUP in text(page, selector)
    assert text(page, "#subtitle") == "<i>out"
    assert page.all("img, #bold, i") == []
    assert page.errors() == []


def test_an_iteration_shows_each_pass_on_a_phone(page, console, tmp_path):
    page.resize(375)
    run = console("iterate", *RUN[1:], "--embedded", "--paused", "--duration", 6)
    page.open(run.link)
    press(page, "Step")
    see(page, "#readings", "Passes1")
    press(page, "Resume")
    see(page, "#state", "completed")
    residuals = json.loads((tmp_path / "out/summary.json").read_text())["residuals"]
    page.wait(lambda: [point["y"] for point in plotted(page, "Residual")] == residuals)
    assert page.driver.execute_script("return document.documentElement.scrollWidth") <= 375
    assert page.errors() == []


def test_of_many_loops_those_in_view_are_fetched_and_all_by_the_end(
        page, console, oscillator, tmp_path):
    for i in range(40):
        (tmp_path / f"{i}.toml").write_text(f'kind = "spring"\nstiffness = {1000 * (i + 1)}')
    file = oscillator(*(f'file = "{i}.toml"' for i in range(40)))
    run = console("run", file, "--embedded", "--paused")

    def scroll_to_loop(index):
        """Checks that it is the line of its own spring, and returns its number of points."""
        page.driver.execute_script(
            f"document.querySelectorAll('#loops .slot')[{index}].scrollIntoView(false)")
        points = page.wait(lambda: len(drawn := plotted(page, f"s{index},")) > 10 and drawn)
        for point in points:
            assert point["y"] == pytest.approx(1000 * (index + 1) * point["x"], rel=1e-6)
        return len(points)

    for _ in range(20):
        run.act("step")
    wait_for(lambda: run.state().get("step") == 19)
    page.open(run.link)
    see(page, "#state", "paused")
    assert scroll_to_loop(39) == 21  # The last step comes twice: as a peak, and as the latest.
    press(page, "Resume")
    assert run.process.wait(60) == 0
    assert scroll_to_loop(20) == 102
