package session

import (
	"errors"
	"fmt"

	"perch/agents"
)

func problem(code, remedy, format string, args ...any) *agents.Problem {
	return &agents.Problem{Code: code, Detail: fmt.Sprintf(format, args...), Remedy: remedy}
}

func errNoSession() error {
	return problem(agents.CodeNotFound, "It may have been deleted; check the session list.", "There is no such session.")
}

func errBusy() error {
	return problem(agents.CodeBusy, "Wait for it, or stop it.", "The session is busy.")
}

func errClosing() error {
	return problem(agents.CodeUnavailable, "Try again in a moment.", "perch is stopping.")
}

func errEpochChanged() error {
	return problem(agents.CodeEpochChanged, "Read the session again without a cursor.", "The database was restored since this cursor was made.")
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
	return problem(agents.CodeAgentFailed, "Your prompt is kept. Fix the cause, then try again.", "The agent could not be started: %v.", err)
}
