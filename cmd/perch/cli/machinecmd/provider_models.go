package machinecmd

import (
	"strconv"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"perch/agents/feature"
	"perch/agents/provider"
	"perch/cmd/perch/cli"
)

func (p *providerCLI) models() *cobra.Command {
	cmd := &cobra.Command{Use: "models NAME", Short: "Ask a provider which models it serves", Args: cli.Takes(1, 1)}
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		stored, err := p.find(cmd, args[0])
		if err != nil {
			return err
		}
		var request feature.Body[provider.NewProvider]
		request.Body.Name, request.Body.ProviderSettings = stored.Name, stored.ProviderSettings
		var offered provider.OfferedModels
		if err := provider.ListOfferedModels.Call(cmd.Context(), p, request, &offered); err != nil {
			return err
		}
		if *asJSON {
			return cli.PrintJSON(cmd, offered)
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		cli.Say(table, "MODEL\tWINDOW")
		for _, m := range offered.Models {
			window := "unknown"
			if m.Window > 0 {
				window = strconv.FormatInt(m.Window, 10)
			}
			cli.Say(table, "%s\t%s", m.Name, window)
		}
		return table.Flush()
	}
	return cmd
}
