package machinecmd

import (
	"time"

	"github.com/spf13/cobra"

	"perch/cmd/perch/cli"
	"perch/node/logs"
)

func (g Commands) Logs() *cobra.Command {
	cmd := &cobra.Command{
		Use: "logs", Short: "Print the server's log, whether or not it is running", Args: cobra.NoArgs,
	}
	last := cmd.Flags().UintP("lines", "n", 200, "print the last `N` lines; 0 prints all that are kept")
	follow := cmd.Flags().BoolP("follow", "f", false, "keep printing new lines")
	asJSON := cmd.Flags().Bool("json", false, "print each line as JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		reader, err := logs.Open(string(g.Data))
		if err != nil {
			return err
		}
		defer reader.Close()
		for limit := *last; ; limit = 0 {
			lines, err := reader.Next()
			if limit > 0 && uint(len(lines)) > limit {
				lines = lines[len(lines)-int(limit):]
			}
			for _, line := range lines {
				if !*asJSON {
					line = logs.Format(line)
				}
				cli.Say(cmd.OutOrStdout(), "%s", line)
			}
			if err != nil || !*follow {
				return err
			}
			time.Sleep(250 * time.Millisecond)
		}
	}
	return cmd
}
