package machinecmd

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"perch/cmd/perch/cli"
	"perch/node/status"
)

func (g Commands) Status() *cobra.Command {
	cmd := &cobra.Command{
		Use: "status", Short: "Show this machine's addresses, and any problem with its remedy", Args: cobra.NoArgs,
	}
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		server, err := g.Client()
		if err != nil {
			return err
		}
		machine, err := server.Machine(cmd.Context())
		if err != nil {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, machine)
		}
		out, tailnet := cmd.OutOrStdout(), machine.Tailnet
		cli.Say(out, "Machine: %s, perch %s\nLocal:   %s", machine.Name, machine.Version, machine.LocalURL)
		switch {
		case tailnet.URL != "":
			cli.Say(out, "Tailnet: %s", tailnet.URL)
		case tailnet.State == status.Running:
			cli.Say(out, "Tailnet: joined as %s, fetching its certificate", tailnet.DNSName)
		case tailnet.State == status.Off:
			cli.Say(out, "Tailnet: not joined; %s", cli.JoinHint)
		default:
			cli.Say(out, "Tailnet: %s", strings.ReplaceAll(tailnet.State, "_", " "))
		}
		if len(tailnet.Owners) > 0 {
			cli.Say(out, "Owner:   %s", strings.Join(tailnet.Owners, ", "))
		}
		if tailnet.LoginURL != "" {
			cli.Say(out, "Log in:  %s", tailnet.LoginURL)
		}
		if tailnet.KeyExpiry != nil {
			cli.Say(out, "Expiry:  %s", tailnet.KeyExpiry.Local().Format(time.DateOnly))
		}
		if p := machine.Problem; p != nil {
			cli.Say(out, "Problem: %s\n         %s", p.Detail, p.Remedy)
		}
		for _, problem := range tailnet.Problems {
			cli.SayProblem(out, problem)
		}
		return nil
	}
	return cmd
}
