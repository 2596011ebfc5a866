package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"perch/agents"
	"perch/agents/agenttest/isolate"
	"perch/node/nodetest/perchtest"
)

func TestMain(m *testing.M) { isolate.Main(m) }

func TestDemoLeadsFromAPromptToAMergeAndCleansUp(t *testing.T) {
	paceMS = 0
	perch := perchtest.Binary(t)
	scratch, err := os.MkdirTemp("", "demo")
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(scratch)
	t.Setenv("TMPDIR", scratch)
	t.Setenv("DISPLAY", ":none")
	// These stand in for the browser.
	for _, opener := range []string{"xdg-open", "open"} {
		if err := os.WriteFile(filepath.Join(scratch, opener), []byte("#!/bin/sh\necho \"$1\" >\"$TMPDIR/opened\"\n"),
			0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", scratch+":"+os.Getenv("PATH"))
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() { ended <- run(ctx, []string{perch}) }()
	read := func(pattern string) string {
		paths, _ := filepath.Glob(filepath.Join(scratch, pattern))
		content, _ := os.ReadFile(strings.Join(paths, ""))
		return strings.TrimSpace(string(content))
	}
	defer func() {
		stop()
		if err := <-ended; err != nil || read("*/.perch/local-token") != "" {
			t.Errorf("the demo must end cleanly and remove its folder: %v", err)
		}
	}()

	perchtest.Await(t, "the browser to open", func() bool { return read("opened") != "" })
	client := perchtest.Client{T: t, URL: read("*/.perch/local-url"), Token: read("*/.perch/local-token")}
	var list struct{ Sessions []agents.Session }
	client.Call("GET", "/api/v1/sessions", nil, &list)
	s := perchtest.Session{Client: client, ID: list.Sessions[0].ID, Path: "/api/v1/sessions/" + list.Sessions[0].ID}
	for range 3 {
		s.Answer(s.AwaitAsk(), agents.Answer{Allow: true})
	}
	s.AwaitRest()
	results := perchtest.Payloads[agents.ToolFinished](s)
	if said := s.Said(); !strings.HasPrefix(said, label) || !strings.Contains(said, "Fixed.") ||
		!strings.Contains(results[len(results)-2].Output.Text, allPass) {
		t.Errorf("said %q after %+v", said, results)
	}
	s.Call("POST", s.Path+"/comments", map[string]any{"path": "greet.sh", "line": 3, "text": "Why this fix?"}, nil)
	s.Call("POST", s.Path+"/comments/send", map[string]any{}, nil)
	s.Answer(s.AwaitAsk(), agents.Answer{Allow: true})
	s.AwaitRest()
	data, _ := filepath.Glob(scratch + "/*/.perch")
	for _, args := range [][]string{{"check", s.ID, "--run"}, {"commit", s.ID, "-m", "Fix"},
		{"ship", s.ID, "merge-here"}} {
		if out, err := exec.Command(perch, append(args, "--data", data[0])...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %v: %s", args, err, out)
		}
	}
	if merged := read("*/scripted-demo/greet.sh"); !strings.Contains(merged, fixedLine+" # if") {
		t.Errorf("the main checkout has %q", merged)
	}
	s.Send("a question")
	s.Answer(s.AwaitAsk(), agents.Answer{Reason: "Not now."})
	s.AwaitRest()
	if !strings.Contains(s.Said(), "Not now.") {
		t.Errorf("said %q", s.Said())
	}
}
