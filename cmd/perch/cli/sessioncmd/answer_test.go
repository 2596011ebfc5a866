package sessioncmd

import (
	"slices"
	"strings"
	"testing"

	"perch/agents"
	"perch/cmd/perch/cli"
)

func TestAnAskIsNeverGuessed(t *testing.T) {
	ask := func(id, command string) agents.Ask {
		return agents.Ask{
			ID: id, Type: agents.AskTool, Call: &agents.ToolCall{Name: "Bash", Command: &agents.Text{Text: command}},
		}
	}
	s := cli.Session{Session: agents.Session{Asks: []agents.Ask{ask("7-ab", "make"), ask("9-ab", "rm -r out")}}}
	for _, named := range [][]string{nil, {"8-ab"}, {""}} {
		if _, err := openAsk(s, named); err == nil || !strings.Contains(err.Error(), "9-ab Bash\n  $ rm -r out") {
			t.Errorf("naming %q: %v", named, err)
		}
	}
	if found, err := openAsk(s, []string{"9-AB "}); err != nil || found.ID != "9-ab" {
		t.Errorf("found %q: %v", found.ID, err)
	}
}

func TestTypedAnswers(t *testing.T) {
	question := agents.Question{
		Multiple: true, Choices: []agents.Choice{{Label: "Red"}, {Label: "Blue"}, {Label: "Yes, both"}},
	}
	for typed, want := range map[string][]string{
		" red":          {"Red"},
		"blue, RED":     {"Blue", "Red"},
		"yes, both":     {"Yes, both"},
		"red, but dark": {"red, but dark"},
	} {
		if got := chosen(question, typed); !slices.Equal(got, want) {
			t.Errorf("%q is read as %q, want %q", typed, got, want)
		}
	}
}
