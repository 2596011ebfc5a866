package policy

import "perch/agents"

// Scope is a session's spec, with the names of the config that its calls must not change unasked.
type Scope struct {
	agents.Spec
	config agents.ConfigNames
}

// For takes every driver of the machine, not only the session's own.
func For(spec agents.Spec, drivers []agents.Driver) Scope {
	return Scope{spec, agents.ConfigNamesOf(drivers)}
}
