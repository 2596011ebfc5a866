package perchtest

import (
	"encoding/json"
	"fmt"
	"strings"

	"perch/agents"
)

// Session drives one session through a client, and fails the test on any refusal.
type Session struct {
	Client
	ID string
	// Path is the session's route, and Dir its folder.
	Path, Dir string
}

// NewSession creates a session from the fields of POST /sessions. Its folder is a new one unless they name it.
func (c Client) NewSession(fields map[string]any) Session {
	c.T.Helper()
	request := map[string]any{"dir": c.T.TempDir()}
	for name, value := range fields {
		request[name] = value
	}
	var reply struct{ Session agents.Session }
	c.Call("POST", "/api/v1/sessions", request, &reply)
	return Session{c, reply.Session.ID, "/api/v1/sessions/" + reply.Session.ID, reply.Session.Spec.Dir}
}

// State is the session as it is now.
func (s Session) State() (state agents.Session) {
	s.T.Helper()
	s.Call("GET", s.Path, nil, &state)
	return state
}

// Send queues a prompt.
func (s Session) Send(text string) agents.Prompt {
	s.T.Helper()
	var reply struct{ Prompt agents.Prompt }
	s.Call("POST", s.Path+"/prompts", map[string]any{"text": text}, &reply)
	return reply.Prompt
}

// Change applies the fields of PATCH /sessions/{id}.
func (s Session) Change(fields map[string]any) {
	s.T.Helper()
	s.Call("PATCH", s.Path, fields, nil)
}

// Answer decides an ask.
func (s Session) Answer(ask agents.Ask, answer agents.Answer) {
	s.T.Helper()
	s.Call("POST", s.Path+"/asks/"+ask.ID, answer, nil)
}

// Await returns the first state that meets the condition.
func (s Session) Await(what string, holds func(agents.Session) bool) (state agents.Session) {
	s.T.Helper()
	met := false
	defer func() {
		s.T.Helper()
		if !met {
			last, _ := json.Marshal(state)
			s.T.Logf("the session was last: %s", last)
		}
	}()
	Await(s.T, what, func() bool { state = s.State(); return holds(state) })
	met = true
	return state
}

// AwaitAsk returns the oldest open ask, once there is one.
func (s Session) AwaitAsk() agents.Ask {
	s.T.Helper()
	return s.Await("an ask", func(state agents.Session) bool { return len(state.Asks) > 0 }).Asks[0]
}

// AwaitRest returns once nothing runs and nothing will: the session is idle, or waits behind a pause.
func (s Session) AwaitRest() agents.Session {
	s.T.Helper()
	return s.Await("the session to rest", func(state agents.Session) bool {
		return state.Status == agents.StatusIdle || state.Status == agents.StatusWaiting
	})
}

// Run sends a prompt and returns the state after its turn, which must complete.
func (s Session) Run(text string) agents.Session {
	s.T.Helper()
	s.Send(text)
	state := s.AwaitRest()
	if state.Status != agents.StatusIdle || state.Turn.Outcome != agents.OutcomeCompleted {
		s.T.Fatalf("the turn did not complete: %+v, pauses %+v", state.Turn, state.Pauses)
	}
	return state
}

// Events is the whole log.
func (s Session) Events() (events []agents.Event) {
	s.T.Helper()
	for more := true; more; {
		var page struct {
			Events []agents.Event
			More   bool
		}
		s.Call("GET", fmt.Sprintf("%s/events?after=%d", s.Path, len(events)), nil, &page)
		events, more = append(events, page.Events...), page.More
	}
	return events
}

// Said is the main agent's finished prose, a line for each message.
func (s Session) Said() string {
	s.T.Helper()
	var lines []string
	for _, message := range Payloads[agents.Message](s) {
		if !message.Thinking && message.Parent == "" {
			lines = append(lines, message.Text.Text)
		}
	}
	return strings.Join(lines, "\n")
}

// Payloads is the data of a session's events of one kind, in order.
func Payloads[T any, P interface {
	*T
	agents.Payload
}](s Session) (found []T) {
	s.T.Helper()
	for _, e := range s.Events() {
		if payload := new(T); e.Kind == P(payload).Kind() {
			if err := json.Unmarshal(e.Data, payload); err != nil {
				s.T.Fatal(err)
			}
			found = append(found, *payload)
		}
	}
	return found
}
