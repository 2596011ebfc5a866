package share_test

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/loop"
	"perch/node/nodetest"
	"perch/node/nodetest/perchtest"
	"perch/node/preview"
	"perch/node/share"
)

// runner is a session with both of the things that run a project's files: a preview and a loop's check.
type runner struct {
	perchtest.Session
	port string
	stop func()
}

const (
	serverScript  = `require('http').createServer((_, response) => response.end('served')).listen(process.argv[2], '127.0.0.1')`
	watcherScript = `require('fs').watch('.', () => {})`
)

// launch starts a script as its owner would in a terminal.
func (w *world) launch(path, script string, args ...string) (stop func()) {
	cmd := exec.Command("node", append([]string{filepath.Base(path)}, args...)...)
	cmd.Dir = filepath.Dir(w.write(path, script))
	if err := cmd.Start(); err != nil {
		w.t.Fatal(err)
	}
	stop = sync.OnceFunc(func() { _ = errors.Join(cmd.Process.Kill(), cmd.Wait()) })
	w.t.Cleanup(stop)
	return stop
}

func (w *world) runner(folder string) runner {
	dir, stop := filepath.Join(w.Home, folder), w.launch(folder+"/serve.js", serverScript, "0")
	r := runner{Session: w.NewSession(object{"dir": dir}), stop: stop}
	r.Call("POST", r.Path+"/loop", object{
		"task": agenttest.Prompt("Work", agenttest.Step{Text: "Done."}), "check": "touch checking; sleep 300",
	}, nil)
	perchtest.Await(w.t, "a server and a check", func() bool {
		_, err := os.Stat(filepath.Join(dir, "checking"))
		return err == nil && len(r.previews().Servers) == 1
	})
	r.port = strconv.Itoa(r.previews().Servers[0].Port)
	r.Call("PUT", r.Path+"/previews/"+r.port, object{"state": "published"}, nil)
	return r
}

func (r runner) previews() (list preview.SessionServers) {
	r.Call("GET", r.Path+"/previews", nil, &list)
	return list
}

func (r runner) loop() (l loop.Loop) {
	r.Call("GET", r.Path+"/loop", nil, &l)
	return l
}

func TestAWorkLinkSwitchesOffWhatRunsItsFiles(t *testing.T) {
	w := start(t)
	phone := w.lab.Join(t, "phone", nodetest.Machine{})
	own, neighbour := w.runner("shop"), w.runner("blog")
	open := func(r runner) bool {
		return phone.At(t, nodetest.URL(host)+":"+r.port).Do("GET", "/", nil).Status == http.StatusOK
	}
	wantOn := func(r runner) {
		t.Helper()
		perchtest.Await(t, "the preview", func() bool { return open(r) })
		if l := r.loop(); l.State != loop.Checking {
			t.Fatalf("the loop is %+v", l)
		}
	}
	wantOff := func(r runner) {
		t.Helper()
		if open(r) {
			t.Error("the preview is open")
		}
		wantCode(t, r.Do("PUT", r.Path+"/previews/"+r.port, object{"state": "published"}), "guest_can_edit")
		wantCode(t, r.Do("POST", r.Path+"/commands", object{"command": "true"}), "guest_can_edit")
		perchtest.Await(t, "the loop to end", func() bool { return len(r.State().Spec.Rules) == 0 })
		if l := r.loop(); l.Reason != loop.ByFailure || !strings.Contains(l.Detail, "a guest can edit") ||
			r.previews().Blocked == nil {
			t.Errorf("%+v, %+v", l, r.previews())
		}
		wantCode(t, r.Do("POST", r.Path+"/loop", object{"task": "Again", "check": "true"}), "busy",
			"a guest can edit", "revoke")
	}

	w.share(own.Session, share.NewShare{Tier: share.TierAsk})
	wantOn(own)
	// work makes a link while the server is stopped, and starts the server again.
	work := func(s perchtest.Session, r runner, folder string) {
		request := share.NewShare{Tier: share.TierWork, Replace: true}
		wantCode(t, w.Do("POST", sharePath(s), request), "programs_running", "serve (process")
		wantOn(r)
		r.stop()
		w.share(s, request)
		w.launch(folder+"/serve.js", serverScript, r.port)
		perchtest.Await(t, "the server", func() bool { return r.previews().Blocked != nil })
	}
	work(own.Session, own, "shop")
	wantOff(own)
	wantOn(neighbour)

	// A fresh conversation is another session on the same files.
	fresh := w.NewSession(object{"dir": filepath.Dir(w.write("blog/src/index.js", ""))})
	work(fresh, neighbour, "blog")
	wantOff(neighbour)

	w.Call("DELETE", sharePath(fresh), nil, nil)
	if state := neighbour.previews().Servers[0].State; state != preview.Found {
		t.Errorf("after the link, the server is %s", state)
	}
	neighbour.Call("PUT", neighbour.Path+"/previews/"+neighbour.port, object{"state": "published"}, nil)
	perchtest.Await(t, "the preview", func() bool { return open(neighbour) })
}

