"""The installed Firefox, driven over WebDriver BiDi. Playwright needs its own build of it."""

import contextlib
import itertools
import json
import os
import shutil
import tempfile
from pathlib import Path

import websocket

from tests.browser.lab import PATIENCE_MS, free_port, serving

_NO_NETWORK = {"network.dns.disabled": True, "network.connectivity-service.enabled": False}


def find_firefox():
    return shutil.which("firefox-esr") or shutil.which("firefox")


@contextlib.contextmanager
def firefox():
    port = free_port()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        settings = (f"user_pref({json.dumps(setting)[1:-1]});\n" for setting in _NO_NETWORK.items())
        Path(profile, "user.js").write_text("".join(settings))
        command = [find_firefox(), "--headless", "--no-remote", "--profile", profile]
        command += ["--remote-debugging-port", str(port)]
        with serving(command, port, os.environ | {"HOME": profile}):
            address = f"ws://127.0.0.1:{port}/session"
            socket = websocket.create_connection(address, PATIENCE_MS / 1000, suppress_origin=True)
            with contextlib.closing(socket):
                yield Tab(socket)


class Tab:
    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count()
        self._ask("session.new", capabilities={})
        self._context = self._ask("browsingContext.create", type="tab")["context"]

    def _ask(self, method, **params):
        asked = next(self._ids)
        self._socket.send(json.dumps({"id": asked, "method": method, "params": params}))
        while (reply := json.loads(self._socket.recv())).get("id") != asked:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]

    def goto(self, url):
        self._ask("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, expression):
        """The value of a JavaScript expression or promise, through JSON."""
        source = f"(async () => JSON.stringify(await ({expression})))()"
        target = {"context": self._context}
        reply = self._ask("script.evaluate", expression=source, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"].get("value", "null"))

    def drag(self, start, end):
        to_start, to_end = (
            {"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in (start, end)
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        mouse = {"type": "pointer", "id": "mouse", "actions": [to_start, down, to_end, up]}
        self._ask("input.performActions", context=self._context, actions=[mouse])
