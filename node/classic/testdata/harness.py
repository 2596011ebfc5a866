"""What the scenarios share. The Go test sends its settings as the first line of stdin."""

import json
import os
import sys
import tempfile

from wire import Server

settings = json.loads(sys.stdin.readline())
server = Server(settings["url"], settings["proxy"], settings["roots"])
STORED = {"input", "output", "tool_use", "approval_request", "approval_response", "question", "question_response", "error"}


def machine(*words):
    """Has the Go test do or see something on the server's machine, and returns its answer."""
    print("!", json.dumps(words), flush=True)
    return json.loads(sys.stdin.readline())


def same(got, want):
    assert got == want, f"\n got {got!r:.3000}\nwant {want!r:.3000}"


def raised(kind, action):
    try:
        action()
    except kind as e:
        return e.args[0]
    raise AssertionError(f"no {kind.__name__}")


def script(words, *steps):
    """A prompt that tells the scripted model what to reply."""
    return f"{words} @@{json.dumps(steps)}"


def shape(frames):
    return [f["status"] if f["type"] == "status" else f["type"] for f in frames]


def stored(frames):
    return [f for f in frames if f["type"] in STORED]


def said(frames):
    return "".join(f["text"] for f in frames if f["type"] == "output")


class Session:
    """A new session in a new folder, and a socket on it."""

    def __init__(self, **fields):
        self.dir = tempfile.mkdtemp(dir=settings["folder"])
        status, self.created = server.call("POST", "/sessions", {"name": "Test", "working_dir": self.dir, **fields})
        same(status, 201)
        self.id, self.path = self.created["id"], "/sessions/" + self.created["id"]
        self.socket = server.open(self.id)
        same((self.socket.replay, self.socket.status), ([], "idle"))

    def listed(self):
        return next(s for s in server.call("GET", "/sessions")[1] if s["id"] == self.id)

    def say(self, words, *steps):
        self.socket.send({"type": "input", "text": script(words, *steps)})

    def answer(self, request, **fields):
        self.socket.send({"type": "approval_response", "request_id": request["request_id"], **fields})

    def refusal(self, message):
        """Sends a message that must be refused, and returns the words."""
        self.socket.send(message)
        frame = self.socket.next()
        same(sorted(frame), ["message", "type"])
        same(frame["type"], "error")
        return frame["message"]

    def content(self, name):
        path = os.path.join(self.dir, name)
        if os.path.exists(path):
            with open(path) as file:
                return file.read()
