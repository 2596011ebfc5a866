// Package travelcmd has the commands that take a session to another agent or machine.
package travelcmd

import "perch/cmd/perch/cli"

// Commands is a group for cli.Root: each method that returns a command adds it.
type Commands struct{ *cli.Env }
