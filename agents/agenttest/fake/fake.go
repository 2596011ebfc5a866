// Package fake provides an agent that speaks Claude Code's protocol and does what no real one does on request: it
// floods, hangs, dies and talks nonsense. Its prompt is its script; see cmd/fake-claude.
package fake

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

// HomeVar names the folder that holds the agent's journal and conversations.
const HomeVar = "FAKE_CLAUDE_HOME"

// Entry is one thing that the agent did or was told.
type Entry struct {
	// What is start (Text is the arguments), prompt, decision (Text is "allow CALL" or "deny CALL"), or child.
	What string
	Text string
	// PID is the agent's, or for child that of the process it started.
	PID int
}

// Note appends to the journal in one write, so that agents may share it.
func Note(home string, e Entry) error {
	f, err := os.OpenFile(filepath.Join(home, "journal"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	return json.NewEncoder(f).Encode(e)
}

// Unless `make helpers` has built it, the program goes into the isolated run's scratch HOME, and is removed with it.
var build = sync.OnceValues(func() (string, error) {
	if helpers := os.Getenv("PERCH_TEST_HELPERS"); helpers != "" {
		return filepath.Join(helpers, "fake-claude"), nil
	}
	path := filepath.Join(os.Getenv("HOME"), "fake-claude")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", path,
		"perch/agents/agenttest/fake/cmd/fake-claude").CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return path, nil
})

// Agent is one installation of the fake agent.
type Agent struct {
	Path, Home string
	t          testing.TB
}

// New installs the agent. The test must run under isolate.Main.
func New(t testing.TB) Agent {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return Agent{path, t.TempDir(), t}
}

// Env makes a server use the agent as its Claude Code.
func (a Agent) Env() []string { return []string{"CLAUDE_BIN=" + a.Path, HomeVar + "=" + a.Home} }

// Journal returns the entries of one kind, in order.
func (a Agent) Journal(what string) (entries []Entry) {
	a.t.Helper()
	content, err := os.ReadFile(filepath.Join(a.Home, "journal"))
	if err != nil && !os.IsNotExist(err) {
		a.t.Fatal(err)
	}
	for line := range bytes.Lines(content) {
		if e := (Entry{}); json.Unmarshal(line, &e) == nil && e.What == what {
			entries = append(entries, e)
		}
	}
	return entries
}

// Open lets every "wait GATE" go on.
func (a Agent) Open(gate string) {
	a.t.Helper()
	if err := os.WriteFile(filepath.Join(a.Home, "gate-"+gate), nil, 0o600); err != nil {
		a.t.Fatal(err)
	}
}
