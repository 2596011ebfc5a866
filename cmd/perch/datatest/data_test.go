// Package datatest tests backup, restore and export with the real binary.
package datatest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/shirou/gopsutil/v4/process"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

func run(t *testing.T, server *perchtest.Server, args ...string) string {
	t.Helper()
	out, err := server.Run(args...)
	if err != nil {
		t.Fatalf("perch %v: %v\n%s", args, err, out)
	}
	return out
}

func restore(t *testing.T, server *perchtest.Server, file string) (result struct{ Epoch, Replaced string }) {
	t.Helper()
	if err := json.Unmarshal([]byte(run(t, server, "restore", "--json", file)), &result); err != nil {
		t.Fatal(err)
	}
	return result
}

func upload(s perchtest.Session, name string, data []byte) (file agents.Attachment) {
	s.With("Content-Type", "application/octet-stream").Call("POST", s.Path+"/uploads?name="+name, data, &file)
	return file
}

func wantNoAgents(t *testing.T, agent fake.Agent) {
	t.Helper()
	for _, started := range agent.Journal("start") {
		if p, err := process.NewProcess(int32(started.PID)); err == nil {
			if states, err := p.Status(); err == nil && states[0] != process.Zombie {
				t.Errorf("the agent %d outlived the restore", started.PID)
			}
		}
	}
}

func TestRestoreStopsAgentsPausesQueuesAndLosesNothing(t *testing.T) {
	agent := fake.New(t)
	server := perchtest.New(t, perchtest.Options{Env: agent.Env()})
	if out, err := server.Run("backup", "early.db"); err == nil || !strings.Contains(out, "holds no database") {
		t.Errorf("a backup of nothing: %v: %s", err, out)
	}
	server.Start()
	server.Restart(syscall.SIGTERM) // From here on it asks for the same port.

	withFile, busy := server.NewSession(nil), server.NewSession(nil)
	file := upload(withFile, "notes.txt", []byte("Remember this."))
	withFile.Call("POST", withFile.Path+"/prompts", map[string]any{"text": "say read;", "attachments": []any{file}},
		nil)
	withFile.AwaitRest()
	toldPath := regexp.MustCompile(`Attached file: "(.*)"`).FindStringSubmatch(agent.Journal("prompt")[0].Text)[1]
	busy.Send("ask touch x")
	ask := busy.AwaitAsk()
	busy.Send("say queued")
	run(t, server, "backup", "~/backup.db")

	withFile.Call("DELETE", withFile.Path, nil, nil)
	later := server.NewSession(map[string]any{"prompt": "ask touch y"})
	later.AwaitAsk()
	var before struct{ Epoch string }
	server.Call("GET", busy.Path+"/events", nil, &before)
	if out, err := server.Run("restore", filepath.Join(server.Data, "local-token")); err == nil ||
		!strings.Contains(out, "not a perch database") || len(later.State().Asks) != 1 {
		t.Fatalf("restoring another file: %v: %s", err, out)
	}
	watching, _ := server.Dial("/api/v1/socket")

	result := restore(t, server, "backup.db")
	wantNoAgents(t, agent)
	perchtest.Await(t, "the open socket to end", func() bool { _, _, err := watching.ReadMessage(); return err != nil })
	var hello struct{ Epoch string }
	if socket, _ := server.Dial("/api/v1/socket"); socket.ReadJSON(&hello) != nil || hello.Epoch != result.Epoch ||
		hello.Epoch == before.Epoch {
		t.Errorf("the epoch was %s and is %s, want %s", before.Epoch, hello.Epoch, result.Epoch)
	}
	if r := server.Do("GET", busy.Path+"/events?after=1&epoch="+before.Epoch,
		nil); r.Code() != agents.CodeEpochChanged {
		t.Errorf("an old cursor got %+v", r)
	}
	state := busy.AwaitRest()
	if state.Turn.Outcome != agents.OutcomeInterrupted || len(state.Queue) != 1 || len(state.Pauses) != 1 ||
		state.Pauses[0].Code != "restored" {
		t.Errorf("restored as %+v with the turn %+v", state, state.Turn)
	}
	if r := server.Do("POST", busy.Path+"/asks/"+ask.ID, agents.Answer{Allow: true}); r.Code() != agents.CodeAnswered {
		t.Errorf("an old card got %+v", r)
	}
	if r := server.Do("GET", later.Path, nil); r.Status != 404 {
		t.Errorf("a session from after the backup got %+v", r)
	}
	perchtest.Await(t, "the upload to be where the agent was told", func() bool {
		content, _ := os.ReadFile(toldPath)
		return string(content) == "Remember this."
	})
	busy.Call("POST", busy.Path+"/resume", map[string]any{"action": "queue"}, nil)
	busy.AwaitRest()
	if busy.Said() != "queued" {
		t.Errorf("after continuing, the agent said %q", busy.Said())
	}

	// Undoing it needs no server, and ends the agent that a killed one has left.
	server.Stop(syscall.SIGKILL)
	restore(t, server, result.Replaced)
	wantNoAgents(t, agent)
	server.Start()
	if state := later.State(); state.Turn.Outcome != agents.OutcomeInterrupted {
		t.Errorf("the later session came back with the turn %+v", state.Turn)
	}

	elsewhere := perchtest.New(t, perchtest.Options{})
	if result := restore(t, elsewhere, filepath.Join(server.Home, "backup.db")); result.Replaced != "" {
		t.Errorf("a new data folder had %s replaced", result.Replaced)
	}
	elsewhere.Start()
	if r := elsewhere.Do("GET", withFile.Path+"/blobs/"+file.Blob, nil); r.Body != "Remember this." {
		t.Errorf("the upload in a new data folder is %+v", r)
	}
}

