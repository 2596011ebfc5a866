"""What every agent must do through the classic API. The scenarios share one session, since agents are slow to start."""

from harness import Session, machine, said, same, script, server, settings, shape, stored

s = Session(agent=settings["agent"])


def ask_to_append(name):
    s.say(name, {"run": f"echo ran >> {name}"}, {"text": "Finished."})
    frames = s.socket.until("approval_request")
    same(shape(frames)[:2], ["input", "running"])
    same(shape(frames)[-2:], ["awaiting_approval", "approval_request"])
    request = frames[-1]
    same(sorted(request), ["category", "input", "options", "request_id", "tool", "type"])
    same(request["category"], "command")
    assert f"echo ran >> {name}" in request["input"]["command"], request
    assert {"allow_once", "reject_once"} <= {o["kind"] for o in request["options"]}, request
    return frames


def stream():
    prompt = script("The word is marmalade.", {"think": "Hidden.", "text": "One two three."})
    same(server.call("POST", s.path + "/turn", {"prompt": prompt}), (202, {"status": "running"}))
    frames = s.socket.until_idle()
    resume_id = s.listed()["agent_session_id"]
    assert resume_id
    same(frames, [{"type": "input", "text": prompt}, {"type": "status", "status": "running"},
                  {"type": "output", "text": "One two three."}, {"type": "done", "session_id": resume_id},
                  {"type": "status", "status": "idle"}])


def allow():
    asking = ask_to_append("allowed")
    request = asking[-1]
    same(s.listed()["status"], "awaiting_approval")
    same(server.call("POST", s.path + "/turn", {"prompt": "More"}), (409, {"detail": "Session is already running"}))
    same(s.content("allowed"), None)
    option = next(o["id"] for o in request["options"] if o["kind"] == "allow_once")
    s.answer(request, behavior="deny", option_id=option)
    frames = s.socket.until_idle()
    same(frames[0], {"type": "approval_response", "request_id": request["request_id"], "behavior": "allow", "option_id": option})
    same([kind for kind in shape(frames) if kind != "tool_use"], ["approval_response", "running", "output", "done", "idle"])
    same(shape(asking + frames).count("tool_use"), 1)
    same(s.content("allowed"), "ran\n")
    rows = stored(asking + frames)
    same(server.open(s.id).replay[-len(rows):], rows)


def deny_with_a_reason():
    request = ask_to_append("denied")[-1]
    s.answer(request, behavior="deny", message="Not on a Friday")
    frames = s.socket.until_idle()
    same(frames[0], {"type": "approval_response", "request_id": request["request_id"], "behavior": "deny", "message": "Not on a Friday"})
    same(shape(frames)[1], "running")
    same(shape(frames)[-2:], ["done", "idle"])
    assert machine("model heard", "Not on a Friday")
    same(s.content("denied"), None)


def stop_with_an_ask_open():
    request = ask_to_append("stopped")[-1]
    same(server.call("POST", s.path + "/stop"), (200, {"status": "idle"}))
    same(s.listed()["status"], "idle")
    assert not {"approval_response", "done", "error"} & set(shape(s.socket.until_idle()))
    late = {"type": "approval_response", "request_id": request["request_id"], "behavior": "allow"}
    same(s.refusal(late), "Unknown approval request: " + request["request_id"])
    same(s.content("stopped"), None)


def park_and_resume():
    machine("park", s.id)
    s.say("Which word was it?", {"text": "Resumed."})
    frames = s.socket.until_idle()
    same((shape(frames), said(frames)), (["input", "running", "output", "done", "idle"], "Resumed."))
    assert machine("model heard", "Which word was it?", "The word is marmalade.")


def kill_with_an_ask_open():
    request = ask_to_append("killed")[-1]
    before = server.open(s.id).replay
    machine("kill and start")
    s.socket = server.open(s.id)
    same((s.socket.replay, s.socket.status), (before, "awaiting_approval"))
    s.answer(request, behavior="allow")
    frames = s.socket.until_idle()
    same(frames[0], {"type": "approval_response", "request_id": request["request_id"], "behavior": "allow"})
    same((said(frames), s.content("killed")), ("Finished.", "ran\n"))


def model_error():
    s.say("Fail", {"status": 400, "error": "The scripted model refuses"})
    frames = s.socket.until_idle()
    same(shape(frames), ["input", "running", "error", "idle"])
    assert "The scripted model refuses" in frames[2]["message"], frames
    same(server.open(s.id).replay[-1], frames[2])
    s.say("Again", {"text": "Recovered."})
    same(said(s.socket.until_idle()), "Recovered.")


def signed_out():
    machine("sign out")
    s = Session(agent=settings["agent"])
    s.say("Anyone there?", {"text": "Signed in after all."})
    frames = s.socket.until_idle()
    same(shape(frames), ["input", "running", "error", "idle"])
    assert settings["signed_out"] in frames[2]["message"], frames


for scenario in [stream, allow, deny_with_a_reason, stop_with_an_ask_open, park_and_resume, kill_with_an_ask_open, model_error, signed_out]:
    print("==", scenario.__name__)
    scenario()
