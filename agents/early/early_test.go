package early_test

import (
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	_ "github.com/mattn/go-sqlite3"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/agenttest/fake"
	"perch/agents/agenttest/isolate"
	"perch/agents/git/gittest"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

type object = map[string]any

var realAgents = map[string]func(*agenttest.Model, testing.TB) []string{
	"claude-code": (*agenttest.Model).Claude, "codex": (*agenttest.Model).Codex,
	"opencode": (*agenttest.Model).OpenCode,
}

func runs(server *perchtest.Server) (names string) {
	entries, _ := os.ReadDir(server.Data + "/runs")
	for _, entry := range entries {
		names += entry.Name()
	}
	return names
}

func awaitRun(server *perchtest.Server, not string) (name string) {
	perchtest.Await(server.T, "an agent", func() bool {
		name = runs(server)
		return len(name) == 12 && name != not
	})
	return name
}

func park(s perchtest.Session) {
	s.Change(object{"archived": true})
	s.Await("parking", func(state agents.Session) bool { return state.Process == agents.ProcessParked })
	s.Change(object{"archived": false})
}

func same[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// naming lists the files below a folder that hold some text.
func naming(dir, text string) (paths []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.Type().IsRegular() {
			if data, _ := os.ReadFile(path); strings.Contains(string(data), text) {
				paths = append(paths, path)
			}
		}
		return nil
	})
	return paths
}

func TestEachAgentStartsEarlyAndLeavesNothingIfUnused(t *testing.T) {
	t.Parallel()
	for agent, env := range realAgents {
		t.Run(agent, func(t *testing.T) {
			t.Parallel()
			model := agenttest.Start(t)
			server := perchtest.Start(t, perchtest.Options{Env: env(model, t)})
			unused, request := t.TempDir(), object{"agent": agent, "dir": t.TempDir(), "mode": "yolo"}
			server.Call("POST", "/api/v1/sessions/expect", object{"agent": agent, "dir": unused}, nil)
			first := awaitRun(server, "")
			// Each handshake's last reply has this.
			last := map[string]string{"claude-code": `"commands"`, "codex": `"thread":`, "opencode": `"keyless"`}[agent]
			perchtest.Await(t, "the handshake", func() bool { return len(naming(server.Data+"/runs", last)) > 0 })

			server.Call("POST", "/api/v1/sessions/expect", request, nil)
			spare := awaitRun(server, first)
			s := server.NewSession(request)
			s.Run(agenttest.Prompt("Remember quince.", agenttest.Step{Call: agenttest.Call{Run: "touch made"}},
				agenttest.Step{Text: "Done."}))
			same(t, "the agent of the new session", runs(server), spare)
			same(t, "its reply", s.Said(), "Done.")

			park(s)
			s.Call("POST", s.Path+"/expect", nil, nil)
			early := awaitRun(server, spare)
			same(t, "while nothing is sent", s.State().Status, agents.StatusIdle)
			s.Run(agenttest.Prompt("And now?", agenttest.Step{Text: "Again."}))
			same(t, "the agent of the parked session", runs(server), early)
			requests := model.Requests("And now?")
			same(t, "its memory", requests[len(requests)-1].Says("quince"), true)

			for _, path := range naming(server.Home, unused) {
				// A log may name it, and a database's free pages. OpenCode's rows are counted below.
				if !strings.Contains(path, "log") && !strings.Contains(path, ".db") {
					t.Errorf("the unused start has left %s", path)
				}
			}
			if agent == "opencode" {
				same(t, "OpenCode's sessions", openCodeSessions(t, server), 1)
			}
		})
	}
}

func openCodeSessions(t *testing.T, server *perchtest.Server) (count int) {
	db, err := sql.Open("sqlite3", "file:"+server.Home+"/.local/share/opencode/opencode.db?mode=ro")
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := db.QueryRow(`SELECT count(*) FROM session`).Scan(&count); err != nil {
		t.Fatal(err)
	}
	return count
}

