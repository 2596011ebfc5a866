package main

import (
	"context"
	"reflect"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/node"
	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
	"perch/node/update"
	"perch/store"
)

func TestUpdateKeepsTurnsAndABrokenOneRollsBack(t *testing.T) {
	t.Parallel()
	releases, w := serveRelease(t, firstRelease), newWorld(t)
	w.withStandInSystemd()
	w.run(releases.line("TS_AUTHKEY="+authKey, w.agentFlags))
	w.run("~/.local/bin/perch update", "v1.0.0 is the latest")

	asking, approve := w.openAsk()
	talking := w.phone.NewSession(nil)
	talking.Send(agenttest.Prompt("Talk.", agenttest.Step{Text: "Before, ", Gate: "update", More: "and after."}))
	perchtest.Await(t, "the reply to begin", func() bool { return w.model.Reached("update") })
	events := asking.Events()

	releases.publish(brokenRelease)
	w.run("~/.local/bin/perch update --check", "v1.1.0 is available")
	out, err := w.try("~/.local/bin/perch update")
	if err == nil {
		t.Fatalf("a broken update succeeded:\n%s", out)
	}
	wantPhrases(t, out, "The update to v1.1.0 was rolled back", "no such table")
	if out, err = w.try(releases.line("", "")); err == nil {
		t.Fatalf("a broken upgrade succeeded:\n%s", out)
	}
	wantPhrases(t, out, "v1.1.0 did not start", "no such table")
	w.run("~/.local/bin/perch version && test \"$(ls -A ~/.local/bin)\" = perch", "v1.0.0")
	local := w.local(".perch")
	if schema, err := store.Schema(context.Background(), w.path(".perch/perch.db")); schema != store.SchemaVersion() {
		t.Fatalf("the schema is %d (%v), want %d", schema, err, store.SchemaVersion())
	}
	w.awaitPhone()
	if after := asking.Events(); !reflect.DeepEqual(after, events) {
		t.Fatalf("the log had %d events, and now has %d or other ones", len(events), len(after))
	}

	releases.publish(secondRelease)
	releases.corrupt.Store(true)
	w.refuse("~/.local/bin/perch update", "does not match its signed checksum")
	releases.corrupt.Store(false)

	// With control away the new binary cannot become healthy, so the test can look at it meanwhile.
	server, err := node.Process(w.path(".perch"))
	check(t, err)
	w.lab.Set(nodetest.Policy{ControlDown: true})
	w.phone.Call("POST", "/api/v1/update", nil, nil)
	perchtest.Await(t, "the trial", func() bool { return local.Do("GET", "/healthz", nil).Status == 503 })
	if r := local.Do("POST", asking.Path+"/stop", nil); r.Code() != agents.CodeUnavailable {
		t.Fatalf("on trial, a command got %d %s", r.Status, r.Body)
	}
	w.run("~/.local/bin/perch version", "v1.0.0")
	w.model.Release("update")
	w.lab.Set(nodetest.Policy{})

	var status update.UpdateStatus
	w.local(".perch").Call("GET", "/api/v1/update", nil, &status)
	if status.Version != "v1.2.0" || status.UpdatedFrom != "v1.0.0" || status.Problem != nil {
		t.Fatalf("after the update: %+v, %v", status, status.Problem)
	}
	if now, err := node.Process(w.path(".perch")); err != nil || now.Pid != server.Pid {
		t.Fatalf("the service manager's process was %d and is %v (%v)", server.Pid, now, err)
	}
	approve()
	if state := talking.AwaitRest(); state.Turn.Outcome != agents.OutcomeCompleted ||
		talking.Said() != "Before, and after." {
		t.Fatalf("the running turn ended as %+v, having said %q", state.Turn, talking.Said())
	}

	releases.publish(firstRelease)
	w.refuse("~/.local/bin/perch update", "never downgrades")
}

func TestVersionThatKeepsCrashingIsTakenBack(t *testing.T) {
	t.Parallel()
	h, releases := newHost(t), serveRelease(t, firstRelease)
	installed := h.run(releases.line("", "--local-port 0"))
	h.refuse("~/.local/bin/perch update", "no release address", "make install")
	releases.publish(secondRelease)
	h.run("PERCH_RELEASE_URL="+releases.URL+" ~/.local/bin/perch update", "Updated from v1.0.0 to v1.2.0")
	for range 3 {
		h.startPrinted(installed)
		wantPhrases(t, h.local(".perch").Do("GET", "/api/v1/update", nil).Body, `"version":"v1.2.0"`)
		server, err := node.Process(h.path(".perch"))
		check(t, err)
		check(t, server.Kill())
		perchtest.Await(t, "its end", func() bool { _, _, err := node.Find(h.path(".perch")); return err != nil })
	}
	h.startPrinted(installed)
	wantPhrases(t, h.local(".perch").Do("GET", "/api/v1/update", nil).Body, `"version":"v1.0.0"`,
		"v1.2.0 was rolled back")
}
