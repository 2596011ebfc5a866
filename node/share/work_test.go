package share_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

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
}

func (w *world) runner(folder string) runner {
	dir := filepath.Dir(w.write(folder+"/serve.js", `require('http').createServer((_, response) => response.end('served')).listen(0, '127.0.0.1')`))
	server := exec.CommandContext(w.t.Context(), "node", "serve.js")
	server.Dir = dir
	if err := server.Start(); err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { _ = server.Wait() })
	r := runner{Session: w.NewSession(object{"dir": dir})}
	r.Call("POST", r.Path+"/loop", object{"task": agenttest.Prompt("Work", agenttest.Step{Text: "Done."}), "check": "touch checking; sleep 300"}, nil)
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
		perchtest.Await(t, "the loop to end", func() bool { return len(r.State().Spec.Rules) == 0 })
		if l := r.loop(); l.Reason != loop.ByFailure || !strings.Contains(l.Detail, "a guest can edit") || r.previews().Blocked == nil {
			t.Errorf("%+v, %+v", l, r.previews())
		}
		wantCode(t, r.Do("POST", r.Path+"/loop", object{"task": "Again", "check": "true"}), "busy", "a guest can edit", "revoke")
	}

	w.share(own.Session, share.NewShare{Tier: share.TierAsk})
	wantOn(own)
	w.share(own.Session, share.NewShare{Tier: share.TierWork, Replace: true})
	wantOff(own)
	wantOn(neighbour)

	// A fresh conversation is another session on the same files.
	fresh := w.NewSession(object{"dir": filepath.Dir(w.write("blog/src/index.js", ""))})
	w.share(fresh, share.NewShare{Tier: share.TierWork})
	wantOff(neighbour)

	w.Call("DELETE", sharePath(fresh), nil, nil)
	if state := neighbour.previews().Servers[0].State; state != preview.Found {
		t.Errorf("after the link, the server is %s", state)
	}
	neighbour.Call("PUT", neighbour.Path+"/previews/"+neighbour.port, object{"state": "published"}, nil)
	perchtest.Await(t, "the preview", func() bool { return open(neighbour) })
}
