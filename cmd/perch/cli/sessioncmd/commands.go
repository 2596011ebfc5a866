// Package sessioncmd has the commands that act on sessions.
package sessioncmd

import "perch/cmd/perch/cli"

// Commands is a group for cli.Root: each method that returns a command adds it.
type Commands struct{ *cli.Env }
