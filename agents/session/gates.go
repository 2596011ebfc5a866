package session

import (
	"perch/agents"
	"perch/agents/session/gates"
)

// cleared reports whether the gates have passed the next prompt. The owner is woken when they have decided.
func (o *owner) cleared() bool {
	check := o.gateCheck
	switch {
	case len(o.m.gates) == 0:
		return true
	case !check.Fits(o.state):
		o.beginGateCheck()
		return false
	case !check.Done():
		return false
	case check.Err == nil:
		return true
	}
	o.dropGateCheck()
	if check.PauseOwner == "" {
		o.trouble(agents.LaunchProblem(check.Err))
	} else {
		o.setPause(check.PauseOwner, agents.LaunchProblem(check.Err))
	}
	return false
}

func (o *owner) beginGateCheck() {
	o.dropGateCheck()
	check := gates.New(o.m.life, o.state)
	o.gateCheck = check
	run := func() {
		defer o.wake()
		check.Run(o.m.gates)
	}
	// A gate may read the session from the store, so it starts after the commit.
	o.draft.then(func() { o.m.workers.Go(run) })
}

// dropGateCheck forgets a check, whose verdict no longer counts.
func (o *owner) dropGateCheck() {
	if o.gateCheck != nil {
		o.gateCheck.Cancel()
		o.gateCheck = nil
	}
}
