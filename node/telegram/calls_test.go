package telegram

import (
	"testing"

	"perch/agents"
	"perch/node/channel"
	"perch/store"
)

func TestACallHasOneLineEvenIfItsBatchIsRepeatedAndIsForgottenAfterItsTurn(t *testing.T) {
	shown, call := shownCalls{}, &agents.ToolCalled{Call: agents.ToolCall{ID: "never finished"}}
	chats := []channel.Chat{{Session: "s"}}
	batch := []store.Event{{Session: "s", Seq: 1, Turn: 1}, {Session: "s", Seq: 2, Turn: 1}}
	for range 2 {
		shown.prune(batch, chats)
		if shown.repeats(batch[0], call) || !shown.repeats(batch[1], call) {
			t.Errorf("only the first event must have a line: %v", shown)
		}
	}
	shown.prune([]store.Event{{Session: "s", Seq: 3, Turn: 2}}, chats)
	if len(shown) != 0 {
		t.Errorf("after the turn: %v", shown)
	}
	shown.repeats(batch[0], call)
	shown.prune(nil, nil)
	if len(shown) != 0 {
		t.Errorf("with no chat: %v", shown)
	}
}
