"""The protocol's routes, errors and frames, with Claude Code."""

import os
import re
import uuid

from harness import Session, machine, raised, said, same, script, server, settings, shape, stored
from wire import Closed, Refused, Server

NOBODY = str(uuid.uuid4())


def faults(method, path, body):
    status, answer = server.call(method, path, body)
    same(status, 422)
    for fault in answer["detail"]:
        same(sorted(fault), ["input", "loc", "msg", "type"])
    return [(fault["type"], fault["loc"][-1]) for fault in answer["detail"]]


def creating():
    same(server.call("GET", "/sessions"), (200, []))
    typed = settings["folder"] + "//new/project/"
    status, made = server.call("POST", "/sessions", {"name": " Zoë ", "working_dir": f" {typed} ", "unknown": 1})
    same((status, made), (201, {
        "id": made["id"], "name": "Zoë", "working_dir": typed, "agent": "claude-code", "agent_session_id": None, "status": "idle",
        "created_at": made["created_at"], "last_active_at": made["created_at"], "auto_approve_write": False, "auto_approve_command": False}))
    assert uuid.UUID(made["id"]).version == 4 and re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", made["created_at"]), made
    assert os.path.isdir(typed)
    second = Session(name="é" * 120).created
    same(server.call("GET", "/sessions"), (200, [second, made]))
    same(server.call("GET", "/api/v1/sessions/" + made["id"])[1]["title"], "Zoë")

    for body, detail in [
        ({"name": " ", "working_dir": " ", "agent": "Claude-Code"}, "Unknown agent"),
        ({"name": " ", "working_dir": " "}, "name cannot be empty"),
        ({"name": "a", "working_dir": " "}, "working_dir cannot be empty"),
        ({"name": "a", "working_dir": "~/x"}, "working_dir must be absolute"),
    ]:
        same(server.call("POST", "/sessions", body), (400, {"detail": detail}))
    status, answer = server.call("POST", "/sessions", {"name": "a", "working_dir": os.path.abspath(__file__) + "/below"})
    assert status == 400 and answer["detail"].startswith("Could not create working directory: "), answer
    for body, want in [
        ({}, [("missing", "name"), ("missing", "working_dir")]),
        ({"name": "", "working_dir": 3}, [("string_too_short", "name"), ("string_type", "working_dir")]),
        ({"name": "a" * 120 + " ", "working_dir": typed}, [("string_too_long", "name")]),
        ([], [("model_attributes_type", "body")]),
        (None, [("missing", "body")]),
        (b"{oops", [("json_invalid", 1)]),
    ]:
        same(faults("POST", "/sessions", body), want)


def missing_sessions():
    path = "/sessions/" + NOBODY
    for method, route, body in [("PATCH", "", {}), ("DELETE", "", None), ("POST", "/stop", None), ("POST", "/turn", {"prompt": "a"})]:
        same(server.call(method, path + route, body), (404, {"detail": "Session not found"}))
    same(faults("POST", path + "/turn", {"prompt": ""}), [("string_too_short", "prompt")])
    same(faults("PATCH", path, {"name": " ", "auto_approve_write": "maybe"}), [("value_error", "name"), ("bool_parsing", "auto_approve_write")])
    same(server.call("GET", path)[0], 405)
    same(raised(Refused, lambda: server.open(NOBODY)), 403)


def doors():
    s, stranger = Session(), Server(settings["url"], settings["stranger"], settings["roots"])
    for method, path in [("GET", "/sessions"), ("POST", "/sessions"), ("PATCH", s.path), ("DELETE", s.path),
                         ("POST", s.path + "/turn"), ("POST", s.path + "/stop")]:
        same(stranger.call(method, path, {})[0], 403)
        same(server.call(method, path, {}, {"Origin": "https://example.com"})[0], 403)
    same(raised(Refused, lambda: stranger.open(s.id)), 403)
    same(raised(Refused, lambda: server.open(s.id, origin="https://example.com")), 403)


def changing():
    s = Session()
    for nothing in [{}, {"name": None, "auto_approve_write": None}]:
        same(server.call("PATCH", s.path, nothing), (200, s.created))
    for _ in range(2):
        same(server.call("PATCH", s.path, {"name": " New ", "auto_approve_command": True}),
             (200, {**s.created, "name": "New", "auto_approve_command": True}))
        same(s.socket.until("settings"), [{"type": "renamed", "name": "New"},
                                          {"type": "settings", "auto_approve_write": False, "auto_approve_command": True}])
    same(server.call("POST", s.path + "/stop"), (200, {"status": "idle"}))
    same(s.socket.next(), {"type": "status", "status": "idle"})
    for message, words in [
        ({"type": "input", "text": " \n"}, "Prompt cannot be empty"),
        ({"type": "dance"}, "Unsupported WebSocket message"),
        (b"not JSON", "Unsupported WebSocket message"),
        ({"type": "approval_response", "request_id": "x", "behavior": "maybe"}, "Approval behavior must be 'allow' or 'deny'"),
        ({"type": "approval_response", "request_id": "x", "behavior": "allow"}, "Unknown approval request: x"),
        ({"type": "question_response", "request_id": "x", "answers": {}}, "Unknown question request: x"),
    ]:
        same(s.refusal(message), words)
    same(server.call("POST", s.path + "/turn", {"prompt": "a" * (2**20 + 1)})[0], 413)
    same(server.open(s.id).replay, [])
    same(server.call("POST", s.path + "/turn", {"prompt": "  "})[0], 202)
    same(shape(s.socket.until_idle()), ["error", "idle"])
    same(server.call("DELETE", s.path), (200, {"status": "deleted"}))
    same(raised(Closed, s.socket.next), 1000)


