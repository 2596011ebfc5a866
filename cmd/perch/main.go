// Command perch lets a phone on your tailnet drive the coding agents on this machine.
package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"perch/agents/commands/relay"
	"perch/agents/contain/box"
	"perch/agents/forge"
	"perch/agents/holder"
	"perch/cmd/perch/cli"
	"perch/cmd/perch/cli/checkoutcmd"
	"perch/cmd/perch/cli/machinecmd"
	"perch/cmd/perch/cli/sessioncmd"
	"perch/cmd/perch/cli/travelcmd"
	"perch/node/update"
)

// holdWord makes this binary the holder of one agent.
const holdWord = "hold"

// `make release` sets these with -ldflags -X.
var version, releaseURL, releaseKey, releaseChannel string

func main() {
	if len(os.Args) > 1 && os.Args[1] == holdWord {
		os.Exit(holder.Main(os.Args[2:]))
	}
	if len(os.Args) > 1 && os.Args[1] == relay.Word {
		os.Exit(relay.Main(os.Args[2:]))
	}
	if len(os.Args) > 1 && os.Args[1] == box.Word {
		os.Exit(box.Main(os.Args[2:]))
	}
	if len(os.Args) > 1 && os.Args[1] == box.InitWord {
		os.Exit(box.Init(os.Args[2:]))
	}
	run := func() error { return newRoot().Execute() }
	if len(os.Args) > 1 && os.Args[1] == forge.HelperWord {
		run = func() error { return forge.Helper(os.Args[2:], os.Stdin, os.Stdout) }
	}
	err := run()
	if status, ok := errors.AsType[cli.ExitStatus](err); ok {
		os.Exit(int(status))
	} else if err != nil {
		fmt.Fprintln(os.Stderr, "perch:", cli.Printable(err.Error()))
		os.Exit(1)
	}
}

func newRoot() *cobra.Command {
	env := &cli.Env{Build: thisBuild(), Drivers: builtInDrivers()}
	return cli.Root(env, Commands{env}, sessioncmd.Commands{Env: env}, checkoutcmd.Commands{Env: env},
		machinecmd.Commands{Env: env}, travelcmd.Commands{Env: env})
}

// Commands are the server, and the helpers that agents run under.
type Commands struct{ *cli.Env }

func thisBuild() update.Build {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		version = cmp.Or(version, info.Main.Version)
	}
	return update.Build{Version: cmp.Or(version, "dev"), Channel: cmp.Or(releaseChannel, cli.StableChannel),
		URL: cmp.Or(strings.TrimSpace(os.Getenv("PERCH_RELEASE_URL")), releaseURL), Key: releaseKey}
}
