package travelcmd

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"perch/agents"
	"perch/agents/compare"
	"perch/cmd/perch/cli"
)

func (g Commands) Compare() *cobra.Command {
	cmd := &cobra.Command{
		Use: "compare [DIR PROMPT --with AGENT[:MODEL]...]", Args: cli.Takes(0, 2),
		Short: "Try one prompt on several agents or models, or list the comparisons",
		Example: "  perch compare . 'Fix the flaky test' --with claude-code:opus --with codex\n" +
			"  perch compare --keep ID",
	}
	with := cmd.Flags().StringSlice("with", nil, "an `agent`, with a colon before its model; give two to six")
	mode := cmd.Flags().String("mode", "", "the `mode`; the machine's default if left out")
	keep := cmd.Flags().String("keep", "", "keep the session with this `id`, and discard the others' worktrees")
	asJSON := cli.JSONFlag(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		list := compare.ComparisonList{Comparisons: make([]compare.Comparison, 1)}
		switch {
		case len(args) == 2 && len(*with) >= 2 && *keep == "":
			var dir cli.Path
			if err := dir.Set(args[0]); err != nil {
				return err
			}
			request := compare.NewComparison{Dir: g.Folder(dir), Prompt: args[1], Mode: cli.TypedMode(*mode)}
			for _, typed := range *with {
				agent, model, _ := strings.Cut(typed, ":")
				request.Contenders = append(request.Contenders, compare.Contender{Agent: agent, Model: model})
			}
			err = compare.StartComparison.Call(cmd.Context(), g, compare.StartRequest{Body: request},
				&list.Comparisons[0])
		case len(args) > 0 || len(*with) > 0:
			err = errors.New("give a folder, a prompt, and --with at least twice")
		default:
			err = compare.ListComparisons.Call(cmd.Context(), g, struct{}{}, &list)
		}
		if err != nil {
			return err
		} else if *keep != "" {
			return g.keep(cmd, list, *keep, *asJSON)
		} else if *asJSON {
			return cli.PrintJSON(cmd, list)
		}
		for _, c := range list.Comparisons {
			cli.Say(cmd.OutOrStdout(), "%s", agents.Shorten(agents.OneLine(c.Prompt), 100))
			for _, a := range c.Attempts {
				s, d := a.Session, a.Digest
				cli.Say(cmd.OutOrStdout(), "  %s  %-24s %-8s +%d -%d  %s  $%.2f  %s", s.ID[:8],
					s.Spec.Agent+" "+s.Spec.Model,
					s.Status, d.Added, d.Removed, (time.Duration(a.DurationMS) * time.Millisecond).Round(time.Second),
					s.CostUSD, d.Check)
			}
		}
		return nil
	}
	return cmd
}

func (g Commands) keep(cmd *cobra.Command, list compare.ComparisonList, typed string, asJSON bool) error {
	s, err := g.Session(cmd.Context(), typed)
	if err != nil {
		return err
	}
	for _, c := range list.Comparisons {
		if !slices.ContainsFunc(c.Attempts, func(a compare.Attempt) bool { return a.Session.ID == s.ID }) {
			continue
		}
		var reply agents.Reply
		request := compare.KeepRequest{ID: c.ID, Body: compare.Keeping{Session: s.ID}}
		if err := compare.KeepAttempt.Call(cmd.Context(), s.Server, request, &reply); err != nil {
			return err
		} else if asJSON {
			return cli.PrintJSON(cmd, reply)
		}
		cli.Say(cmd.OutOrStdout(), "Kept. The others are archived, and their worktrees are gone.")
		return nil
	}
	return fmt.Errorf("the session %s is in no comparison; `perch compare` lists them", s.ID[:8])
}
