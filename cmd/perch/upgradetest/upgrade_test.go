package upgradetest

import (
	"encoding/json"
	"path/filepath"
	"reflect"
	"syscall"
	"testing"
	"time"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/node/nodetest/perchtest"
)

const providerKey = "sk-provider-marzipan-0001"

// history is what the old release has made.
type history struct {
	provider *agenttest.Model
	backup   string
	// edited has a finished turn with snapshots, branched a worktree, asking an open ask and working a running turn.
	edited, branched, asking, working perchtest.Session
	repository, schedule              string
	ask                               agents.Ask
	events                            map[string][]agents.Event
}

func write(file, text string) agenttest.Step {
	return agenttest.Step{Call: agenttest.Call{Write: file, Content: text}}
}

func makeHistory(t *testing.T, server *perchtest.Server) *history {
	h := &history{
		provider: agenttest.Start(t), repository: newRepository(t), backup: filepath.Join(t.TempDir(), "old.db"),
	}
	feed(t, server, providerKey, "provider", "add", "kimi", "--preset", "kimi", "--base-url", h.provider.URL)
	h.edited = server.NewSession(object{"dir": newRepository(t), "mode": "accept_edits"})
	h.branched = server.NewSession(object{
		"dir": h.repository, "mode": "accept_edits", "worktree": object{"branch": "tax"},
	})
	h.asking = server.NewSession(nil)
	h.working = server.NewSession(object{"account": "kimi"})

	edit := agenttest.Step{Call: agenttest.Call{Edit: "note.txt", Old: "first", New: "second"}}
	h.edited.Send(agenttest.Prompt("Remember quince.", edit, write("new.txt", "new\n")))
	h.branched.Send(agenttest.Prompt("Add tax.", write("tax.txt", "tax\n")))
	h.asking.Send(agenttest.Prompt("Ask first.", agenttest.Step{Call: agenttest.Call{Run: "touch approved"}}))
	h.working.Send(agenttest.Prompt("Remember medlar.",
		agenttest.Step{Text: "Before,", Gate: "upgrade", More: " and after."}))
	for _, s := range []perchtest.Session{h.edited, h.branched} {
		s.AwaitRest()
		perchtest.Await(t, "the turn's changes", func() bool {
			return len(perchtest.Payloads[agents.FilesChanged](s)) > 0
		})
	}
	h.ask = h.asking.AwaitAsk()
	perchtest.Await(t, "the running turn", func() bool { return h.provider.Reached("upgrade") })

	var schedule struct{ ID string }
	server.Call("POST", "/api/v1/schedules", h.timetable(time.Now().Add(time.Hour)), &schedule)
	h.schedule, h.events = "/api/v1/schedules/"+schedule.ID, map[string][]agents.Event{}
	for _, s := range h.sessions() {
		h.events[s.ID] = s.Events()
	}
	run(t, server, "backup", h.backup)
	return h
}

func (h *history) sessions() []*perchtest.Session {
	return []*perchtest.Session{&h.edited, &h.branched, &h.asking, &h.working}
}

func (h *history) timetable(at time.Time) object {
	return object{"prompt": "On schedule.", "at": at, "dir": h.asking.Dir, "account": "kimi"}
}

// wantWhole points the sessions at a server, on which each log must begin as the old release left it.
func (h *history) wantWhole(t *testing.T, server *perchtest.Server) {
	t.Helper()
	for _, s := range h.sessions() {
		s.Client = server.Client
		before, now := h.events[s.ID], s.Events()
		if len(now) < len(before) || !reflect.DeepEqual(before, now[:len(before)]) {
			shown, _ := json.Marshal(now)
			t.Errorf("a log of %d events has changed: %s", len(before), shown)
		}
	}
}

// wantScheduleRuns brings the old schedule forward, and waits for its turn on the old provider.
func (h *history) wantScheduleRuns(t *testing.T, server *perchtest.Server) {
	t.Helper()
	earlier := len(h.provider.Requests("On schedule."))
	server.Call("PUT", h.schedule, h.timetable(time.Now().Add(2*time.Second)), nil)
	perchtest.Await(t, "the scheduled turn", func() bool { return len(h.provider.Requests("On schedule.")) > earlier })
	if got := h.provider.Requests("On schedule."); got[len(got)-1].Key != providerKey {
		t.Errorf("the provider got the key %q", got[len(got)-1].Key)
	}
}

func TestTheOldReleasesDataWorks(t *testing.T) {
	t.Parallel()
	model := agenttest.Start(t)
	server := startOld(t, perchtest.Options{Env: model.Claude(t)})
	h := makeHistory(t, server)
	server.Binary = ""
	server.Restart(syscall.SIGTERM)
	h.wantWhole(t, server)

	t.Log("the running turn ends, and the open ask is answered")
	h.provider.Release("upgrade")
	if ask := h.asking.AwaitAsk(); ask.ID != h.ask.ID {
		t.Errorf("the ask %s became %s", h.ask.ID, ask.ID)
	}
	h.asking.Answer(h.ask, agents.Answer{Allow: true})
	for _, s := range []perchtest.Session{h.working, h.asking} {
		if turn := s.AwaitRest().Turn; turn.Number != 1 || turn.Outcome != agents.OutcomeCompleted {
			t.Errorf("a turn that ran through the upgrade ended as %+v", turn)
		}
	}
	wants(t, h.working.Said(), "Before, and after.")
	if made, _ := filepath.Glob(filepath.Join(h.asking.Dir, "approved")); len(made) != 1 {
		t.Error("the approved command did not run")
	}

	t.Log("the schedule runs on the provider")
	wants(t, server.Do("GET", "/api/v1/schedules", nil).Body, `"state":"active"`, "On schedule.")
	h.wantScheduleRuns(t, server)

	t.Log("the old turn is undone, and the worktree is compared")
	run(t, server, "undo", h.edited.ID, "--turn", "1", "--yes")
	if note, added := content(h.edited.Dir, "note.txt"), content(h.edited.Dir, "new.txt"); note != "first words\n" ||
		added != "" {
		t.Errorf("the undo left %q and %q", note, added)
	}
	wants(t, run(t, server, "worktree", "diff", "tax"), "tax.txt")

	t.Log("the old backup is restored in place")
	run(t, server, "restore", h.backup)
	h.wantWhole(t, server)
	if asks := h.asking.AwaitRest().Asks; len(asks) > 0 {
		t.Errorf("an ask outlived the restore: %+v", asks)
	}
	h.edited.Change(object{"account": "kimi"})
	h.edited.Run("Which fruit?")
	if got := h.provider.Requests("Which fruit?"); len(got) == 0 || got[0].Key != providerKey ||
		!got[len(got)-1].Says("quince") {
		t.Errorf("the provider got %+v", got)
	}
	run(t, server, "worktree", "merge", "tax", "-m", "Add tax")
	wants(t, content(h.repository, "tax.txt"), "tax")

	t.Log("and on another machine")
	other := perchtest.Start(t, perchtest.Options{Env: model.Claude(t)})
	run(t, other, "restore", h.backup)
	h.wantWhole(t, other)
	wants(t, other.Do("GET", "/api/v1/schedules", nil).Body, `"state":"paused"`)
	other.Call("PATCH", h.schedule, object{"paused": false}, nil)
	h.wantScheduleRuns(t, other)
}
