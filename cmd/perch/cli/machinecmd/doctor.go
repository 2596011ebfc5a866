package machinecmd

import (
	"errors"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"perch/agents/health"
	"perch/cmd/perch/cli"
	"perch/node/doctor"
)

func (g Commands) Doctor() *cobra.Command {
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check the running perch from inside, and give a remedy for each failure",
		Args: cobra.NoArgs,
	}
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var checkup doctor.Checkup
		err := doctor.Examine.Call(cmd.Context(), g, struct{}{}, &checkup)
		if err != nil {
			checkup.Findings = []health.Finding{{Subject: "Server", Level: health.LevelFailure, Detail: err.Error(),
				Remedy: "If it should be running, `perch logs` shows why it stopped."}}
		}
		if *asJSON {
			err = cli.PrintJSON(cmd, checkup)
		} else {
			err = printFindings(cmd, checkup.Findings)
		}
		if err == nil && !checkup.Healthy {
			return errors.New("not every check passed")
		}
		return err
	}
	return cmd
}

func printFindings(cmd *cobra.Command, findings []health.Finding) error {
	marks := map[health.Level]string{
		health.LevelOK: "ok", health.LevelInfo: "-", health.LevelWarning: "WARN", health.LevelFailure: "FAIL",
	}
	inOneCell := strings.NewReplacer("\n", " ", "\t", " ").Replace
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, f := range findings {
		cli.Say(table, "%s\t%s\t%s", marks[f.Level], inOneCell(f.Subject), inOneCell(f.Detail))
		if f.Remedy != "" {
			cli.Say(table, "\t\t%s", inOneCell(f.Remedy))
		}
	}
	return table.Flush()
}
