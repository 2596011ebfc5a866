package sessioncmd

import (
	"cmp"
	"fmt"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"perch/cmd/perch/cli"
	"perch/node/terminal"
)

func (g Commands) List() *cobra.Command {
	cmd := &cobra.Command{
		Use: "ls", Aliases: []string{"list"}, Short: "List sessions, the most recently active first",
		Args: cobra.NoArgs,
	}
	archived := cmd.Flags().Bool("archived", false, "list the archived ones instead")
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		server, err := g.Client()
		if err != nil {
			return err
		}
		sessions, err := server.Sessions(cmd.Context(), *archived)
		if err != nil {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, sessions)
		} else if len(sessions) == 0 {
			cli.Say(cmd.ErrOrStderr(), "No sessions. `perch new DIR` creates one.")
			return nil
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		cli.Say(table, "ID\tSTATUS\tAGENT\tACTIVE\tFOLDER\tTITLE")
		for _, s := range sessions {
			cli.Say(table, "%s\t%s\t%s\t%s\t%s\t%s", terminal.ShortID(s.ID), s.Status, s.Spec.Agent,
				shortAge(time.Since(s.Active)),
				terminal.Cell(cli.FromHome(s.Spec.Dir), 200), terminal.Cell(cmp.Or(s.Title, "-"), 60))
		}
		return table.Flush()
	}
	return cmd
}

func shortAge(d time.Duration) string {
	switch {
	case d < time.Minute:
		return "now"
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dd", d/(24*time.Hour))
}
