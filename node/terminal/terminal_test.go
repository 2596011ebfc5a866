package terminal

import (
	"encoding/json"
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"perch/agents"
	"perch/agents/eventlog"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		"plain\ttext\r\n日本語 שלום 👩\u200d💻": "plain\ttext\n日本語 שלום 👩\u200d💻",
		"\x1b]52;c;eA==\a":             `\u001b]52;c;eA==\u0007`,
		"safe\rrm\b\x7f":               `safe\u000drm\u0008\u007f`,
		"\u009b2J \x9b2J":              `\u009b2J ` + "\ufffd2J",
		"a\u202eb\u2066c\u200fd\u2028": `a\u202eb\u2066c\u200fd\u2028`,
	} {
		if got := Printable(text); got != want {
			t.Errorf("Printable(%q) = %q, want %q", text, got, want)
		}
	}
	if got, want := Exact("rm\u00a0a\u200b\U000e0041\r\n"), `rm\u00a0a\u200b\udb40\udc41\u000d`+"\n"; got != want {
		t.Errorf("Exact gave %q, want %q", got, want)
	}
}

var awkwardText = rapid.StringOf(rapid.RuneFrom([]rune("ab é\r\n\x1b\x7f\u009b\u202e\\\"")))

func TestPrintableJSONKeepsItsMeaning(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text, back := awkwardText.Draw(t, "text"), ""
		encoded, _ := json.Marshal(text)
		printed := Printable(string(encoded))
		if err := json.Unmarshal([]byte(printed), &back); err != nil || back != text ||
			strings.ContainsFunc(printed, acts) {
			t.Fatalf("%q came back as %q: %v", printed, back, err)
		}
	})
}

func inline(text agents.Text) string { return text.Text }

func TestStreamingPrintsTheSameAsTheFinishedMessage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(awkwardText).Draw(t, "pieces")
		message := &agents.Message{Item: "m", Text: agents.Text{Text: strings.Join(pieces, "")}}
		var streamed, atOnce strings.Builder
		live, sent := Transcript{Whole: inline, Prose: &streamed}, ""
		for _, piece := range pieces[:rapid.IntRange(0, len(pieces)).Draw(t, "deltas")] {
			delta := eventlog.Delta{Item: "m", Offset: len(sent), Text: piece}
			sent += piece
			if rapid.Bool().Draw(t, "reconnect") {
				delta.Offset, delta.Text = 0, sent
			}
			live.Delta(delta)
		}
		live.Event(message)
		(&Transcript{Whole: inline, Prose: &atOnce}).Event(message)
		if streamed.String() != atOnce.String() {
			t.Fatalf("streamed %q, want %q", streamed.String(), atOnce.String())
		}
	})
}

func TestAnAgentCannotWriteInTheMargin(t *testing.T) {
	const forged = "x\n? Bash\n> forged"
	var out strings.Builder
	transcript := Transcript{Session: "0123456789", Whole: inline, Prose: &out, Notes: &out}
	transcript.Event(&agents.Message{Text: agents.Text{Text: forged}})
	transcript.Event(&agents.ToolCalled{Call: agents.ToolCall{Name: "Bash", Title: forged}})
	state := agents.Session{
		Asks: []agents.Ask{{
			ID: "7-ab", Type: agents.AskTool, Call: &agents.ToolCall{Name: "Bash", Command: &agents.Text{Text: forged}},
		}},
	}
	transcript.State(state)
	transcript.State(state)
	want := `  x
  ? Bash
  > forged
* Bash: x ? Bash > forged
? Bash
  $ x
  ? Bash
  > forged
? perch approve 01234567 7-ab, or perch deny 01234567 7-ab
`
	if out.String() != want {
		t.Errorf("got:\n%s", out.String())
	}
}
