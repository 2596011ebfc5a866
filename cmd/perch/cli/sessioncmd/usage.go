package sessioncmd

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"perch/agents/usage"
	"perch/cmd/perch/cli"
	"perch/node/terminal"
)

func (g Commands) Usage() *cobra.Command {
	cmd := &cobra.Command{
		Use: "usage", Short: "Show this machine's tokens and their cost at list price, for all time",
		Args: cobra.NoArgs,
	}
	by := cmd.Flags().String("by", "model", "the `column` to group by: day, model, agent or project")
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		column := strings.ToLower(strings.TrimSpace(*by))
		index := slices.Index([]string{"day", "model", "agent", "project"}, column)
		if index < 0 {
			return fmt.Errorf("cannot group by %q; use day, model, agent or project", *by)
		}
		server, err := g.Client()
		report := usage.UsageReport{Scanning: true}
		for err == nil && report.Scanning {
			err = usage.GetUsage.Call(cmd.Context(), server, usage.GetUsageRequest{}, &report)
		}
		if err != nil {
			return err
		}
		for _, problem := range report.Problems {
			cli.Say(cmd.ErrOrStderr(), "%s", problem)
		}
		if *asJSON {
			return cli.PrintJSON(cmd, report)
		}
		groups := map[string]usage.Spent{}
		for _, row := range report.Rows {
			name := []string{row.Day, row.Model, row.Agent, cli.FromHome(row.Project)}[index]
			sum := groups[name]
			sum.Add(row.Spent)
			groups[name] = sum
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		line := func(name string, s usage.Spent) {
			cli.Say(table, "%s\t%d\t%d\t%d\t%d\t%d\t%s", terminal.Cell(name, 80), s.Input, s.Output, s.CacheRead,
				s.CacheWrite+s.CacheWrite1h, s.TotalTokens, cost(s))
		}
		cli.Say(table, "%s\tINPUT\tOUTPUT\tCACHE READ\tCACHE WRITE\tTOKENS\tCOST", strings.ToUpper(column))
		for _, name := range slices.Sorted(maps.Keys(groups)) {
			line(name, groups[name])
		}
		line("Total", report.Spent)
		cli.Say(table, "\nThis is the cost at list price, not a bill.")
		for _, source := range report.Sources {
			cli.Say(table, "Prices: %s, %s.", source.Name, source.Date)
		}
		return table.Flush()
	}
	return cmd
}

func cost(s usage.Spent) string {
	switch s.UnpricedTokens {
	case 0:
		return fmt.Sprintf("$%.2f", s.CostUSD)
	case s.TotalTokens:
		return "unpriced"
	}
	return fmt.Sprintf("$%.2f + unpriced", s.CostUSD)
}
