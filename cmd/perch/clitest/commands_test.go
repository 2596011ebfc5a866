package clitest

import (
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"perch/agents"
	"perch/agents/agenttest/fake"
	"perch/node/nodetest/perchtest"
)

func TestMistakesGetClearMessages(t *testing.T) {
	sh := newShell(t, nil)
	wantEqual(t, sh.ok("ls", "--json"), "[]")
	id := sh.ok("new", "~", "--mode", "Accept edits", "--title", "red \x1b[31m\ttitle\u202e")
	if s := decode[[]agents.Session](t, sh.ok("ls", "--json"))[0]; s.ID != id || s.Spec.Dir != sh.Home ||
		s.Spec.Mode != agents.ModeAcceptEdits {
		t.Errorf("created %+v", s)
	}
	for _, c := range []struct {
		args  []string
		stdin string
		want  string
	}{
		{args: []string{"new"}, want: "usage: perch new DIR"},
		{args: []string{"new", "nowhere"}, want: sh.Home + "/nowhere does not exist"},
		{args: []string{"new", ".", "--agent", "hal"}, want: "claude-code"},
		{args: []string{"new", ".", "--account", "nobody"}, want: "nobody"},
		{args: []string{"new", ".", "--mode", "fast"}, want: "accept_edits"},
		{args: []string{"send", "", "hello"}, want: "id is empty"},
		{args: []string{"send", "../machine\x1b[2J", "hello"}, want: "perch ls"},
		{args: []string{"tail", "00000000-0000-0000-0000-000000000000"}, want: "no such session"},
		{args: []string{"send", id, " "}, want: "empty"},
		{args: []string{"send", id}, stdin: "caf\xe9", want: "UTF-8"},
		{args: []string{"send", id, "-"}, stdin: strings.Repeat("x", agents.MaxPromptBytes+1), want: "1 MiB"},
		{args: []string{"send", id, "-"}, stdin: strings.Repeat("x", 9<<20), want: "1 MiB"},
		{args: []string{"approve", id}, want: "no open ask"},
		{args: []string{"stop"}, want: "--all"},
		{args: []string{"stop", id, "--all"}, want: "not both"},
		{args: []string{"logs", "-n", "-1"}, want: "--lines"},
		{args: []string{"ls", "--data", "~/elsewhere"}, want: "not running"},
		{args: []string{"logs", "--data", "~/elsewhere"}, want: "no log"},
		{args: []string{"stop", "--all", "--data", "~/elsewhere"}, want: "not running"},
		{args: []string{"serve", "--hostname", "my box"}, want: "--hostname"},
		{args: []string{"serve", "--owner", "tag:ci"}, want: "grant"},
		{args: []string{"serve", "--control-url", "example.com"}, want: "https://"},
	} {
		wantText(t, sh.piping(c.stdin).fails(c.args...), c.want)
	}
	if _, err := os.Stat(sh.Home + "/elsewhere"); err == nil {
		t.Error("a mistaken --data made a folder")
	}

	// With no agent installed the prompt is not lost: it comes back whole.
	long := strings.Repeat("a long line\n", 1000) + "the end"
	typed := "\ufeff" + strings.ReplaceAll(long, "\n", "\r\n") + "\r\n"
	wantText(t, sh.piping(typed).fails("send", id, "--wait"), "not installed", "stays queued")
	wantText(t, sh.Do("GET", "/metrics", nil).Body, "perch_queued_prompts 1\n", `perch_sessions{status="waiting"} 1`,
		`perch_sessions{status="idle"} 0`)
	wantEqual(t, sh.ok("stop", id), long)

	wantText(t, sh.ok("ls"), `red \u001b[31m title\u202e`)
	wantText(t, sh.ok("__complete", "send", id[:2]), id+"\tidle red")
	wantText(t, sh.ok("__complete", "new", "--agent", ""), "claude-code")
	wantEqual(t, sh.ok("__complete", "approve", ""), sh.ok("__complete", "send", "--data", "~/elsewhere", ""))
	wantText(t, sh.ok("completion", "bash"), "__complete")

	sh.session(id).Change(map[string]any{"archived": true})
	wantEqual(t, sh.ok("ls"), "")
	wantText(t, sh.ok("ls", "--archived"), id[:8])
	sh.ok("tail", id[:8])

	// Among seventeen ids, two begin with the same digit.
	for seen := map[string]bool{id[:1]: true}; ; {
		digit := sh.NewSession(nil).ID[:1]
		if seen[digit] {
			wantText(t, sh.fails("stop", digit), "type more")
			break
		}
		seen[digit] = true
	}
}

