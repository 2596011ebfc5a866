package sessioncmd

import (
	"github.com/spf13/cobra"

	"perch/agents/contain"
	"perch/cmd/perch/cli"
)

func (g Commands) Hosts() *cobra.Command {
	cmd := &cobra.Command{Use: "hosts ID", Short: "List the hosts that a contained session has reached or was refused",
		Args: cli.Takes(1, 1), ValidArgsFunction: g.CompleteSessions(false)}
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var c contain.Containment
		s, err := g.Session(cmd.Context(), args[0])
		if err == nil {
			err = contain.Describe.Call(cmd.Context(), s.Patient(), s.In(), &c)
		}
		if err != nil {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, c)
		}
		for _, reach := range c.Reached {
			if reach.Refused != "" {
				reach.Host += " (refused: " + reach.Refused + ")"
			}
			cli.Say(cmd.OutOrStdout(), "%s", reach.Host)
		}
		return nil
	}
	return cmd
}
