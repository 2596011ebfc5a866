package policy

import "perch/agents"

// BuiltIn is filled from outside the package, since drivers import it.
var BuiltIn []agents.Driver
