package telegram

import (
	"maps"
	"slices"

	"perch/agents"
	"perch/node/channel"
	"perch/store"
)

// shownCalls remembers the event that gave each tool call its line, since a call is logged again when it changes. A
// batch that is read twice, after a failed commit, gets the same answers both times.
type shownCalls map[shownCall]int64

type shownCall struct {
	session, id string
	turn        int64
}

// repeats reports whether an event is of a call that an earlier one has shown.
func (c shownCalls) repeats(e store.Event, payload agents.Payload) bool {
	called, ok := payload.(*agents.ToolCalled)
	if !ok {
		return false
	}
	call := shownCall{e.Session, called.Call.ID, e.Turn}
	if _, shown := c[call]; !shown {
		c[call] = e.Seq
	}
	return c[call] != e.Seq
}

// prune forgets, before a batch, the turns that lie behind it and the sessions that no chat follows.
func (c shownCalls) prune(events []store.Event, chats []channel.Chat) {
	turns := map[string]int64{}
	for _, e := range slices.Backward(events) {
		turns[e.Session] = e.Turn
	}
	maps.DeleteFunc(c, func(call shownCall, _ int64) bool {
		return call.turn < turns[call.session] ||
			!slices.ContainsFunc(chats, func(chat channel.Chat) bool { return chat.Session == call.session })
	})
}
