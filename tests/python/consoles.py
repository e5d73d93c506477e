"""A seam with a console, as a script sees it. Use it with `pytest_plugins = ["consoles"]`.

It is imported directly too, hence PYTEST_DONT_REWRITE.
"""

import base64
import contextlib
import http.client
import itertools
import json
import ssl
import subprocess
from urllib.parse import quote, urlsplit

import numpy as np
import pytest
from conftest import PROGRAM, wait_for


def floats(packed):
    return np.frombuffer(base64.b64decode(packed), "<f4")


class Console:
    def __init__(self, process, errors):
        self.process = process
        self.errors = errors
        self.link = self.printed("Console: ")
        self.watching_link = self.printed("To watch only: ")
        self.token = self.link.split("=")[1]
        self.watching_token = self.watching_link.split("=")[1]
        self.port = urlsplit(self.link).port
        self.authority = None  # The file of the certificate to trust.

    def printed(self, opening):
        def find():
            is_running = self.process.poll() is None
            text = self.errors.read_text()
            lines = [line for line in text.split("\n")[:-1] if line.startswith(opening)]
            assert lines or is_running, text
            return lines

        return wait_for(find)[0][len(opening):]

    def connect(self):
        if not self.authority:
            return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        context = ssl.create_default_context(cafile=self.authority)
        context.check_hostname = False
        return http.client.HTTPSConnection("127.0.0.1", self.port, timeout=60, context=context)

    def ask(self, path, method="GET", token=None, **headers):
        """Returns the response, with its `text`. An empty `token` sends none."""
        if token != "":
            headers["Authorization"] = f"Bearer {token or self.token}"
        with contextlib.closing(self.connect()) as connection:
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            response.text = response.read().decode()
            return response

    def act(self, action, **options):
        return self.ask(f"/action?do={quote(action)}", "POST", **options)

    def state(self, query=""):
        return json.loads(self.ask(f"/state?{query}").text)

    def wait_until(self, word):
        return wait_for(lambda: (state := self.state())["state"] == word and state)


@pytest.fixture
def console(tmp_path):
    """Starts seam with a console and no terminal, in `tmp_path`."""
    numbers = itertools.count()
    with contextlib.ExitStack() as stack:

        def start(*arguments):
            errors = tmp_path / f"errors{next(numbers)}.txt"
            with errors.open("w") as file:
                process = stack.enter_context(subprocess.Popen(
                    [PROGRAM, *map(str, arguments), "--console"], cwd=tmp_path, text=True,
                    stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=file))
            stack.callback(process.kill)
            return Console(process, errors)

        yield start
