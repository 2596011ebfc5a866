package conformance

import (
	"os"
	"testing"

	"perch/agents"
	"perch/agents/agenttest"
)

func followsItsFolder(t *testing.T, tr trial) {
	const prompt = "Where are you now?"
	old := tr.Dir
	tr.Dir += " renamed"
	if err := os.Rename(old, tr.Dir); err != nil {
		t.Fatal(err)
	}
	tr.Change(map[string]any{"dir": tr.Dir})
	tr.Send(agenttest.Prompt(prompt, step{Call: call{Run: "echo moved > moved.txt"}}))
	tr.Answer(tr.AwaitAsk(), agents.Answer{Allow: true})
	tr.awaitOutcome(agents.OutcomeCompleted)
	if !last(t, tr.model.Requests(prompt)).Says("marzipan") {
		t.Error("the agent has lost its conversation")
	}
	if _, err := os.Stat(old); err == nil || tr.file("moved.txt") != "moved\n" {
		t.Errorf("it wrote %q in the new folder; the old one: %v", tr.file("moved.txt"), err)
	}
}
