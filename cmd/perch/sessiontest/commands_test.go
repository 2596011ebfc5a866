package sessiontest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/fstest"

	"perch/agents"
	"perch/node/nodetest/perchtest"
)

func TestQueuedPromptsCanBeEditedAndRemoved(t *testing.T) {
	r := start(t)
	s := r.begin("wait go")
	second, third := s.Send("say second"), s.Send("say third")
	s.Send("say fourth")
	s.Call("PATCH", s.Path+"/prompts/"+second.ID, object{"text": "say edited"}, nil)
	s.Call("DELETE", s.Path+"/prompts/"+third.ID, nil, nil)
	r.agent.Open("go")
	state := s.AwaitRest()
	same(t, "prompts", r.journal("prompt"), "wait go", "say edited", "say fourth")
	equal(t, "starts", len(r.journal("start")), 1)
	equal(t, "title", state.Title, "wait go")
	refused(t, s.Do("PATCH", s.Path+"/prompts/"+second.ID, object{"text": "late"}), 404, "not_found")
	refused(t, s.Do("POST", s.Path+"/prompts/"+second.ID+"/steer", nil), 404, "not_found")
}

func TestPromptBeingEditedNeverRunsUnasked(t *testing.T) {
	r := start(t)
	s := r.begin("wait go")
	prompt := func(text string) string { return s.Path + "/prompts/" + s.Send(text).ID }
	edited, removed, abandoned := prompt("say old"), prompt("say removed"), prompt("say abandoned")
	awaitPause := func(code string, queued int) {
		t.Helper()
		s.Await("a pause for "+code, func(state agents.Session) bool {
			return len(state.Pauses) == 1 && state.Pauses[0].Code == code && len(state.Queue) == queued
		})
	}
	s.Call("PUT", edited+"/hold", nil, nil)
	s.Call("PUT", removed+"/hold?seconds=1", nil, nil)
	s.Call("PUT", abandoned+"/hold", nil, nil)
	r.agent.Open("go")
	awaitPause(agents.CodeBusy, 3)
	s.Call("PATCH", edited, object{"text": "say new"}, nil)
	awaitPause(agents.CodeEditAbandoned, 2)
	refused(t, s.Do("PUT", edited+"/hold", nil), 404, "not_found")
	s.Call("DELETE", edited+"/hold", nil, nil)

	s.Call("PUT", removed+"/hold", nil, nil)
	awaitPause(agents.CodeBusy, 2)
	s.Call("DELETE", removed, nil, nil)
	s.Call("PUT", abandoned+"/hold?seconds=1", nil, nil)
	r.Restart(syscall.SIGKILL)
	awaitPause(agents.CodeEditAbandoned, 1)
	same(t, "prompts", r.journal("prompt"), "wait go", "say new")
	s.Call("POST", s.Path+"/resume", object{"action": "queue"}, nil)
	s.AwaitRest()
	same(t, "prompts", r.journal("prompt"), "wait go", "say new", "say abandoned")
}

func TestStopEndsTheTurnAndHandsTheQueueBack(t *testing.T) {
	r := start(t)
	s := r.begin("ask rm x")
	ask := s.AwaitAsk()
	s.Send("say queued")
	var reply struct{ Returned []agents.Prompt }
	s.Call("POST", s.Path+"/stop", nil, &reply)
	if len(reply.Returned) != 1 || reply.Returned[0].Text.Text != "say queued" {
		t.Errorf("returned %+v", reply.Returned)
	}
	equal(t, "outcome", s.AwaitRest().Turn.Outcome, agents.OutcomeStopped)
	refused(t, s.Do("POST", s.Path+"/asks/"+ask.ID, object{"allow": true}), 409, "answered")
	s.Run("say after")
	same(t, "prompts", r.journal("prompt"), "ask rm x", "say after")
}

