// Package checkoutcmd has the commands that work on a session's files, from a clone to a merge.
package checkoutcmd

import "perch/cmd/perch/cli"

// Commands is a group for cli.Root.
type Commands struct{ *cli.Env }