func TestAGuestEditsOnlyWhileNothingRuns(t *testing.T) {
	w := start(t)
	dir := w.project()
	s := w.NewSession(object{"dir": dir})
	s.Change(object{"auto_approve_commands": true})
	request := share.NewShare{Tier: share.TierWork}

	// A watcher has no port. Another session's agent leaves this one behind, in a folder of its own.
	w.write("project/watch.js", watcherScript)
	other := w.NewSession(object{"dir": dir})
	other.Change(object{"auto_approve_commands": true})
	leave := agenttest.Call{Run: "cp watch.js ../left.js; cd ..; nohup node left.js >/dev/null 2>&1 &"}
	other.Run(agenttest.Prompt("Watch", agenttest.Step{Call: leave}, agenttest.Step{Text: "Watching."}))
	var offer share.ShareOffer
	perchtest.Await(t, "the watcher", func() bool {
		w.Call("GET", sharePath(s), nil, &offer)
		return offer.NoEditing != nil && strings.Contains(offer.NoEditing.Detail, "left (process")
	})
	wantCode(t, w.Do("POST", sharePath(s), request), "programs_running", "left (process")
	w.Call("POST", "/api/v1/agents/stop", nil, nil)
	guest := w.pair(s, w.share(s, request))

	edit := func(gate string) share.GuestPrompt {
		call := agenttest.Call{Write: "guest.js", Content: "edited"}
		return prompt(agenttest.Prompt("Edit", agenttest.Step{Text: "Editing", Gate: gate, Call: call},
			agenttest.Step{Text: "Done."}))
	}
	stop := w.launch("project/watch.js", watcherScript)
	wantCode(t, guest.Do("POST", "/guest/prompts", edit("")), "busy", "background")
	stop()

	// One that starts during a guest's turn stops it, and holds the next.
	guest.Call("POST", "/guest/prompts", edit("never"), nil)
	perchtest.Await(t, "the guest's turn", func() bool { return w.model.Reached("never") })
	guest.Call("POST", "/guest/prompts", edit(""), nil)
	stop = w.launch("project/watch.js", watcherScript)
	held := s.Await("the pause", func(s agents.Session) bool { return len(s.Pauses) > 0 })
	if _, err := os.Stat(filepath.Join(dir, "guest.js")); err == nil || len(held.Queue) != 1 ||
		held.Turn.Outcome != agents.OutcomeStopped {
		t.Fatalf("the guest went on: %+v", held)
	}
	stop()
	s.Call("POST", s.Path+"/resume", object{"action": "queue"}, nil)
	watch(guest).seen("Done.")

	// What a removed guest has sent goes with them.
	guest.Call("POST", "/guest/prompts", edit("removed"), nil)
	perchtest.Await(t, "the guest's turn", func() bool { return w.model.Reached("removed") })
	guest.Call("POST", "/guest/prompts", prompt("dropped"), nil)
	s.Send(agenttest.Prompt("Mine", agenttest.Step{Text: "The owner's reply."}))
	w.Call("GET", sharePath(s), nil, &offer)
	w.Call("DELETE", sharePath(s)+"/guests/"+offer.Share.Guests[0].Code, nil, nil)
	watch(guest).seen("The owner's reply.")
	if len(w.model.Requests("dropped")) > 0 {
		t.Error("a removed guest's prompt ran")
	}
}
