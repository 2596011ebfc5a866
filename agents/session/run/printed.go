package run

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

// Printed is what the running turn's commands have printed.
type Printed struct {
	outputs        eventlog.Outputs
	changed        bool // since it was last posted
	postAt, pollAt time.Time
}

// Add appends to a call's output, or replaces it.
func (p *Printed) Add(call, text string, replace bool) {
	if p.outputs.Add(call, text, replace) {
		p.changed = true
	}
}

// Drop forgets the output of a call that has finished.
func (p *Printed) Drop(call string) {
	if p.outputs.Drop(call) {
		p.changed, p.postAt = true, time.Time{}
	}
}

func (r *Run) mustPoll(running bool) bool {
	return r != nil && running && r.record.Ending == "" && r.Conversation.Printing()
}

// Poll asks the agent only while somebody is looking, since each question costs a commit. r may be nil.
func (p *Printed) Poll(r *Run, running bool, board *eventlog.Board) {
	if !r.mustPoll(running) || time.Now().Before(p.pollAt) {
		return
	}
	p.pollAt = time.Now().Add(pollEvery)
	if board.OutputsWanted() {
		r.Conversation.Poll(r.out)
	}
}

// Post follows a commit, so that readers know a call before they get its output.
func (p *Printed) Post(running bool, board *eventlog.Board) {
	if !running && len(p.outputs) > 0 {
		*p = Printed{changed: true}
	}
	if p.changed && !time.Now().Before(p.postAt) {
		board.PostOutputs(p.outputs)
		p.changed, p.postAt = false, time.Now().Add(postEvery)
	}
}

// Due brings a deadline forward to when output is next posted or asked for. The zero time is no deadline.
func (p *Printed) Due(deadline time.Time, r *Run, running bool) time.Time {
	if p.changed && (deadline.IsZero() || p.postAt.Before(deadline)) {
		deadline = p.postAt
	}
	if r.mustPoll(running) && (deadline.IsZero() || p.pollAt.Before(deadline)) {
		deadline = p.pollAt
	}
	return deadline
}
