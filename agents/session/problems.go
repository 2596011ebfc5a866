package session

import (
	"errors"

	"perch/agents"
)

func errNoSession() error {
	return agents.Problemf(agents.CodeNotFound, "There is no such session.").
		WithRemedy("It may have been deleted; check the session list.")
}

func errBusy() error {
	return agents.Problemf(agents.CodeBusy, "The session is busy.").WithRemedy("Wait for it, or stop it.")
}

func errClosing() error {
	return agents.Problemf(agents.CodeUnavailable, "perch is stopping.").WithRemedy("Try again in a moment.")
}

func errEpochChanged() error {
	return agents.Problemf(agents.CodeEpochChanged, "The database was restored since this cursor was made.").
		WithRemedy("Read the session again without a cursor.")
}

func hasCode(err error, code string) bool {
	p, ok := errors.AsType[*agents.Problem](err)
	return ok && p.Code == code
}

// asProblem words an error of a launch.
func asProblem(err error) *agents.Problem {
	if p, ok := errors.AsType[*agents.Problem](err); ok {
		return p
	}
	return agents.Problemf(agents.CodeAgentFailed, "The agent could not be started: %v.", err).
		WithRemedy("Your prompt is kept. Fix the cause, then try again.")
}
