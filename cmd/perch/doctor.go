package main

import (
	"errors"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"perch/node/doctor"
)

func newDoctorCommand(g *globals) *cobra.Command {
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check the running perch from inside, and give a remedy for each failure",
		Args: cobra.NoArgs,
	}
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var checkup doctor.Checkup
		server, err := g.client()
		if err == nil {
			err = server.call(cmd.Context(), "POST", "/api/v1/doctor", nil, &checkup)
		}
		if err != nil {
			checkup.Findings = []doctor.Finding{{Subject: "Server", Level: doctor.LevelFailure, Detail: err.Error(),
				Remedy: "If it should be running, `perch logs` shows why it stopped."}}
		}
		if *asJSON {
			err = printJSON(cmd, checkup)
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

func printFindings(cmd *cobra.Command, findings []doctor.Finding) error {
	marks := map[doctor.Level]string{
		doctor.LevelOK: "ok", doctor.LevelInfo: "-", doctor.LevelWarning: "WARN", doctor.LevelFailure: "FAIL",
	}
	inOneCell := strings.NewReplacer("\n", " ", "\t", " ").Replace
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, f := range findings {
		say(table, "%s\t%s\t%s", marks[f.Level], inOneCell(f.Subject), inOneCell(f.Detail))
		if f.Remedy != "" {
			say(table, "\t\t%s", inOneCell(f.Remedy))
		}
	}
	return table.Flush()
}