func TestNothingStartsEarlyThatThePersonHasNotConfirmed(t *testing.T) {
	t.Parallel()
	agent := fake.New(t)
	server := perchtest.Start(t, perchtest.Options{Env: agent.Env()})
	const addHooks = `mkdir -p .claude; echo '{"hooks": {"SessionStart": []}}' > .claude/settings.json`
	dir := gittest.In(t, t.TempDir())
	expect := func(request object) { server.Call("POST", "/api/v1/sessions/expect", request, nil) }

	// The config appears after the spare has started.
	expect(object{"dir": dir.Dir})
	awaitRun(server, "")
	perchtest.Await(t, "its start", func() bool { return len(agent.Journal("start")) == 1 })
	dir.Sh(addHooks)
	s := server.NewSession(object{"dir": dir.Dir, "prompt": "say hello"})
	s.Answer(s.AwaitAsk(), agents.Answer{})
	s.AwaitRest()
	same(t, "starts, since the spare did not fit", len(agent.Journal("start")), 2)

	park(s)
	s.Call("POST", s.Path+"/expect", nil, nil)
	same(t, "a parked session's agent", s.State().Process, agents.ProcessParked)
	repo := gittest.New(t, "touch a")
	expect(object{"dir": dir.Dir})
	expect(object{"dir": repo.Dir, "worktree": object{}})
	expect(object{"dir": repo.Dir, "mode": "contained"})
	expect(object{"dir": repo.Dir + "/missing"})
	server.NewSession(nil).Run("say last")
	same(t, "starts", len(agent.Journal("start")), 3)
	same(t, "worktrees", fmt.Sprint(naming(server.Data+"/worktrees", "")), "[]")
}

func TestAnUnusedStartLeavesNothingInTheDataFolder(t *testing.T) {
	t.Parallel()
	agent := fake.New(t)
	server := perchtest.Start(t, perchtest.Options{Env: agent.Env(), Args: []string{"--max-agents", "1"}})
	dir := t.TempDir()
	left := func(folders ...string) (found []string) {
		for _, folder := range folders {
			paths, _ := filepath.Glob(server.Data + "/" + folder + "/*")
			found = append(found, paths...)
		}
		return found
	}
	start := func() {
		server.Call("POST", "/api/v1/sessions/expect", object{"dir": dir}, nil)
		perchtest.Await(t, "its mark", func() bool {
			_, err := os.Stat(server.Data + "/runs/" + runs(server) + "/spare")
			return err == nil && len(left("snapshots/folders")) > 0
		})
	}
	start()
	server.Restart(syscall.SIGTERM)
	same(t, "after a stop", fmt.Sprint(left("runs", "files", "snapshots/folders", "backups/runs")), "[]")

	start()
	server.Restart(syscall.SIGKILL)
	perchtest.Await(t, "a crash to be cleared up", func() bool {
		return len(left("runs", "files", "snapshots/folders", "backups/runs")) == 0
	})

	start()
	other := server.NewSession(nil)
	same(t, "a session that needs its slot", other.Run("say hello").Turn.Outcome, agents.OutcomeCompleted)
}

func TestAFailedEarlyStartTroublesNobody(t *testing.T) {
	t.Parallel()
	agent, program := fake.New(t), t.TempDir()+"/claude"
	write := func(script string) {
		if err := os.WriteFile(program, []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	write(`exec ` + agent.Path + ` "$@"`)
	server := perchtest.Start(t, perchtest.Options{Env: append(agent.Env(), "CLAUDE_BIN="+program)})
	s := server.NewSession(nil)
	s.Run("say hello")
	park(s)
	write("echo broken >&2; exit 3")
	s.Call("POST", s.Path+"/expect", nil, nil)
	perchtest.Await(t, "its end", func() bool { return len(perchtest.Payloads[agents.ProcessChanged](s)) == 5 })
	same(t, "pauses and notices", len(s.State().Pauses)+len(perchtest.Payloads[agents.Notice](s)), 0)
	s.Send("say again")
	same(t, "the prompt's own launch", strings.Contains(s.AwaitRest().Pauses[0].Detail, "broken"), true)
}

func TestASpareDoesNotOutliveItsAccountsSettings(t *testing.T) {
	t.Parallel()
	server := perchtest.Start(t, perchtest.Options{Env: fake.New(t).Env()})
	account := object{"agent": "claude-code", "name": "work", "env": object{"TEAM": "old"}}
	server.Call("POST", "/api/v1/accounts", account, nil)
	request := object{"dir": t.TempDir(), "account": "work", "mode": "yolo"}
	server.Call("POST", "/api/v1/sessions/expect", request, nil)
	awaitRun(server, "")
	server.Call("PATCH", "/api/v1/accounts/claude-code/work", object{"env": object{"TEAM": "new"}}, nil)
	s := server.NewSession(request)
	s.Run("run echo $TEAM > team")
	same(t, "its variable", gittest.In(t, s.Dir).Sh("cat team"), "new")
}