func TestRepeatedCommandRunsOnce(t *testing.T) {
	r := start(t)
	request, ids := object{"dir": t.TempDir(), "prompt": "say once"}, make([]string, 8)
	create := func(i int) {
		var reply struct{ Session agents.Session }
		r.With("Idempotency-Key", "k").Call("POST", "/api/v1/sessions", request, &reply)
		ids[i] = reply.Session.ID
	}
	var copies sync.WaitGroup
	for i := range 7 {
		copies.Go(func() { create(i) })
	}
	copies.Wait()
	r.Restart(syscall.SIGKILL)
	create(7)
	var list struct{ Sessions []agents.Session }
	r.Call("GET", "/api/v1/sessions", nil, &list)
	equal(t, "sessions", len(list.Sessions), 1)
	equal(t, "ids", strings.Join(ids, ""), strings.Repeat(list.Sessions[0].ID, 8))
	refused(t, r.With("Idempotency-Key", "k").Do("POST", "/api/v1/sessions", object{"dir": "/"}), 409, "key_reused")
}

func TestRulesApplyFromTheNextCall(t *testing.T) {
	r := start(t)
	s := r.begin("ask go test ./a; ask go test ./b; ask go test ./c && rm x; write /elsewhere; ask rm y; question")
	s.Answer(s.AwaitAsk(), agents.Answer{Allow: true, Always: true})
	ask := s.AwaitAsk()
	equal(t, "the next ask", ask.Call.Command.Text, "go test ./c && rm x")
	s.Change(object{"auto_approve_writes": true})
	s.Answer(ask, agents.Answer{Reason: "no"})
	ask = s.AwaitAsk()
	equal(t, "the next ask", ask.Call.Command.Text, "rm y")
	s.Change(object{"mode": "yolo"})
	s.Answer(ask, agents.Answer{Allow: true})

	ask = s.AwaitAsk()
	equal(t, "what yolo leaves open", ask.Type, agents.AskQuestion)
	refused(t, s.Do("POST", s.Path+"/asks/"+ask.ID, agents.Answer{Allow: true, Answers: [][]string{{"A", "B"}}}), 422,
		"invalid")
	s.Answer(ask, agents.Answer{Allow: true, Answers: [][]string{{"typed"}}})
	s.AwaitRest()
	s.Run("ask rm z")
	same(t, "decisions", r.journal("decision"), "allow go test ./a", "allow go test ./b", "deny go test ./c && rm x",
		"allow /elsewhere", "allow rm y", "allow question", "allow rm z")
}

var folderWithHooks = fstest.MapFS{
	".claude/settings.json": {
		Data: []byte(`{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"true"}]}]}}`),
	},
}

func TestFolderWithItsOwnConfigIsConfirmedOnce(t *testing.T) {
	r := start(t)
	dir := t.TempDir()
	if err := os.CopyFS(dir, folderWithHooks); err != nil {
		t.Fatal(err)
	}
	for _, allow := range []bool{false, true} {
		starts := len(r.journal("start"))
		s := r.NewSession(object{"dir": dir, "prompt": "say hello"})
		ask := s.AwaitAsk()
		equal(t, "ask", ask.Type, agents.AskTrust)
		equal(t, "starts before the answer", len(r.journal("start")), starts)
		s.Answer(ask, agents.Answer{Allow: allow})
		awaitSaid(s, "hello")
		equal(t, "project settings left out", strings.Contains(r.journal("start")[starts], "--setting-sources"), !allow)
	}
	r.NewSession(object{"dir": dir}).Run("say unasked")
}

func TestBadInputIsRefusedByName(t *testing.T) {
	r := start(t)
	refused(t, r.Do("POST", "/api/v1/sessions", object{"dir": "/no/such/folder"}), 422, "bad_folder")
	refused(t, r.Do("POST", "/api/v1/sessions", object{"dir": "/", "agent": "nobody"}), 422, "invalid")
	refused(t, r.Do("POST", "/api/v1/sessions", []byte(`{"dir":`)), 400, "invalid")
	refused(t, r.Do("GET", "/api/v1/sessions/nothing", nil), 404, "not_found")
	refused(t, r.Do("POST", "/api/v1/sessions/nothing/prompts", object{"text": "x"}), 404, "not_found")

	s := r.NewSession(object{"agent": " Claude-Code ", "prompt": "say ready; wait go"})
	awaitSaid(s, "ready")
	refused(t, s.Do("POST", s.Path+"/prompts", object{"text": " \n"}), 422, "invalid")
	refused(t, s.Do("POST", s.Path+"/prompts", object{"text": strings.Repeat("x", agents.MaxPromptBytes+1)}), 413,
		"too_large")
	refused(t, s.Do("POST", s.Path+"/uploads?name=a", make([]byte, agents.MaxUploadBytes+1)), 413, "too_large")
	s.Call("POST", s.Path+"/uploads?name=a", make([]byte, agents.MaxUploadBytes), nil)
	longest := strings.Repeat("<", agents.MaxPromptBytes)
	s.Send(longest)
	for i := range agents.MaxQueued - 1 {
		s.Send(fmt.Sprint(i))
	}
	refused(t, s.Do("POST", s.Path+"/prompts", object{"text": "one more"}), 409, "queue_full")
	r.agent.Open("go")
	s.AwaitRest()
	if prompts := r.journal("prompt"); len(prompts) != agents.MaxQueued+1 || prompts[1] != longest {
		t.Errorf("the agent got %d prompts", len(prompts))
	}
}

