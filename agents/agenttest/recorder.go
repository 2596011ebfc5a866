package agenttest

import (
	"testing"

	"perch/agents"
)

// Recorder stands where a session does, for a driver's tests of frames that no real agent sends on demand. It
// rebuilds the conversation from its saved state for every call, as if the server were restarted each time.
type Recorder struct {
	T      testing.TB
	Driver agents.Driver
	Launch agents.Launch

	Events  []agents.Payload
	Frames  []string
	Catalog agents.Catalog
	Failure *agents.Problem

	saved []byte
	open  map[string]string
}

// Do calls the conversation.
func (r *Recorder) Do(act func(agents.Conversation)) {
	r.T.Helper()
	conversation, err := r.Driver.Conversation(r.Launch, r.saved)
	if err != nil {
		r.T.Fatal(err)
	}
	act(conversation)
	r.saved = conversation.Save()
}

// Read gives the conversation lines from its agent.
func (r *Recorder) Read(lines ...string) {
	for _, line := range lines {
		r.Do(func(c agents.Conversation) { c.Read([]byte(line), r) })
	}
}

// LastFrame is what was last sent to the agent.
func (r *Recorder) LastFrame() string { return r.Frames[len(r.Frames)-1] }

// Emitted returns the recorded events of one type.
func Emitted[P agents.Payload](r *Recorder) (found []P) {
	for _, event := range r.Events {
		if payload, ok := event.(P); ok {
			found = append(found, payload)
		}
	}
	return found
}

func (r *Recorder) Delta(item string, _ bool, text string) {
	if r.open == nil {
		r.open = map[string]string{}
	}
	r.open[item] += text
}

func (r *Recorder) Finish(item string) {
	if text := r.open[item]; text != "" {
		r.Emit(&agents.Message{Item: item, Text: agents.Text{Text: text}})
	}
	delete(r.open, item)
}

func (r *Recorder) Emit(payload agents.Payload)        { r.Events = append(r.Events, payload) }
func (r *Recorder) Write(frame []byte)                 { r.Frames = append(r.Frames, string(frame)) }
func (r *Recorder) Fail(problem *agents.Problem)       { r.Failure = problem }
func (r *Recorder) Offer(catalog agents.Catalog)       { r.Catalog = catalog }
func (*Recorder) Printed(string, string, bool)         {}
func (*Recorder) Ready()                               {}
func (*Recorder) ModeChanged(agents.Mode)              {}
func (*Recorder) ModelKept(string, string)             {}
func (*Recorder) MayReload() bool                      { return true }
func (*Recorder) Check(agents.ToolCall) agents.Verdict { return agents.Verdict{} }
