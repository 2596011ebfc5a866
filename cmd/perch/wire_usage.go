package main

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"perch/agents/usage"
	"perch/node/terminal"
)

func pricePath(data string) string { return filepath.Join(data, "prices.txt") }

func wireUsage(_ context.Context, w *wiring) error {
	service := usage.New(usage.Config{
		Store: w.store, Places: w.api.Accounts.Service.Places, PriceFile: pricePath(w.data),
	})
	w.api.Usage.Usage = service
	w.run(service.Run)
	return nil
}

func usageCommands(g *globals) []*cobra.Command {
	cmd := &cobra.Command{
		Use: "usage", Short: "Show this machine's tokens and their cost at list price, for all time",
		Args: cobra.NoArgs,
	}
	by := cmd.Flags().String("by", "model", "the `column` to group by: day, model, agent or project")
	asJSON := jsonFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		column := strings.ToLower(strings.TrimSpace(*by))
		index := slices.Index([]string{"day", "model", "agent", "project"}, column)
		if index < 0 {
			return fmt.Errorf("cannot group by %q; use day, model, agent or project", *by)
		}
		server, err := g.client()
		report := usage.UsageReport{Scanning: true}
		for err == nil && report.Scanning {
			err = server.call(cmd.Context(), "GET", "/api/v1/usage", nil, &report)
		}
		if err != nil {
			return err
		}
		for _, problem := range report.Problems {
			say(cmd.ErrOrStderr(), "%s", problem)
		}
		if *asJSON {
			return printJSON(cmd, report)
		}
		groups := map[string]usage.Spent{}
		for _, row := range report.Rows {
			name := []string{row.Day, row.Model, row.Agent, fromHome(row.Project)}[index]
			sum := groups[name]
			sum.Add(row.Spent)
			groups[name] = sum
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		line := func(name string, s usage.Spent) {
			say(table, "%s\t%d\t%d\t%d\t%d\t%d\t%s", terminal.Cell(name, 80), s.Input, s.Output, s.CacheRead,
				s.CacheWrite+s.CacheWrite1h, s.TotalTokens, cost(s))
		}
		say(table, "%s\tINPUT\tOUTPUT\tCACHE READ\tCACHE WRITE\tTOKENS\tCOST", strings.ToUpper(column))
		for _, name := range slices.Sorted(maps.Keys(groups)) {
			line(name, groups[name])
		}
		line("Total", report.Spent)
		say(table, "\nThis is the cost at list price, not a bill.")
		for _, source := range report.Sources {
			say(table, "Prices: %s, %s.", source.Name, source.Date)
		}
		return table.Flush()
	}
	return []*cobra.Command{cmd}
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
