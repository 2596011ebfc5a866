package acp

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"perch/agents"
	"perch/store"
)

func TestRosterTakesCommandsAsPeopleTypeThem(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	db, err := store.Open(t.Context(), filepath.Join(t.TempDir(), "perch.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	roster, err := LoadRoster(t.Context(), db, OpenCode{})
	if err != nil {
		t.Fatal(err)
	}
	for typed, want := range map[string][]string{
		"\ufeff gemini  --acp \r\n":         {"gemini", "--acp"},
		"gemini —acp":                       {"gemini", "--acp"},
		"~/bin/agent “two words” 'a $b' *":  {"/home/me/bin/agent", "two words", "a $b", "*"},
		`"$HOME/my tools/agent" --name=a=b`: {"/home/me/my tools/agent", "--name=a=b"},
	} {
		agent, err := roster.Put(t.Context(), CustomAgentRequest{Title: " My  Agent! ", Command: typed})
		command, _ := agent.Command(agents.Launch{Trusted: true})
		if got := append([]string{agent.Info().Executable}, command.Args...); err != nil || agent.Name != "my-agent" ||
			!slices.Equal(got, want) {
			t.Errorf("%q gives %+v, %q, %v", typed, agent, got, err)
		}
	}
	for _, c := range []struct{ title, command, cause string }{
		{"OpenCode", "opencode acp", "built-in"},
		{"my agent", "other", "name is taken"},
		{"!!", "agent", "no letter"},
		{"A", " ", "empty"},
		{"A", "agent | tee log", "cannot be read"},
		{"A", "agent $(id)", "cannot be read"},
		{"A", "agent 'open", "cannot be read"},
		{"A", "agent\nother", "more than one line"},
		{"A", "agent --key $KEY", "variable KEY"},
		{"A", "KEY=secret agent", "setting a variable"},
		{"A", "./agent", "relative"},
	} {
		_, err := roster.Put(t.Context(), CustomAgentRequest{Title: c.title, Command: c.command})
		if problem, ok := errors.AsType[*agents.Problem](err); !ok || !strings.Contains(problem.Detail, c.cause) ||
			problem.Remedy == "" {
			t.Errorf("%q as %q gives %v", c.command, c.title, err)
		}
	}
	if again, err := LoadRoster(t.Context(), db); err != nil || len(again.Custom()) != 1 ||
		!slices.Equal(again.Custom(), roster.Custom()) {
		t.Errorf("stored %+v, %v", again.Custom(), err)
	}
}
