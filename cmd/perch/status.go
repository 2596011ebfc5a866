package main

import (
	"context"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"perch/node/api"
	"perch/node/status"
)

const joinHint = "run `perch login`, or start perch with an auth key in TS_AUTHKEY"

func (c client) machine(ctx context.Context) (machine api.Machine, err error) {
	err = c.call(ctx, "GET", "/api/v1/machine", nil, &machine)
	return machine, err
}

func newStatusCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use: "status", Short: "Show this machine's addresses, and any problem with its remedy", Args: cobra.NoArgs,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		server, err := g.client()
		if err != nil {
			return err
		}
		machine, err := server.machine(cmd.Context())
		if err != nil {
			return err
		} else if *asJSON {
			return printJSON(cmd, machine)
		}
		out, tailnet := cmd.OutOrStdout(), machine.Tailnet
		say(out, "Machine: %s, perch %s\nLocal:   %s", machine.Name, machine.Version, machine.LocalURL)
		switch {
		case tailnet.URL != "":
			say(out, "Tailnet: %s", tailnet.URL)
		case tailnet.State == status.Running:
			say(out, "Tailnet: joined as %s, fetching its certificate", tailnet.DNSName)
		case tailnet.State == status.Off:
			say(out, "Tailnet: not joined; %s", joinHint)
		default:
			say(out, "Tailnet: %s", strings.ReplaceAll(tailnet.State, "_", " "))
		}
		if len(tailnet.Owners) > 0 {
			say(out, "Owner:   %s", strings.Join(tailnet.Owners, ", "))
		}
		if tailnet.LoginURL != "" {
			say(out, "Log in:  %s", tailnet.LoginURL)
		}
		if tailnet.KeyExpiry != nil {
			say(out, "Expiry:  %s", tailnet.KeyExpiry.Local().Format(time.DateOnly))
		}
		for _, problem := range tailnet.Problems {
			sayProblem(out, problem)
		}
		return nil
	}
	return cmd
}