func TestPromptOutlastsAMissingAgent(t *testing.T) {
	r := start(t)
	later := filepath.Join(r.Home, "claude")
	r.Env = append(r.Env, "CLAUDE_BIN=~/claude")
	r.Restart(syscall.SIGTERM)
	s := r.begin("say at last")
	if state := s.AwaitRest(); len(state.Queue) != 1 || state.Pauses[0].Code != agents.CodeAgentMissing ||
		state.Pauses[0].Remedy == "" {
		t.Fatalf("%+v", state)
	}
	if err := os.Symlink(r.agent.Path, later); err != nil {
		t.Fatal(err)
	}
	s.Call("POST", s.Path+"/resume", object{"action": "queue"}, nil)
	awaitSaid(s, "at last")
	if found := r.Do("GET", "/api/v1/agents/installations", nil).Body; !strings.Contains(found,
		`"version":"9.0.0 (fake)","signed_in":true`) {
		t.Errorf("installations: %s", found)
	}
}

func TestDeleteLeavesNoProcessAndNoData(t *testing.T) {
	r := start(t)
	const secret = "canary-5b1e"
	s := r.NewSession(nil)
	var file agents.Attachment
	s.Call("POST", s.Path+"/uploads?name=../../notes.txt", []byte(secret), &file)
	s.Call("POST", s.Path+"/prompts",
		object{"text": "child; say " + secret + "; wait never;", "attachments": []any{file}}, nil)
	awaitSaid(s, secret)
	if stored := filepath.Join(r.Data, "files", s.ID, file.Blob[:8],
		"notes.txt"); !strings.Contains(r.journal("prompt")[0], stored) {
		t.Errorf("the prompt does not name %s: %q", stored, r.journal("prompt"))
	}
	for range 2 {
		s.With("Idempotency-Key", "delete").Call("DELETE", s.Path, nil, nil)
	}
	equal(t, "processes", len(r.processes()), 0)
	refused(t, s.Do("GET", s.Path+"/blobs/"+file.Blob, nil), 404, "not_found")
	r.Stop(syscall.SIGTERM)
	_ = filepath.WalkDir(r.Data, func(path string, _ os.DirEntry, _ error) error {
		if content, _ := os.ReadFile(path); bytes.Contains(content, []byte(secret)) {
			t.Errorf("%s still holds the session's text", path)
		}
		return nil
	})
}

func TestListPagesAndKeepsArchivedSessionsApart(t *testing.T) {
	r := start(t)
	r.Call("PATCH", "/api/v1/settings", object{"default_mode": "plan"}, nil)
	var all []perchtest.Session
	for i := range 5 {
		all = append(all, r.NewSession(object{"title": fmt.Sprint(i)}))
	}
	all[2].Change(object{"archived": true, "title": "  old\nwork "})
	titles := func(query string) (count int, last string) {
		for after, more := "", true; more; more = after != "" {
			var page struct {
				Sessions []agents.Session
				Next     string
			}
			r.Call("GET", "/api/v1/sessions?limit=2&after="+after+query, nil, &page)
			for _, s := range page.Sessions {
				count, last = count+1, s.Title
				equal(t, "mode", s.Spec.Mode, agents.ModePlan)
			}
			after = page.Next
		}
		return count, last
	}
	current, _ := titles("")
	archived, title := titles("&archived=true")
	equal(t, "list", fmt.Sprint(current, archived, " ", title), "4 1 old work")
}
