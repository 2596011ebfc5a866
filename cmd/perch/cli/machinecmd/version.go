package machinecmd

import (
	"runtime"

	"github.com/spf13/cobra"

	"perch/cmd/perch/cli"
)

func (g Commands) Version() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs}
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *asJSON {
			return cli.PrintJSON(cmd,
				map[string]string{"version": g.Build.Version, "os": runtime.GOOS, "arch": runtime.GOARCH})
		}
		cli.Say(cmd.OutOrStdout(), "perch %s %s/%s", g.Build.Version, runtime.GOOS, runtime.GOARCH)
		return nil
	}
	return cmd
}