func TestExportHoldsTheWholeSession(t *testing.T) {
	server := perchtest.Start(t, perchtest.Options{Env: agenttest.Start(t).Claude(t)})
	s := server.NewSession(map[string]any{"title": "A <b>bold</b> plan"})
	picture := upload(s, "data.bin", []byte{0xff, 0, 1})
	long := strings.Repeat("word ", 2000) + "end"
	s.Send(agenttest.Prompt("Fence ``` and \x1b[31mred\u009b "+long,
		agenttest.Step{Text: "Open:\n```go\nfunc", Call: agenttest.Call{Run: "seq 3000 | tee numbers"}},
		agenttest.Step{Call: agenttest.Call{Write: filepath.Join(s.Dir, "new.txt"), Content: "fresh\n"}},
		agenttest.Step{Text: "Finished."}))
	s.Answer(s.AwaitAsk(), agents.Answer{Allow: true})
	s.Answer(s.AwaitAsk(), agents.Answer{Reason: "Not there"})
	s.AwaitRest()

	markdown := run(t, server, "export", " "+strings.ToUpper(s.ID[:8]))
	rest := markdown
	for _, part := range []string{`# A \<b\>bold\</b\> plan`, "## Turn 1",
		"````text\nFence ``` and red " + long, "```go\nfunc\n```\n", "**Allowed:**",
		"```sh\nseq 3000 | tee numbers\n```", "2999\n3000\n```", "**Denied:**", "Not there", "+fresh",
		"**Agent**\n\nFinished."} {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		if !found {
			t.Fatalf("want %.80q next in:\n%s", part, markdown)
		}
	}

	events := s.Events()
	server.Stop(syscall.SIGINT)
	var exported struct {
		Session agents.Session
		Events  []agents.Event
		Blobs   map[string]struct {
			Text   string
			Base64 []byte
		}
	}
	out := run(t, server, "export", "--json", s.ID)
	if err := json.Unmarshal([]byte(out), &exported); err != nil || strings.ContainsAny(out, "\x1b\u009b") {
		t.Fatalf("%v in %.2000s", err, out)
	}
	if exported.Session.ID != s.ID || len(exported.Events) < len(events) ||
		int64(len(exported.Events)) != exported.Session.Seq {
		t.Errorf("exported %d events of %+v", len(exported.Events), exported.Session)
	}
	for _, clipped := range regexp.MustCompile(`"blob":"(\w+)"`).FindAllStringSubmatch(out, -1) {
		if exported.Blobs[clipped[1]].Text == "" {
			t.Errorf("the text %s is missing", clipped[1])
		}
	}
	if got := exported.Blobs[picture.Blob].Base64; string(got) != "\xff\x00\x01" {
		t.Errorf("the upload is %q", got)
	}
	if out, err := server.Run("export", "nothing"); err == nil || !strings.Contains(out, "no session") {
		t.Errorf("exporting an unknown session: %v: %s", err, out)
	}
}
