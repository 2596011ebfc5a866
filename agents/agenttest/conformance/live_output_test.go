package conformance

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
	"perch/agents/eventlog"
	"perch/node/nodetest/perchtest"
)

// awaitOutput returns the first output on a socket that holds a text.
func awaitOutput(s socket, text string) eventlog.Output {
	s.t.Helper()
	for {
		var frame struct {
			Type string
			eventlog.Output
		}
		s.next(&frame)
		if frame.Type != "output" {
			continue
		}
		if len(frame.Text) > eventlog.MaxOutput {
			s.t.Fatalf("an output of %d bytes was sent", len(frame.Text))
		}
		if strings.Contains(frame.Text, text) {
			return frame.Output
		}
	}
}

func showsLiveOutput(t *testing.T, tr trial) {
	// What it prints is in none of its own words, so that a search of the database finds output alone.
	const command = "touch started; until [ -e flood ]; do echo early-$((40+2)); sleep 0.2; done; " +
		"seq 20000; echo late-$((40+2)); until [ -e finish ]; do sleep 0.1; done"
	touch := func(name string) {
		if err := os.WriteFile(filepath.Join(tr.Dir, name), nil, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	open := func() socket {
		s := watch(tr.Client, "/api/v1/socket")
		t.Cleanup(func() { s.Close() })
		s.send(map[string]any{"type": "open", "session": tr.ID})
		return s
	}
	tr.Send(agenttest.Prompt("Build it.", step{Call: call{Run: command}}))
	ask, first := tr.AwaitAsk(), open()
	tr.Answer(ask, agents.Answer{Allow: true})

	if output := awaitOutput(first, "early-42\n"); output.Call != ask.Call.ID {
		t.Errorf("the output is of call %q, want %q", output.Call, ask.Call.ID)
	}
	touch("flood")
	awaitOutput(first, "19999\n20000\nlate-42\n")
	awaitOutput(open(), "late-42")

	// A commit saves the driver's state too.
	tr.Change(map[string]any{"title": "Building"})
	for _, name := range []string{"perch.db", "perch.db-wal"} {
		stored, err := os.ReadFile(filepath.Join(tr.server.Data, name))
		if err != nil {
			t.Fatal(err)
		}
		if bytes.Contains(stored, []byte("early-42")) || bytes.Contains(stored, []byte("late-42")) {
			t.Errorf("%s holds the output of a running command", name)
		}
	}

	touch("finish")
	tr.awaitOutcome(agents.OutcomeCompleted)
	results := perchtest.Payloads[agents.ToolFinished](tr.Session)
	if !slices.ContainsFunc(results, func(r agents.ToolFinished) bool { return r.ID == ask.Call.ID && !r.Failed }) {
		t.Errorf("no result for %s in %+v", ask.Call.ID, results)
	}
}
