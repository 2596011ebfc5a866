package session

import (
	"time"

	"perch/agents"
)

// After returns the state that follows a session's next event, for a reader that needs each state between two
// Updates. A nil payload stands for an event of an unknown kind.
func After(s agents.Session, at time.Time, payload agents.Payload) agents.Session {
	return apply(s, at, payload)
}
