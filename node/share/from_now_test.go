package share_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
	"perch/node/share"
)

func TestALinkFromNowHidesWhatWasUnderWay(t *testing.T) {
	w := start(t)
	dir := w.project()
	w.write("project/job.sh", "echo early-output; touch begun; until test -e go; do sleep 0.1; done")
	s := w.NewSession(object{"dir": dir})
	s.Change(object{"auto_approve_commands": true})
	fromNow := share.NewShare{FromNow: true, Details: true, Replace: true}
	wantHidden := func(visitor perchtest.Client, seen, words string) {
		t.Helper()
		seen += visitor.Do("GET", "/guest/events", nil).Body + watch(visitor).seen("turn_ended")
		if strings.Contains(seen, words) {
			t.Errorf("the guest saw %q in %s", words, seen)
		}
	}

	whole := watch(w.share(s, share.NewShare{}))
	s.Send(agenttest.Prompt("Tell",
		agenttest.Step{
			Text: "early-words here", Gate: "reply", More: " and the rest.", Call: agenttest.Call{Run: "true"},
		},
		agenttest.Step{Text: "A later reply."}))
	whole.await("the start of the reply", func(p *page) bool { return strings.Contains(p.stream, "early-words") })
	visitor := w.share(s, fromNow)
	tab := watch(visitor)
	tab.await("the running turn", func(p *page) bool { return p.state.Running > 0 })
	w.model.Release("reply")
	wantHidden(visitor, tab.seen("A later reply."), "early-words")

	s.Send(agenttest.Prompt("Run", agenttest.Step{Call: agenttest.Call{Run: "sh job.sh"}},
		agenttest.Step{Text: "It ran."}))
	perchtest.Await(t, "the command", func() bool {
		_, err := os.Stat(filepath.Join(dir, "begun"))
		return err == nil
	})
	visitor = w.share(s, fromNow)
	w.write("project/go", "")
	wantHidden(visitor, watch(visitor).seen("It ran."), "early-output")
}

func TestALostLinkIsGivenAgain(t *testing.T) {
	w := start(t)
	s := w.NewSession(object{"dir": w.project()})
	wantCode(t, w.Do("POST", sharePath(s), object{"fromNow": true, "expires_in": 60}), "invalid",
		"fromNow", "expires_in")
	create := func(key string, request share.NewShare) (made share.Share) {
		w.With("Idempotency-Key", key).Call("POST", sharePath(s), request, &made)
		return made
	}
	first := create("first", share.NewShare{Replace: true})
	if again := create("first", share.NewShare{Replace: true}); again.URL != first.URL {
		t.Errorf("a repeat made %s after %s", again.URL, first.URL)
	}

	// The server dies with the link stored, and before the command's receipt is.
	w.Stop(syscall.SIGKILL)
	dropReceipts(t, w.Data)
	w.Start()
	var again share.Share
	perchtest.Await(t, "the tailnet", func() bool {
		return w.With("Idempotency-Key", "first").Do("POST", sharePath(s), share.NewShare{Replace: true}).Status == 201
	})
	again = create("first", share.NewShare{Replace: true})
	if again.URL != first.URL {
		t.Errorf("after a crash, a repeat made %s after %s", again.URL, first.URL)
	}
	visitor := w.open(again.URL)
	perchtest.Await(t, "the link", func() bool { return visitor.Do("GET", "/guest/events", nil).Status == 200 })
	files, _ := filepath.Glob(filepath.Join(w.Data, "perch.db*"))
	for _, file := range files {
		if data, _ := os.ReadFile(file); strings.Contains(string(data), visitor.Token) {
			t.Errorf("the token is in %s", file)
		}
	}

	w.Call("DELETE", sharePath(s), nil, nil)
	create("first", share.NewShare{Replace: true})
	if got := w.Do("GET", "/api/v1/shares", nil).Body; !strings.Contains(got, `"shares":[]`) {
		t.Errorf("a late repeat brought a link back: %s", got)
	}
}

func dropReceipts(t *testing.T, data string) {
	db, err := sql.Open("sqlite3", filepath.Join(data, "perch.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Exec(`DELETE FROM commands WHERE key LIKE 'receipt:%'`); err != nil {
		t.Fatal(err)
	}
}
