package session

import (
	"time"

	"perch/agents/eventlog"
)

const (
	// postEvery paces a command that prints without a pause.
	postEvery = 200 * time.Millisecond
	// pollEvery paces an agent that has to be asked for output.
	pollEvery = time.Second
)

// liveOutput is what the running turn's commands have printed.
type liveOutput struct {
	outputs        eventlog.Outputs
	changed        bool // since it was last posted
	postAt, pollAt time.Time
}

func (s *sink) Printed(call, text string, replace bool) {
	if s.state.Running() && s.printed.outputs.Add(call, text, replace) {
		s.printed.changed = true
	}
}

func (o *owner) dropOutput(call string) {
	if o.printed.outputs.Drop(call) {
		o.printed.changed, o.printed.postAt = true, time.Time{}
	}
}

func (o *owner) mustPoll() bool {
	return o.run != nil && o.state.Running() && o.private.Run.Ending == "" && o.run.Conversation.Printing()
}

// pollOutput asks the agent only while somebody is looking, since each question costs a commit.
func (o *owner) pollOutput() {
	if !o.mustPoll() || time.Now().Before(o.printed.pollAt) {
		return
	}
	o.printed.pollAt = time.Now().Add(pollEvery)
	if o.board.OutputsWanted() {
		o.run.Conversation.Poll((*sink)(o))
	}
}

// postOutput follows a commit, so that readers know a call before they get its output.
func (o *owner) postOutput() {
	p := &o.printed
	if !o.state.Running() && len(p.outputs) > 0 {
		*p = liveOutput{changed: true}
	}
	if p.changed && !time.Now().Before(p.postAt) {
		o.board.PostOutputs(p.outputs)
		p.changed, p.postAt = false, time.Now().Add(postEvery)
	}
}

// orOutputDue brings a deadline forward to when output is next posted or asked for. The zero time is no deadline.
func (o *owner) orOutputDue(deadline time.Time) time.Time {
	if o.printed.changed && (deadline.IsZero() || o.printed.postAt.Before(deadline)) {
		deadline = o.printed.postAt
	}
	if o.mustPoll() && (deadline.IsZero() || o.printed.pollAt.Before(deadline)) {
		deadline = o.printed.pollAt
	}
	return deadline
}
