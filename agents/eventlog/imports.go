package eventlog

import (
	"fmt"
	"time"

	"perch/agents"
	"perch/store"
)

// Adoption is a conversation that began outside perch.
type Adoption struct {
	// ID is a UUID that depends only on the source, which makes adopting safe to repeat.
	ID string
	agents.Details
	// Spec is not checked, so that history can be read even where its folder or agent is missing.
	Spec agents.Spec
	// Conversation is the agent's own id, which the next prompt resumes.
	Conversation string
	// ForkAt, if set, makes that prompt go on in a copy of the conversation. See agents.Launch.
	ForkAt          string
	Created, Active time.Time
	// History holds turns, messages, tool calls, asks, compactions and notices. A turn or an ask that it leaves open is
	// closed, and ids of prompts and asks are replaced.
	History []Past
	// Notes go to the agent with the first prompt.
	Notes []string
	// Seed names the blob that tells an agent with no conversation what has happened.
	Seed string
	// Write, if not nil, is committed with the session.
	Write func(*store.Tx) error
}

// Past is an event with the time at which it happened.
type Past struct {
	At      time.Time
	Payload agents.Payload
}

// Extension is what has become of a session's conversation outside perch.
type Extension struct {
	// After is the session's last turn, as the caller saw it.
	After int64
	// Rewound, if not 0, is the first of the turns that the agent has forgotten. They run through After.
	Rewound int64
	// History follows the last turn that the agent remembers.
	History []Past
}

// Empty reports whether nothing has changed.
func (e Extension) Empty() bool { return e.Rewound == 0 && len(e.History) == 0 }

// CheckHistory refuses the kinds of event that only a live session can have.
func CheckHistory(history []Past) error {
	for _, past := range history {
		if !historic(past.Payload) {
			return fmt.Errorf("a history cannot hold a %s event", past.Payload.Kind())
		}
	}
	return nil
}

func historic(payload agents.Payload) bool {
	switch payload.(type) {
	case *agents.TurnStarted, *agents.PromptSteered, *agents.TurnEnded, *agents.Message,
		*agents.ToolCalled, *agents.ToolFinished,
		*agents.AskOpened, *agents.AskClosed, *agents.Compacted, *agents.Cleared, *agents.Notice,
		*agents.AgentSwitched:
		return true
	}
	return false
}