func TestOpenSignsOneBrowserIn(t *testing.T) {
	sh := newShell(t, nil)
	link := sh.ok("open", "--print")
	code, ok := strings.CutPrefix(link, sh.URL+"/#code=")
	if !ok || strings.Contains(link, sh.Token) {
		t.Fatalf("the link is %s", link)
	}
	browser := perchtest.Client{T: t, URL: sh.URL}.With("Origin", sh.URL)
	trade := func() perchtest.Response {
		return browser.Do("POST", "/api/v1/local/token", map[string]string{"code": code})
	}
	wantText(t, trade().Body, sh.Token)
	wantEqual(t, trade().Code(), "wrong_code")
	id := sh.ok("new", ".")
	wantText(t, sh.ok("open", id[:8]), sh.URL+"/app/m/local/s/"+id+"#code=")
	wantEqual(t, decode[struct{ Version string }](t, sh.ok("version", "--json")).Version,
		decode[struct{ Version string }](t, sh.ok("status", "--json")).Version)
}

func TestLogsSayWhyTheServerDidNotStart(t *testing.T) {
	sh := newShell(t, nil)
	following := sh.begin("logs", "-f")
	following.await("perch started")
	sh.Stop(syscall.SIGTERM)
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	wantText(t, sh.fails("serve", "--local-port", strconv.Itoa(taken.Addr().(*net.TCPAddr).Port)), "--local-port")
	wantText(t, sh.ok("logs", "-n", "1"), "ERROR perch stopped", "address already in use")
	following.await("address already in use")
}

func TestStopEndsATurnOrEveryAgent(t *testing.T) {
	agent := fake.New(t)
	sh := newShell(t, agent.Env())
	id := sh.ok("new", ".")
	following := sh.begin("tail", id, "-f")
	running := sh.begin("send", id, "--wait", "say one; wait never")
	running.await("one")
	queued := sh.begin("send", id, "--wait", "say", "two")
	sh.session(id).Await("a queue", func(s agents.Session) bool { return len(s.Queue) == 1 })
	wantEqual(t, sh.ok("stop", id), "say two")
	running.end(1)
	queued.end(1)
	wantText(t, running.stderr.String()+queued.stderr.String(), "The turn was stopped", "taken off the queue")
	wantEqual(t, queued.stdout.String(), "")
	following.await("> say one; wait never\n  one\n! The turn was stopped")

	for _, serverRuns := range []bool{true, false} {
		id := sh.ok("new", ".")
		sh.ok("send", id, "child; ask true")
		sh.session(id).AwaitAsk()
		sh.ok("send", id, "say queued")
		if !serverRuns {
			sh.Stop(syscall.SIGKILL)
		}
		sh.ok("stop", "--all")
		for _, started := range append(agent.Journal("start"), agent.Journal("child")...) {
			perchtest.Await(t, "the end of "+started.What, func() bool { return ended(started.PID) })
		}
		if !serverRuns {
			sh.Start()
		}
		if s := sh.session(id).State(); s.Turn.Outcome != agents.OutcomeInterrupted || len(s.Asks) != 0 ||
			len(s.Queue) != 1 || s.Status != agents.StatusWaiting {
			t.Errorf("with the server running %t, the session is %+v", serverRuns, s)
		}
	}
}

// ended also holds for a zombie, which a container with no init keeps for ever.
func ended(pid int) bool {
	states, err := (&process.Process{Pid: int32(pid)}).Status()
	return err != nil || slices.Contains(states, process.Zombie)
}
