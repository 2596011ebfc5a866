package claude_test

import (
	"testing"

	"perch/agents"
	"perch/agents/claude"
)

// recorder stands where the session does. It rebuilds the conversation from its saved state for every call, as if the
// server were restarted each time.
type recorder struct {
	t      *testing.T
	launch agents.Launch
	saved  []byte

	events  []agents.Payload
	frames  []string
	modes   []agents.Mode
	kept    string
	ready   bool
	failure *agents.Problem
	check   func(agents.ToolCall) agents.Verdict
}

func (r *recorder) do(act func(agents.Conversation)) {
	r.t.Helper()
	conversation, err := claude.New().Conversation(r.launch, r.saved)
	if err != nil {
		r.t.Fatal(err)
	}
	act(conversation)
	r.saved = conversation.Save()
}

func (r *recorder) read(lines ...string) {
	for _, line := range lines {
		r.do(func(c agents.Conversation) { c.Read([]byte(line), r) })
	}
}

func (r *recorder) Emit(payload agents.Payload)               { r.events = append(r.events, payload) }
func (r *recorder) Write(frame []byte)                        { r.frames = append(r.frames, string(frame)) }
func (r *recorder) Printed(string, string, bool)              {}
func (r *recorder) Delta(string, bool, string)                {}
func (r *recorder) Finish(string)                             {}
func (r *recorder) Ready()                                    { r.ready = true }
func (r *recorder) Fail(problem *agents.Problem)              { r.failure = problem }
func (r *recorder) Offer(agents.Catalog)                      {}
func (r *recorder) ModeChanged(mode agents.Mode)              { r.modes = append(r.modes, mode) }
func (r *recorder) ModelKept(model, effort string)            { r.kept = model + " " + effort }
func (r *recorder) MayReload() bool                           { return true }
func (r *recorder) Check(call agents.ToolCall) agents.Verdict { return r.check(call) }

func emitted[P agents.Payload](r *recorder) (found []P) {
	for _, event := range r.events {
		if payload, ok := event.(P); ok {
			found = append(found, payload)
		}
	}
	return found
}
