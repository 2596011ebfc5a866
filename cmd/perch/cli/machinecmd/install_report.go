package machinecmd

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"perch/agents/contain"
	"perch/cmd/perch/cli"
	"perch/node"
	"perch/node/install"
	"perch/node/status"
)

// addressLimit is how long an installer waits for the new service's tailnet address.
const addressLimit = 90 * time.Second

// reportInstall prints what runs, and both ways in.
func reportInstall(ctx context.Context, out io.Writer, g Commands, instance install.Instance, result install.Result) {
	program := instance.Title()
	dir := filepath.Dir(instance.Program())
	if !slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), func(entry string) bool {
		return filepath.Clean(entry) == dir
	}) {
		program = shellLine(instance.Program())
		cli.Say(out, "%s is not on your PATH; add it to type just `%s`.", dir, instance.Title())
	}
	switch {
	case result.Service != "":
		cli.Say(out, "perch %s is installed and running, as %s.", g.Build.Version, result.Service)
		if names := instance.LeftBehind(g.Drivers); len(names) > 0 {
			cli.Say(out,
				"The service does not have this shell's %s. If the agents need that, run\n  %s install --env %s",
				strings.Join(names, ", "), program, strings.Join(names, " --env "))
		}
	case result.Stale:
		cli.Say(out, "perch %s is installed, and the earlier one is still running: %s. Then start it with\n  %s",
			g.Build.Version, install.StopHint(instance.Data), shellLine(instance.Command()...))
	default:
		cli.Say(out, "perch %s is installed. Start it with\n  %s", g.Build.Version, shellLine(instance.Command()...))
	}

	local, _, err := node.Find(instance.Data)
	if port := instance.Flags["local-port"]; err != nil && port != "0" {
		local = "http://localhost:" + port
	} else if err != nil {
		local = "on a free port"
	}
	cli.Say(out, "\nOn this machine: %s (`%s open` signs a browser in)", local, program)
	switch {
	case !result.HasIdentity && result.Joined == nil:
		cli.Say(out, "To add your phone, run `%s login`, or install again with an auth key in TS_AUTHKEY.", program)
	case result.Service != "":
		reportTailnet(out, program, awaitTailnet(ctx, g))
	case result.Joined != nil:
		reportTailnet(out, program, *result.Joined)
	default:
		_, now, _ := g.serverStatus(ctx)
		reportTailnet(out, program, now)
	}
	test := contain.SelfTest{Program: instance.Program(), Environ: os.Environ()}
	if problem := test.Run(ctx); problem != nil {
		cli.Say(out, "%s %s", problem.Detail, problem.Remedy)
	}
	cli.Say(out, "`%s doctor` checks the agents and their logins.", program)
}

func reportTailnet(out io.Writer, program string, tailnet status.Tailnet) {
	if tailnet.URL == "" {
		cli.Say(out, "On your phone:   `%s status` shows the address once the machine is up on the tailnet.", program)
	} else {
		cli.Say(out, "On your phone:   %s (with Tailscale on)", tailnet.URL)
		cli.PrintQR(out, tailnet.URL)
	}
	for _, problem := range tailnet.Problems {
		if problem.Code == "no_owner" {
			problem.Remedy = "A tagged key needs PERCH_OWNER or a grant: run `PERCH_OWNER=you@example.com " + program +
				" install`, or grant perch.internal/cap/owner in the tailnet's access policy."
		}
		cli.SayProblem(out, problem)
	}
}

// awaitTailnet returns once the server has an address, or a problem that waiting will not cure.
func awaitTailnet(ctx context.Context, g Commands) (last status.Tailnet) {
	ctx, cancel := context.WithTimeout(ctx, addressLimit)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
		if _, now, err := g.serverStatus(ctx); err == nil {
			last = now
		}
		if last.URL != "" || len(last.Problems) > 0 && last.State != status.Running {
			break
		}
	}
	return last
}

// shellLine is a command as a person would paste it.
func shellLine(words ...string) string {
	var line []string
	for _, word := range words {
		prefix := ""
		if name, value, ok := strings.Cut(word, "="); ok && strings.HasPrefix(name, "--") {
			prefix, word = name+"=", value
		}
		quoted, _ := syntax.Quote(word, syntax.LangBash) // It fails only for a NUL, which no argument can hold.
		line = append(line, prefix+quoted)
	}
	return strings.Join(line, " ")
}