def a_first_turn_that_is_stopped(s):
    s.say("The word is quince.", {"text": "Half", "run": "touch never"})
    request = s.socket.until("approval_request")[-1]
    same((request["tool"], request["options"]), ("Bash", [{"id": "allow", "name": "Allow", "kind": "allow_once"},
                                                          {"id": "deny", "name": "Deny", "kind": "reject_once"}]))
    same(s.refusal({"type": "input", "text": "More"}), "Session is already running")
    same(s.refusal({"type": "approval_response", "request_id": request["request_id"], "option_id": "x"}), "Unknown approval option: x")
    server.call("POST", s.path + "/stop")
    s.socket.until_idle()
    assert s.listed()["agent_session_id"]


def auto_approval_and_long_text(s):
    server.call("PATCH", s.path, {"auto_approve_write": True})
    s.socket.until("settings")
    watcher, content = server.open(s.id), "line\n" * 5000
    steps = [{"write": s.dir + "/long", "content": content}, {"text": "ü" * 40000}]
    s.say("Write", *steps)
    frames = s.socket.until_idle()
    same(shape(frames), ["input", "running", "tool_use", "approval_request", "approval_response", "running", "output", "done", "idle"])
    same(frames[0]["text"], script("Write", *steps))
    same(frames[2], {"type": "tool_use", "tool": "Write", "input": {"file_path": s.dir + "/long", "content": content}})
    same((frames[3]["category"], frames[3]["auto_approved"], frames[3]["input"]), ("write", True, frames[2]["input"]))
    same(frames[4], {"type": "approval_response", "request_id": frames[3]["request_id"], "behavior": "allow", "auto": True})
    same((said(frames), s.content("long")), ("ü" * 40000, content))
    same(watcher.until_idle(), frames)


def questions(s):
    s.say("Ask", {"ask": [{"text": "Tea?", "header": "Drink", "choices": ["Green: light", "Black: strong"]},
                          {"text": "With?", "choices": ["Milk", "Sugar"], "multiple": True}]}, {"text": "{{result}}"})
    frames = s.socket.until("question")
    same(shape(frames), ["input", "running", "awaiting_approval", "question"])
    same(frames[-1]["questions"][0], {"question": "Tea?", "header": "Drink", "multiSelect": False, "options": [
        {"label": "Green", "description": "light"}, {"label": "Black", "description": "strong"}]})
    reply = {"type": "question_response", "request_id": frames[-1]["request_id"]}
    for answers, start in [([], "answers must be an object keyed by question text"), ({"Coffee?": "No"}, "Unknown question:"),
                           ({"Tea?": "Mint"}, "Unknown option"), ({"With?": "Milk"}, "multiSelect question")]:
        assert s.refusal({**reply, "answers": answers}).startswith(start)
    reply["answers"] = {"Tea?": "Black", "With?": ["Milk", "Sugar"]}
    s.socket.send(reply)
    frames = s.socket.until_idle()
    same(frames[:2], [reply, {"type": "status", "status": "running"}])
    assert "Black" in said(frames) and "Sugar" in said(frames), frames


def prompts_queued_in_the_app(s):
    for text in [script("First", {"gate": "queue", "more": "One."}), script("Second", {"text": "Two."})]:
        server.call("POST", f"/api/v1{s.path}/prompts", {"text": text})
    machine("release", "queue")
    frames = s.socket.until_idle()
    same(shape(frames), ["input", "running", "output", "done", "input", "output", "done", "idle"])
    same(server.open(s.id).replay[-4:], stored(frames))


def a_launch_that_fails():
    s = Session()
    os.rmdir(s.dir)
    for _ in range(2):
        same(server.call("POST", s.path + "/turn", {"prompt": "Seen to fail"})[0], 202)
        same(shape(s.socket.until_idle()), ["input", "running", "error", "idle"])
        same(s.listed()["status"], "idle")
    os.makedirs(s.dir + "/.claude")
    with open(s.dir + "/.claude/settings.json", "w") as file:
        file.write('{"permissions": {"allow": ["Bash"]}}')
    s.say("Now it works", {"text": "Started."})
    trust = s.socket.until("approval_request")[-1]
    same((trust["tool"], trust["category"]), ("TrustFolder", None))
    s.answer(trust, behavior="deny")
    same(said(s.socket.until_idle()), "Started.")
    assert not machine("model heard", "Seen to fail")


for check in [creating, missing_sessions, doors, changing, a_launch_that_fails]:
    print("==", check.__name__)
    check()
shared = Session()
for check in [a_first_turn_that_is_stopped, auto_approval_and_long_text, questions, prompts_queued_in_the_app]:
    print("==", check.__name__)
    check(shared)
