package machinecmd

import (
	"fmt"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/account"
	"perch/cmd/perch/cli"
)

func (a *accountCLI) list() *cobra.Command {
	cmd := &cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: "List the accounts, with their login and quota",
		Args: cobra.NoArgs,
	}
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		var list account.Accounts
		if err := account.CheckAccounts.Call(cmd.Context(), a, struct{}{}, &list); err != nil {
			return err
		} else if *asJSON {
			return cli.PrintJSON(cmd, list)
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		cli.Say(table, "AGENT\tACCOUNT\tLOGIN\tQUOTA")
		for _, one := range list.Accounts {
			login, quota := "unknown", quotaWords(one)
			switch {
			case one.Problem != nil && one.Problem.Code == agents.CodeSecretMissing:
				login, quota = "key missing", one.Problem.Remedy
			case one.Problem != nil:
				login, quota = "not installed", ""
			case len(one.Models) > 0:
				login = "not needed"
			case one.SignedIn == nil:
			case *one.SignedIn:
				login = "signed in"
			default:
				login, quota = "signed out", ""
			}
			cli.Say(table, "%s\t%s\t%s\t%s", one.Agent, one.Name, login, quota)
		}
		return table.Flush()
	}
	return cmd
}

func quotaWords(a account.Account) string {
	if a.Quota == nil {
		return a.NoQuota
	}
	const moment = "Mon 15:04"
	var parts []string
	if a.Quota.Spent {
		parts = append(parts, "spent")
	}
	for _, window := range a.Quota.Windows {
		part := fmt.Sprintf("%.0f%% of %gh", 100*window.Used, float64(window.Minutes)/60)
		if days := window.Minutes / (24 * 60); days > 0 {
			part = fmt.Sprintf("%.0f%% of %dd", 100*window.Used, days)
		}
		if !window.Resets.IsZero() {
			part += " until " + window.Resets.Local().Format(moment)
		}
		parts = append(parts, part)
	}
	return strings.Join(append(parts, "reported "+time.Since(a.Quota.Reported).Round(time.Second).String()+" ago"),
		", ")
}
