// Package machinecmd has the commands that act on the machine and its settings.
package machinecmd

import "perch/cmd/perch/cli"

// Commands is a group for cli.Root: each method that returns a command adds it.
type Commands struct{ *cli.Env }
